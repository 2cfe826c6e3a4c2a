-- 0 if the cell's outputs were compared with nothing. Format 1 said so only in `detail`.
ALTER TABLE _attempt ADD COLUMN verified INTEGER NOT NULL DEFAULT 1;
UPDATE _attempt SET verified = 0 WHERE detail GLOB 'unverified*';

-- One tick of the clock that took a time. NULL where it wasn't recorded.
ALTER TABLE _result ADD COLUMN resolution REAL;

-- The runs whose findings `nightly` has yet to deliver.
CREATE TABLE _undelivered (run INTEGER PRIMARY KEY REFERENCES _run);

CREATE INDEX _experiment_by_name ON _experiment (name, run, method);
CREATE INDEX _series_by_target ON _series (target);
