-- The main line and each side branch have their own winners.
-- One is refuted by a later run of its line and target in which its search found none. It is also
-- refuted while the last run that judged its cell there found a wrong result, or was a search in
-- which the cell failed. A comparison may have measured another commit, and judges nothing.
CREATE VIEW newest_winners AS
SELECT s.run AS run_id, r.started_at AS started_at, s.experiment AS experiment, r.target AS target,
       r.device AS device, r.power_mode AS power_mode, s.fixed AS fixed, s.cell AS cell,
       c.settings AS settings, c.params AS params, s.metric AS metric, s.unit AS unit,
       s.value AS value, s.ci_low AS ci_low, s.ci_high AS ci_high, s.tried AS tried, s.note AS note,
       CASE WHEN r.side_branch THEN r.git_branch END AS side_branch,
       coalesce(
         (SELECT CASE WHEN a.status != 'ok' THEN q.id END
          FROM _run q CROSS JOIN _attempt a ON a.run = q.id AND a.cell = c.id
          WHERE q.target = r.target AND q.started_at >= r.started_at
            AND (q.started_at > r.started_at OR q.id > r.id) AND q.kind != 'comparison'
            AND (a.status IN ('ok', 'wrong_result') OR (q.kind = 'tuning' AND a.status != 'pending'))
          ORDER BY q.started_at DESC, q.id DESC LIMIT 1),
         (SELECT q.id FROM _search later CROSS JOIN _run q ON q.id = later.run
          WHERE later.experiment = s.experiment AND later.fixed = s.fixed AND later.stage = 'lost'
            AND q.target = r.target AND q.side_branch = r.side_branch
            AND (NOT r.side_branch OR q.git_branch = r.git_branch)
            AND (q.started_at > r.started_at OR (q.started_at = r.started_at AND q.id > r.id))
          ORDER BY q.started_at DESC, q.id DESC LIMIT 1)) AS refuted_by
FROM _search s
CROSS JOIN _run r ON r.id = s.run
CROSS JOIN _experiment e ON e.run = s.run AND e.name = s.experiment
CROSS JOIN _cell c ON c.experiment = s.experiment AND c.key = s.cell AND c.plugin = e.plugin
WHERE s.stage = 'won' AND NOT EXISTS (
  SELECT 1 FROM _search later CROSS JOIN _run q ON q.id = later.run
  WHERE later.experiment = s.experiment AND later.fixed = s.fixed AND later.stage = 'won'
    AND q.target = r.target AND q.side_branch = r.side_branch
    AND (NOT r.side_branch OR q.git_branch = r.git_branch)
    AND (q.started_at > r.started_at OR (q.started_at = r.started_at AND q.id > r.id)));

-- A side branch's winner shows only where the main line has none.
DROP VIEW winners;
CREATE VIEW winners AS
SELECT run_id, started_at, experiment, target, device, power_mode, fixed, cell, settings, params,
       metric, unit, value, ci_low, ci_high, tried, note
FROM newest_winners w
WHERE refuted_by IS NULL AND (side_branch IS NULL OR NOT EXISTS (
  SELECT 1 FROM newest_winners o
  WHERE o.experiment = w.experiment AND o.fixed = w.fixed AND o.target = w.target
    AND (o.side_branch IS NULL OR o.started_at > w.started_at
         OR (o.started_at = w.started_at AND o.run_id > w.run_id))));

-- The passes that a cell's newest round has yet to get, between commas, and the memos that they
-- need. NULL where that isn't known, as for a round that an earlier format or an import holds.
ALTER TABLE _attempt ADD COLUMN owed_passes TEXT;
ALTER TABLE _attempt ADD COLUMN memos TEXT;
