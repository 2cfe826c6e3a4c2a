-- The cells whose newest attempt failed, with the reason. An unsupported cell is no failure.
SELECT DISTINCT target, experiment, cell, status, detail, run_id, started_at
FROM latest
WHERE status NOT IN ('ok', 'unsupported')
ORDER BY target, experiment, cell;
