-- The views are the contract. Tables start with an underscore, and are private.
-- Everything here keeps to SQLite 3.8.2, the shell on a Jetson TK1: one newer construct in the
-- schema would lock that shell out of the whole file.

CREATE TABLE _run (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  uuid        TEXT NOT NULL UNIQUE,
  label       TEXT,
  target      TEXT NOT NULL,
  device      TEXT,
  hardware    TEXT,
  power_mode  TEXT,
  started_at  TEXT NOT NULL,
  finished_at TEXT,
  status      TEXT NOT NULL,
  kind        TEXT NOT NULL,
  source      TEXT NOT NULL,
  git_commit  TEXT,
  git_dirty   INTEGER,
  seed        INTEGER,
  detail      TEXT,  -- why it is unfinished
  owner       TEXT  -- the process that is measuring it
);
CREATE INDEX _run_by_target ON _run (target, started_at);
CREATE INDEX _run_by_hardware ON _run (target, hardware);
CREATE INDEX _run_by_label ON _run (label);
CREATE INDEX _run_by_status ON _run (status);

CREATE TABLE _fact (
  run   INTEGER NOT NULL REFERENCES _run,
  key   TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (run, key)
) WITHOUT ROWID;

-- A nightly job runs the same files for years, so each text is kept once.
CREATE TABLE _text (
  id   INTEGER PRIMARY KEY,
  text TEXT NOT NULL UNIQUE
);

CREATE TABLE _experiment (
  run         INTEGER NOT NULL REFERENCES _run,
  name        TEXT NOT NULL,
  position    INTEGER NOT NULL,
  plugin      TEXT NOT NULL,  -- empty for imports that name none
  method      INTEGER NOT NULL,
  description TEXT,
  path        TEXT,
  text        INTEGER REFERENCES _text,
  measure     TEXT NOT NULL,  -- JSON
  PRIMARY KEY (run, name)
) WITHOUT ROWID;

-- The files of an experiment's own kernels. A data file has only its digest.
CREATE TABLE _source (
  run        INTEGER NOT NULL REFERENCES _run,
  experiment TEXT NOT NULL,
  path       TEXT NOT NULL,
  digest     TEXT NOT NULL,
  text       INTEGER REFERENCES _text,
  PRIMARY KEY (run, experiment, path)
) WITHOUT ROWID;

-- NUMERIC keeps 16 a number, and `auto` or `16,16` text.
CREATE TABLE _cell (
  id         INTEGER PRIMARY KEY,
  experiment TEXT NOT NULL,
  key        TEXT NOT NULL,
  plugin     TEXT NOT NULL,
  settings   TEXT NOT NULL,  -- like the key, with the defaults too
  params     TEXT NOT NULL,
  kernel     TEXT,
  grid       TEXT,
  blocks     NUMERIC,
  threads    NUMERIC,
  memory     TEXT,
  streams    NUMERIC,
  elements   NUMERIC,
  UNIQUE (experiment, key, plugin)
);

CREATE TABLE _attempt (
  run              INTEGER NOT NULL REFERENCES _run,
  cell             INTEGER NOT NULL REFERENCES _cell,
  position         INTEGER NOT NULL,
  status           TEXT NOT NULL,
  detail           TEXT,
  resolved_blocks  NUMERIC,
  resolved_threads NUMERIC,
  rounds_done      INTEGER NOT NULL,
  PRIMARY KEY (run, cell)
) WITHOUT ROWID;

-- Each cell's newest finished attempt in a full run. It makes `latest` as fast after 1,000 nights
-- as after one.
CREATE TABLE _newest (
  target TEXT NOT NULL,
  cell   INTEGER NOT NULL REFERENCES _cell,
  run    INTEGER NOT NULL REFERENCES _run,
  PRIMARY KEY (target, cell)
) WITHOUT ROWID;

CREATE TABLE _series (
  id      INTEGER PRIMARY KEY,
  cell    INTEGER NOT NULL REFERENCES _cell,
  target  TEXT NOT NULL,
  metric  TEXT NOT NULL,
  unit    TEXT NOT NULL,
  better  TEXT NOT NULL,
  decides INTEGER NOT NULL,
  UNIQUE (cell, target, metric)
);

