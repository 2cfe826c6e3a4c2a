-- 0 if the cell's outputs were compared with nothing. Format 1 said so only in `detail`.
ALTER TABLE _attempt ADD COLUMN verified INTEGER NOT NULL DEFAULT 1;
UPDATE _attempt SET verified = 0 WHERE detail GLOB 'unverified*';

-- One tick of the clock that took a time. NULL where it wasn't recorded.
ALTER TABLE _result ADD COLUMN resolution REAL;

-- The runs whose findings `nightly` has yet to deliver.
CREATE TABLE _undelivered (run INTEGER PRIMARY KEY REFERENCES _run);

-- What `nightly` found to be behind a regression.
ALTER TABLE _change ADD COLUMN cause TEXT;
ALTER TABLE _change ADD COLUMN first_bad_commit TEXT;
ALTER TABLE _change ADD COLUMN evidence TEXT;
DROP VIEW nightly_changes;
CREATE VIEW nightly_changes AS
SELECT run AS run_id, experiment, cell, metric, unit, old_value, new_value, verdict, note, cause,
       first_bad_commit, evidence
FROM _change;

-- The comparisons that an unfinished `bisect` has made. `run` is a uuid.
CREATE TABLE _bisect_step (
  search TEXT NOT NULL,
  step   TEXT NOT NULL,
  run    TEXT NOT NULL,
  PRIMARY KEY (search, step)
) WITHOUT ROWID;

CREATE INDEX _experiment_by_name ON _experiment (name, run, method);
CREATE INDEX _series_by_target ON _series (target);

-- Why a claim is inconclusive, where its figures don't show that.
ALTER TABLE _claim ADD COLUMN note TEXT;
DROP VIEW claims;
CREATE VIEW claims AS
SELECT run AS run_id, experiment, claim, cell, value, verdict, unit, ci_low, ci_high, bound, note
FROM _claim;

-- The search for one winner. orchestrator/model/tuning.hpp describes the columns.
CREATE TABLE _search (
  id         INTEGER PRIMARY KEY,
  run        INTEGER NOT NULL REFERENCES _run,
  job        TEXT NOT NULL,
  experiment TEXT NOT NULL,
  fixed      TEXT NOT NULL,
  sizes      TEXT NOT NULL,
  searched   TEXT NOT NULL,
  metric     TEXT NOT NULL,
  unit       TEXT NOT NULL,
  better     TEXT NOT NULL,
  budget     TEXT NOT NULL,
  stage      TEXT NOT NULL,
  tried      INTEGER NOT NULL,
  seconds    REAL NOT NULL,
  finalists  TEXT NOT NULL,
  cell       TEXT,
  value      REAL,
  ci_low     REAL,
  ci_high    REAL,
  note       TEXT,
  UNIQUE (run, experiment, fixed)
);
CREATE INDEX _search_by_group ON _search (experiment, fixed, stage);

CREATE VIEW winners AS
SELECT s.run AS run_id, r.started_at AS started_at, s.experiment AS experiment, r.target AS target,
       r.device AS device, r.power_mode AS power_mode, s.fixed AS fixed, s.cell AS cell,
       c.settings AS settings, c.params AS params, s.metric AS metric, s.unit AS unit,
       s.value AS value, s.ci_low AS ci_low, s.ci_high AS ci_high, s.tried AS tried, s.note AS note
FROM _search s
CROSS JOIN _run r ON r.id = s.run
CROSS JOIN _experiment e ON e.run = s.run AND e.name = s.experiment
CROSS JOIN _cell c ON c.experiment = s.experiment AND c.key = s.cell AND c.plugin = e.plugin
WHERE s.stage = 'won' AND NOT EXISTS (
  SELECT 1 FROM _search later CROSS JOIN _run q ON q.id = later.run
  WHERE later.experiment = s.experiment AND later.fixed = s.fixed AND later.stage = 'won'
    AND q.target = r.target
    AND (q.started_at > r.started_at OR (q.started_at = r.started_at AND q.id > r.id)));
