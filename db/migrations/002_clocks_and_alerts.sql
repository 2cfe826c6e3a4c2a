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