-- Written with an ok cell's last round, since SQLite has no median.
CREATE TABLE _result (
  run     INTEGER NOT NULL REFERENCES _run,
  series  INTEGER NOT NULL REFERENCES _series,
  value   REAL NOT NULL,
  ci_low  REAL,
  ci_high REAL,
  p99     REAL,
  rounds  INTEGER NOT NULL,
  samples INTEGER NOT NULL,
  PRIMARY KEY (run, series)
) WITHOUT ROWID;
CREATE INDEX _result_by_series ON _result (series, run, value);

CREATE TABLE _round (
  run    INTEGER NOT NULL REFERENCES _run,
  series INTEGER NOT NULL REFERENCES _series,
  round  INTEGER NOT NULL,
  value  REAL NOT NULL,
  PRIMARY KEY (run, series, round)
) WITHOUT ROWID;

-- The format of `data` is in orchestrator/store/sample_codec.hpp.
CREATE TABLE _samples (
  run    INTEGER NOT NULL REFERENCES _run,
  series INTEGER NOT NULL REFERENCES _series,
  round  INTEGER NOT NULL,
  data   BLOB NOT NULL,
  UNIQUE (run, series, round)
);

CREATE TABLE _series_value (
  run      INTEGER NOT NULL REFERENCES _run,
  cell     INTEGER NOT NULL REFERENCES _cell,
  name     TEXT NOT NULL,
  round    INTEGER NOT NULL,
  position INTEGER NOT NULL,
  value    REAL NOT NULL,
  PRIMARY KEY (run, cell, name, round, position)
) WITHOUT ROWID;

CREATE TABLE _attachment (
  run   INTEGER NOT NULL REFERENCES _run,
  cell  INTEGER NOT NULL REFERENCES _cell,
  name  TEXT NOT NULL,
  round INTEGER NOT NULL,
  data  BLOB NOT NULL,
  UNIQUE (run, cell, name, round)
);

CREATE TABLE _claim (
  run        INTEGER NOT NULL REFERENCES _run,
  position   INTEGER NOT NULL,
  experiment TEXT NOT NULL,
  claim      TEXT NOT NULL,
  cell       TEXT NOT NULL,
  unit       TEXT NOT NULL,
  value      REAL,
  ci_low     REAL,
  ci_high    REAL,
  bound      TEXT NOT NULL,
  verdict    TEXT NOT NULL,
  PRIMARY KEY (run, position)
) WITHOUT ROWID;

CREATE TABLE _telemetry (
  run              INTEGER NOT NULL REFERENCES _run,
  cell             INTEGER NOT NULL REFERENCES _cell,
  round            INTEGER NOT NULL,
  sm_clock_mhz     REAL,
  memory_clock_mhz REAL,
  temperature_c    REAL,
  power_w          REAL,
  throttle         TEXT,
  power_mode       TEXT,
  PRIMARY KEY (run, cell, round)
) WITHOUT ROWID;

CREATE TABLE _change (
  run        INTEGER NOT NULL REFERENCES _run,
  position   INTEGER NOT NULL,
  experiment TEXT NOT NULL,
  cell       TEXT NOT NULL,
  metric     TEXT NOT NULL,
  unit       TEXT NOT NULL,
  old_value  REAL,
  new_value  REAL,
  verdict    TEXT NOT NULL,
  note       TEXT,
  PRIMARY KEY (run, position)
) WITHOUT ROWID;

CREATE VIEW runs AS
SELECT id, uuid, label, target, device, started_at, status, kind, source, git_commit, git_dirty,
       seed, finished_at, power_mode, hardware, detail
FROM _run;

CREATE VIEW experiments AS
SELECT e.run AS run_id, e.name AS experiment, NULLIF(e.plugin, '') AS plugin, e.method AS method,
       e.description AS description, e.path AS path, t.text AS text, e.measure AS measure
FROM _experiment e LEFT JOIN _text t ON t.id = e.text;

CREATE VIEW sources AS
SELECT s.run AS run_id, s.experiment AS experiment, s.path AS path, s.digest AS digest,
       t.text AS text
FROM _source s LEFT JOIN _text t ON t.id = s.text;

CREATE VIEW cells AS
SELECT a.run AS run_id, c.experiment AS experiment, c.key AS cell, c.params AS params,
       a.status AS status, a.detail AS detail, a.resolved_blocks AS resolved_blocks,
       a.resolved_threads AS resolved_threads, a.rounds_done AS rounds_done
FROM _attempt a JOIN _cell c ON c.id = a.cell;

