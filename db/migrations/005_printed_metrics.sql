-- Where a series' samples come from: 'measured', 'printed' or 'printed_without_direction'.
ALTER TABLE _series ADD COLUMN origin TEXT NOT NULL DEFAULT 'measured';
