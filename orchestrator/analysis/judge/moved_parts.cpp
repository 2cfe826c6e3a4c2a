#include "analysis/judge/moved_parts.hpp"

#include <fmt/format.h>
#include <array>
#include <set>

#include "analysis/parts.hpp"
#include "base/text.hpp"
#include "model/readable.hpp"
#include "model/results/part.hpp"

namespace gpusweep {
namespace {

// An experiment, a cell and a part.
using part_set = std::set<std::array<std::string_view, 3>>;

part_set clearly_moved(const std::vector<diff_row>& rows) {
  part_set all;
  for (const diff_row& row : rows) {
    const std::string_view part = part_of(row.measured.name);
    if (!part.empty() && row.outcome != verdict::equivalent && row.outcome != verdict::inconclusive)
      all.insert({row.experiment, row.cell, part});
  }
  return all;
}

std::string name_of(const part_time& moved) {
  if (moved.whole == wait_time_metric) return "its waits for the " + moved.part;
  if (moved.whole != copy_time_metric) return moved.part;
  return moved.part == "other" ? "its other copies"
                               : "its copies " + replace_all(moved.part, "_", " the ");
}

void name_moved_part(diff_row& row, const cell_pair& pair, const part_set& moved) {
  const bool is_worse = row.outcome == verdict::regressed || row.outcome == verdict::slower;
  if (!is_worse && row.outcome != verdict::improved && row.outcome != verdict::faster) return;
  std::vector<part_time> changes = row.measured.name == "traced_time"
                                       ? part_changes(*pair.a, *pair.b)
                                       : changes_with_copies_and_waits(*pair.a, *pair.b);
  if (!is_worse) std::ranges::reverse(changes);
  const auto most = std::ranges::find_if(changes, [&](const part_time& each) {
    return (is_worse ? each.total_us > 0 : each.total_us < 0) &&
           moved.contains({row.experiment, row.cell, each.part});
  });
  if (most == changes.end() || (!row.measured.decides && row.measured.name != most->whole)) return;
  row.note.insert(
      0, fmt::format("the part that moved most, by {}{}, is {}{}", is_worse ? "+" : "",
                     readable(most->total_us, "us"), name_of(*most), row.note.empty() ? "" : "; "));
}

}  // namespace

void name_moved_parts(std::vector<diff_row>& rows, std::span<const cell_pair> pairs) {
  const part_set moved = clearly_moved(rows);
  if (moved.empty()) return;
  std::map<std::array<std::string_view, 2>, const cell_pair*> by_cell;
  for (const cell_pair& each : pairs) {
    if (each.a != nullptr && each.b != nullptr)
      by_cell[{each.a->identity.experiment, each.key}] = &each;
  }
  for (diff_row& row : rows) {
    const auto pair = by_cell.find({row.experiment, row.cell});
    if (pair != by_cell.end() && part_of(row.measured.name).empty())
      name_moved_part(row, *pair->second, moved);
  }
}

}  // namespace gpusweep
