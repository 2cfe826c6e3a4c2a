-- Each fact that differs from the same target's complete run before, newest first.
SELECT pair.target AS target, pair.id AS run_id, pair.started_at AS started_at, fact.key AS key,
       old.value AS old_value, new.value AS new_value
FROM (
  SELECT id, target, started_at,
         (SELECT p.id FROM runs p
          WHERE p.target = r.target AND p.started_at <= r.started_at AND p.status = 'complete'
            AND (p.started_at < r.started_at OR p.id < r.id)
          ORDER BY p.started_at DESC, p.id DESC LIMIT 1) AS previous
  FROM runs r WHERE r.status = 'complete'
  LIMIT -1 OFFSET 0  -- keeps SQLite from repeating the subquery for every fact
) pair
CROSS JOIN (
  SELECT DISTINCT key FROM environment  -- less those that differ in every run
  WHERE key NOT IN ('slurm_job', 'temperature_c', 'power_w', 'host_tick_ns', 'device_tick_ns')
) fact
LEFT JOIN environment old ON old.run_id = pair.previous AND old.key = fact.key
LEFT JOIN environment new ON new.run_id = pair.id AND new.key = fact.key
WHERE pair.previous IS NOT NULL AND old.value IS NOT new.value
ORDER BY started_at DESC, target, key;
