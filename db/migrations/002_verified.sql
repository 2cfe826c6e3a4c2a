-- 0 if the cell's outputs were compared with nothing. Format 1 said so only in `detail`.
ALTER TABLE _attempt ADD COLUMN verified INTEGER NOT NULL DEFAULT 1;
UPDATE _attempt SET verified = 0 WHERE detail GLOB 'unverified*';