CREATE VIEW results AS
SELECT v.run AS run_id, r.started_at AS started_at, r.label AS label, r.source AS source,
       s.target AS target, r.device AS device, r.power_mode AS power_mode,
       c.experiment AS experiment, NULLIF(c.plugin, '') AS plugin, e.method AS method,
       c.key AS cell, c.kernel AS kernel, c.grid AS grid, c.blocks AS blocks, c.threads AS threads,
       c.memory AS memory, c.streams AS streams, c.elements AS elements, c.params AS params,
       s.metric AS metric, s.unit AS unit, v.value AS value, v.ci_low AS ci_low,
       v.ci_high AS ci_high, v.p99 AS p99, v.rounds AS rounds, v.samples AS samples,
       s.better AS better, s.decides AS decides
FROM _result v
JOIN _series s ON s.id = v.series
JOIN _cell c ON c.id = s.cell
JOIN _run r ON r.id = v.run
JOIN _experiment e ON e.run = v.run AND e.name = c.experiment;

-- CROSS JOIN fixes the order of the loops, so that no query walks the history.
CREATE VIEW latest AS
SELECT n.run AS run_id, r.started_at AS started_at, r.label AS label, r.source AS source,
       n.target AS target, r.device AS device, r.power_mode AS power_mode,
       c.experiment AS experiment, NULLIF(c.plugin, '') AS plugin, e.method AS method,
       c.key AS cell, c.kernel AS kernel, c.grid AS grid, c.blocks AS blocks, c.threads AS threads,
       c.memory AS memory, c.streams AS streams, c.elements AS elements, c.params AS params,
       s.metric AS metric, s.unit AS unit, v.value AS value, v.ci_low AS ci_low,
       v.ci_high AS ci_high, v.p99 AS p99, v.rounds AS rounds, v.samples AS samples,
       s.better AS better, s.decides AS decides, a.status AS status, a.detail AS detail
FROM _newest n
CROSS JOIN _cell c ON c.id = n.cell
CROSS JOIN _series s ON s.cell = n.cell AND s.target = n.target
CROSS JOIN _run r ON r.id = n.run
CROSS JOIN _attempt a ON a.run = n.run AND a.cell = n.cell
CROSS JOIN _experiment e ON e.run = n.run AND e.name = c.experiment
LEFT JOIN _result v ON v.run = n.run AND v.series = s.id;

-- A cell that failed has no timing, not even from the rounds before it failed.
CREATE VIEW rounds AS
SELECT v.run AS run_id, c.experiment AS experiment, c.key AS cell, s.metric AS metric,
       v.round AS round, v.value AS value,
       (SELECT t.throttle FROM _telemetry t
        WHERE t.run = v.run AND t.cell = s.cell AND t.round = v.round) AS throttle
FROM _round v
JOIN _series s ON s.id = v.series
JOIN _cell c ON c.id = s.cell
JOIN _attempt a ON a.run = v.run AND a.cell = s.cell
WHERE a.status IN ('ok', 'pending');

CREATE VIEW series_values AS
SELECT v.run AS run_id, c.experiment AS experiment, c.key AS cell, v.name AS name,
       v.round AS round, v.position AS position, v.value AS value
FROM _series_value v
JOIN _cell c ON c.id = v.cell
JOIN _attempt a ON a.run = v.run AND a.cell = v.cell
WHERE a.status IN ('ok', 'pending');

CREATE VIEW attachments AS
SELECT v.run AS run_id, c.experiment AS experiment, c.key AS cell, v.name AS name,
       v.round AS round, v.data AS data
FROM _attachment v JOIN _cell c ON c.id = v.cell;

CREATE VIEW environment AS
SELECT run AS run_id, key, value FROM _fact;

CREATE VIEW claims AS
SELECT run AS run_id, experiment, claim, cell, value, verdict, unit, ci_low, ci_high, bound
FROM _claim;

CREATE VIEW telemetry AS
SELECT t.run AS run_id, c.experiment AS experiment, c.key AS cell, t.round AS round,
       t.sm_clock_mhz AS sm_clock_mhz, t.memory_clock_mhz AS memory_clock_mhz,
       t.temperature_c AS temperature_c, t.power_w AS power_w, t.throttle AS throttle,
       t.power_mode AS power_mode
FROM _telemetry t JOIN _cell c ON c.id = t.cell;

CREATE VIEW nightly_changes AS
SELECT run AS run_id, experiment, cell, metric, unit, old_value, new_value, verdict, note
FROM _change;
