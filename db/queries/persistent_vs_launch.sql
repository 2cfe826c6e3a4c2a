-- What a persistent kernel gains over launching, for each cell that was measured both ways.
-- `launch` is the default dispatch, so its key is the persistent one's less `dispatch` and `poll`.
SELECT p.target AS target, p.experiment AS experiment, p.cell AS cell,
       l.value AS launch_us, p.value AS persistent_us, round(l.value / p.value, 3) AS speedup
FROM latest p
JOIN latest l
  ON l.target = p.target AND l.experiment = p.experiment AND l.metric = p.metric
 AND l.cell = coalesce(nullif(trim(replace(replace(replace(' ' || p.cell || ' ',
       ' dispatch=persistent ', ' '), ' poll=per_block ', ' '), ' poll=every_thread ', ' ')), ''),
       'default')
WHERE p.metric = 'round_trip' AND ' ' || p.cell || ' ' LIKE '% dispatch=persistent %'
ORDER BY target, experiment, cell;
