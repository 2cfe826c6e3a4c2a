-- The best grid for each kernel by kernel time, among cells that differ in nothing else.
-- With min(), SQLite takes the other columns from the row that has the minimum.
SELECT target, experiment, kernel,
       coalesce(nullif(trim(replace(replace(' ' || cell || ' ', ' blocks=' || blocks || ' ', ' '),
                                    ' threads=' || threads || ' ', ' ')), ''),
                'default') AS other_parameters,
       grid AS best_grid, min(value) AS kernel_time_us, count(*) AS grids
FROM latest
WHERE metric = 'kernel_time' AND value IS NOT NULL AND grid IS NOT NULL
GROUP BY target, experiment, other_parameters
ORDER BY target, experiment, kernel, other_parameters;
