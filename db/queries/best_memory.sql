-- The best memory mode on each device by total time, among cells that differ in nothing else.
-- `device` and `pool` are left out: their total time doesn't include getting the data from the host
-- and back, so they would always win.
-- With min(), SQLite takes the other columns from the row that has the minimum.
SELECT target, device, experiment,
       coalesce(nullif(trim(replace(' ' || cell || ' ', ' memory=' || memory || ' ', ' ')), ''),
                'default') AS other_parameters,
       memory AS best_memory, min(value) AS total_time_us, count(*) AS modes
FROM latest
WHERE metric = 'total_time' AND value IS NOT NULL AND memory NOT IN ('device', 'pool')
GROUP BY target, experiment, other_parameters
ORDER BY target, experiment, other_parameters;
