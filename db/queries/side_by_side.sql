-- The TK1, TX2 and Orin side by side, in their latest results.
-- A board is the target with its name in it, or with its device; of several, the shortest name.
-- To compare other targets, replace the three subqueries with their names.
SELECT experiment, cell, metric, unit, tk1, tx2, orin,
       round(tk1 / orin, 3) AS tk1_over_orin, round(tx2 / orin, 3) AS tx2_over_orin
FROM (
  SELECT experiment, cell, metric, unit,
         max(CASE target WHEN boards.tk1 THEN value END) AS tk1,
         max(CASE target WHEN boards.tx2 THEN value END) AS tx2,
         max(CASE target WHEN boards.orin THEN value END) AS orin
  FROM (
    SELECT (SELECT target FROM runs WHERE target LIKE '%tk1%' OR device LIKE '%GK20A%'
            ORDER BY length(target), target LIMIT 1) AS tk1,
           (SELECT target FROM runs WHERE target LIKE '%tx2%' OR device LIKE '%Tegra X2%'
            ORDER BY length(target), target LIMIT 1) AS tx2,
           (SELECT target FROM runs WHERE target LIKE '%orin%' OR device LIKE '%Orin%'
            ORDER BY length(target), target LIMIT 1) AS orin
  ) boards
  CROSS JOIN latest
  WHERE target IN (boards.tk1, boards.tx2, boards.orin)
  GROUP BY experiment, plugin, cell, metric
)
ORDER BY experiment, metric, cell;
