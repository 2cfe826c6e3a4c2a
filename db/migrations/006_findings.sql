-- Somebody has accepted what began in this run. `level` is a slowdown's figure at that time,
-- which also tells apart two slowdowns of one run.
CREATE TABLE _acceptance (
  run         INTEGER NOT NULL REFERENCES _run,
  experiment  TEXT NOT NULL,
  cell        TEXT NOT NULL,
  metric      TEXT NOT NULL,
  level       REAL,
  why         TEXT NOT NULL,
  accepted_at TEXT NOT NULL
);
CREATE INDEX _acceptance_by_run ON _acceptance (run, experiment, cell, metric);

-- These two follow from the runs, except for the ids. orchestrator/model/results/finding_record.hpp
-- describes the columns.
CREATE TABLE _finding (
  id               INTEGER PRIMARY KEY AUTOINCREMENT,
  status           TEXT NOT NULL,
  kind             TEXT NOT NULL,
  target           TEXT NOT NULL,
  experiment       TEXT NOT NULL,
  cells            INTEGER NOT NULL,
  ratio            REAL,
  since            TEXT NOT NULL,
  since_commit     TEXT,
  cause            TEXT NOT NULL,
  first_bad_commit TEXT,
  evidence         TEXT,
  why              TEXT,
  fixed_at         TEXT,
  fixed_commit     TEXT,
  side_branch      TEXT
);

CREATE TABLE _symptom (
  finding          INTEGER NOT NULL,
  position         INTEGER NOT NULL,
  kind             TEXT NOT NULL,
  target           TEXT NOT NULL,
  side_branch      TEXT,
  experiment       TEXT NOT NULL,
  cell             TEXT NOT NULL,
  metric           TEXT NOT NULL,
  unit             TEXT NOT NULL,
  old_value        REAL,
  new_value        REAL,
  run              INTEGER NOT NULL,
  since            TEXT NOT NULL,
  since_commit     TEXT,
  note             TEXT,
  cause            TEXT NOT NULL,
  first_bad_commit TEXT,
  evidence         TEXT,
  origins          TEXT NOT NULL,
  why              TEXT,
  accepted_at      TEXT,
  fixed_at         TEXT,
  fixed_commit     TEXT,
  PRIMARY KEY (finding, position)
) WITHOUT ROWID;

-- The histories that have changed since their findings were stored.
CREATE TABLE _unreviewed (
  target     TEXT NOT NULL,
  experiment TEXT NOT NULL,
  PRIMARY KEY (target, experiment)
) WITHOUT ROWID;
INSERT OR IGNORE INTO _unreviewed
SELECT r.target, e.name FROM _run r JOIN _experiment e ON e.run = r.id WHERE r.kind = 'full';

CREATE TRIGGER _run_changes AFTER UPDATE OF status, judged, side_branch ON _run
WHEN new.kind = 'full' AND new.status = 'complete' BEGIN
  INSERT OR IGNORE INTO _unreviewed SELECT new.target, name FROM _experiment WHERE run = new.id;
END;
CREATE TRIGGER _experiment_comes AFTER INSERT ON _experiment BEGIN
  INSERT OR IGNORE INTO _unreviewed
  SELECT target, new.name FROM _run WHERE id = new.run AND kind = 'full' AND status = 'complete';
END;
CREATE TRIGGER _experiment_goes AFTER DELETE ON _experiment BEGIN
  INSERT OR IGNORE INTO _unreviewed
  SELECT target, old.name FROM _run WHERE id = old.run AND kind = 'full';
END;
CREATE TRIGGER _change_comes AFTER INSERT ON _change BEGIN
  INSERT OR IGNORE INTO _unreviewed SELECT target, new.experiment FROM _run WHERE id = new.run;
END;
CREATE TRIGGER _change_goes AFTER DELETE ON _change BEGIN
  INSERT OR IGNORE INTO _unreviewed SELECT target, old.experiment FROM _run WHERE id = old.run;
END;
CREATE TRIGGER _acceptance_comes AFTER INSERT ON _acceptance BEGIN
  INSERT OR IGNORE INTO _unreviewed SELECT target, new.experiment FROM _run WHERE id = new.run;
END;

CREATE VIEW findings AS
SELECT id, status, target, experiment, cells, ratio, since, cause, first_bad_commit, why, kind,
       since_commit, evidence, fixed_at, fixed_commit, side_branch
FROM _finding ORDER BY since, id;

CREATE VIEW finding_cells AS
SELECT finding AS finding_id, target, experiment, cell, metric, unit, old_value, new_value,
       run AS run_id, since, note, cause, first_bad_commit, evidence, why, accepted_at, fixed_at,
       fixed_commit
FROM _symptom;
