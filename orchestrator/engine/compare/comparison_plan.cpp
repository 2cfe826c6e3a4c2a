#include "engine/compare/comparison_plan.hpp"

#include <fmt/format.h>

#include "engine/inputs/blind_spots.hpp"
#include "engine/versions/counterparts.hpp"

namespace gpusweep {
namespace {

class comparison_planner {
 public:
  comparison_planner(const versions& sources, const version& a, const version& b,
                     const comparison_settings& settings)
      : a_(&a),
        b_(&b),
        settings_(&settings),
        choice_(&sources.choice()),
        blind_spots_(sources, a, b) {
    made_.notes = a.notes;
    for (const auto& [name, after] : b.cells)
      pairs_[name] = {name, a.cells.at(name), after, "", {}};
    for (const experiment& each : sources.current()) {
      today_[each.info.name] = &each;
      for (const cell& one : each.cells) todays_cells_[{each.info.name, one.key}] = &one;
    }
    add_dropped();
    for (const cell_name& name : settings.cells.value_or(std::set<cell_name>())) {
      if (!todays_cells_.contains(name)) asked_whole_.insert(name.first);
    }
  }

  comparison_plan plan() {
    for (auto& [name, pair] : pairs_) {
      if (is_asked_for(pair)) decide(pair);
    }
    for (const auto& [name, pair] : pairs_) add_claimed(pair);
    for (auto& [name, pair] : pairs_) {
      if (measured_.contains(name)) {
        made_.pairs.push_back(std::move(pair));
      } else if (const auto row = settled_.find(name); row != settled_.end()) {
        made_.settled.push_back(std::move(row->second));
      }
    }
    return std::move(made_);
  }

 private:
  // The cells of b that are none of today's. The true successor of a cell of a may be among those
  // that the command line leaves out, by a parameter that a lacks.
  [[nodiscard]] std::map<cell_name, cell_version> other_cells_of_b() const {
    std::map<cell_name, cell_version> all = b_->dropped;
    if (choice_->is_whole()) return all;
    std::map<std::string, const manifest*> earlier;
    for (const auto& [name, before] : a_->dropped) earlier[name.first] = before.of->plugin.get();
    for (const auto& [name, after] : b_->cells) {
      if (!after.of || after.is_borrowed || !earlier.contains(name.first)) continue;
      const manifest& plugin = *earlier.extract(name.first).mapped();
      for (const cell& each : choice_->known_to(plugin).cells_of(*after.of)) {
        if (!b_->cells.contains({name.first, each.key}))
          all.insert({{name.first, each.key}, {after.of, each, ""}});
      }
    }
    return all;
  }

  // Between two commits, both may have a cell that today's file has dropped.
  void add_dropped() {
    struct new_cells {
      const manifest* plugin = nullptr;
      std::vector<cell> cells;
    };
    std::map<std::string, new_cells> only_in_b;
    std::map<std::string, new_cells> with_new_values;
    const auto note_new = [](new_cells& into, const cell_version& after) {
      into.plugin = after.of->plugin.get();
      into.cells.push_back(after.which);
    };
    for (const auto& [name, pair] : pairs_) {
      if (!pair.b.of || pair.b.is_borrowed) continue;
      if (pair.a.is_borrowed || !pair.a.of) {
        note_new(only_in_b[name.first], pair.b);
      } else if (pair.a.is_added && !pair.b.is_added) {
        note_new(with_new_values[name.first], pair.b);
      }
    }
    for (const auto& [name, after] : other_cells_of_b()) {
      const auto before = a_->dropped.find(name);
      const bool is_new = before == a_->dropped.end();
      pairs_[name] = {name, is_new ? cell_version() : before->second, after, "", {}};
      pairs_[name].only_stands_in = is_new;
      if (is_new) note_new(only_in_b[name.first], after);
    }
    for (const auto& [name, before] : a_->dropped) {
      if (pairs_.contains(name)) continue;
      pairs_[name] = {name, before, {}, "", {}};
      if (a_->former_winners.contains(name)) {
        pairs_[name].successors = heirs_in_b(name);
      } else if (const new_cells& later = only_in_b[name.first]; later.plugin != nullptr) {
        pairs_[name].successors = successors_of(before.which, *later.plugin, later.cells);
      } else if (const new_cells& other = with_new_values[name.first]; other.plugin != nullptr) {
        pairs_[name].successors = replacements_of(before.which, *other.plugin, other.cells);
      }
    }
    for (const version* side : {a_, b_}) {
      for (const auto& [name, former] : side->former_winners)
        made_.former_winners[name].insert(former.targets.begin(), former.targets.end());
    }
  }

  // Today's winners, and any that were b's own in their place.
  [[nodiscard]] std::vector<std::string> heirs_in_b(const cell_name& former) const {
    const std::set<std::string>& heirs = a_->former_winners.at(former).heirs;
    std::vector<std::string> keys(heirs.begin(), heirs.end());
    for (const auto& [name, each] : b_->former_winners) {
      const auto is_shared = [&](const std::string& key) { return heirs.contains(key); };
      if (name.first == former.first && std::ranges::any_of(each.heirs, is_shared))
        keys.push_back(name.second);
    }
    std::erase_if(keys,
                  [&](const std::string& key) { return !pairs_.at({former.first, key}).b.of; });
    return keys;
  }

  // A cell that today's file has dropped may go by any key in other commits.
  [[nodiscard]] bool is_asked_for(const planned_pair& pair) const {
    const auto& cells = settings_->cells;
    if (pair.only_stands_in) return false;
    const auto is_todays = [&](const std::string& key) {
      return todays_cells_.contains({pair.name.first, key});
    };
    // --only may name a parameter by its new name, and so pick among the successors.
    if (!choice_->only.empty() && choice_->set.empty() && !pair.successors.empty() &&
        std::ranges::none_of(pair.successors, is_todays))
      return false;
    return !cells || cells->contains(pair.name) || asked_whole_.contains(pair.name.first) ||
           std::ranges::any_of(pair.successors, [&](const std::string& key) {
             return cells->contains({pair.name.first, key});
           });
  }

  void settle(const planned_pair& pair, verdict outcome, const std::string& note) {
    settled_[pair.name] =
        row_of_cell(pair.name, (pair.b.of ? pair.b : pair.a).of.get(), outcome, note);
  }

  void decide(planned_pair& pair) {
    if (!pair.b.of) {
      decide_without_b(pair);
      return;
    }
    const std::optional<std::string> inputs = b_->inputs_of(pair.b);
    const bool is_same = inputs && inputs == a_->inputs_of(pair.a);
    const experiment& today = *today_.at(pair.name.first);
    const auto own = todays_cells_.find(pair.name);
    pair.blind_spot =
        blind_spots_.of(today, own != todays_cells_.end() ? *own->second : today.cells.front());
    for (const version* side : {a_, b_}) {
      const auto doubt = side->doubts.find(pair.name.first);
      if (pair.blind_spot.empty() && doubt != side->doubts.end() && !settings_->allows_one_sided)
        pair.blind_spot = doubt->second;
    }
    // A cell that has never run may not run at all.
    if (!is_same || (pair.a.is_added && !pair.b.is_added) || settings_->measures_all) {
      measured_.insert(pair.name);
    } else if (pair.blind_spot.empty()) {
      settle(pair, verdict::unchanged, "its inputs are the same");
    } else {
      settle(pair, verdict::not_compared, pair.blind_spot);
    }
    if (!noted_.insert(pair.name.first).second) return;
    if (!inputs) made_.notes.push_back(pair.name.first + ": " + what_is_shared(pair.b));
    if (const std::vector<std::string> shared = blind_spots_.shared_inputs(today);
        !shared.empty()) {
      made_.notes.push_back(fmt::format(
          "{}: both sides get the working tree's {}{}, which git ignores{}", pair.name.first,
          shared.front(), shared.size() > 1 ? fmt::format(" and {} more", shared.size() - 1) : "",
          today.plugin->subject->is_process() ? ", unless their builds make their own" : ""));
    }
  }

  // Of a cell whose inputs aren't all known.
  static std::string what_is_shared(const cell_version& one) {
    const manifest& plugin = *one.of->plugin;
    for (const cell& part : with_further_kernels(plugin, {one.which})) {
      if (const std::string why = plugin.subject->inputs_of(part).unlisted; !why.empty())
        return "it is always measured, since " + why;
    }
    return "both sides run the same plugin, since the repository doesn't hold its sources";
  }

  void decide_without_b(const planned_pair& pair) {
    if (!pair.b.obstacle.empty()) {
      settle(pair, verdict::not_compared, pair.b.obstacle);
    } else if (pair.successors.empty()) {
      settle(pair, verdict::removed, "");
    } else {
      measured_.insert(pair.name);
      for (const std::string& key : pair.successors) measured_.insert({pair.name.first, key});
    }
  }

  // A claim is checked if it may be new, or if one of its cells is measured anyway.
  void add_claimed(const planned_pair& pair) {
    if (!pair.b.of || pair.only_stands_in) return;
    const experiment& after = *pair.b.of;
    for (const claim& stated : after.claims) {
      if (!stated.of.matches(parse_settings(pair.b.which.settings_text()))) continue;
      std::vector<cell_name> cells{pair.name};
      if (!stated.over.empty())
        cells.emplace_back(pair.name.first, stated.baseline_of(*after.plugin, pair.b.which));
      if (!pairs_.contains(cells.back())) continue;
      const bool may_be_new = is_asked_for(pair) && has_other_file(pair);
      const auto is_measured = [&](const cell_name& each) { return measured_.contains(each); };
      if (!may_be_new && std::ranges::none_of(cells, is_measured)) continue;
      for (const cell_name& each : cells) {
        measured_.insert(each);
        pairs_.at(each).has_claim = true;
      }
    }
  }

  static bool has_other_file(const planned_pair& pair) {
    return !pair.a.of || pair.a.is_borrowed || *pair.a.of->info.text != *pair.b.of->info.text;
  }

  const version* a_;
  const version* b_;
  const comparison_settings* settings_;
  const cell_choice* choice_;
  blind_spots blind_spots_;
  std::map<std::string, const experiment*> today_;
  std::map<cell_name, const cell*> todays_cells_;
  std::set<std::string> asked_whole_;
  std::map<cell_name, planned_pair> pairs_;
  std::set<cell_name> measured_;
  std::map<cell_name, diff_row> settled_;
  std::set<std::string> noted_;
  comparison_plan made_;
};

}  // namespace

comparison_plan plan_comparison(const versions& sources, const version& a, const version& b,
                                const comparison_settings& settings) {
  return comparison_planner(sources, a, b, settings).plan();
}

diff_row row_of_cell(const cell_name& name, const experiment* of, verdict outcome,
                     std::string note) {
  diff_row row;
  std::tie(row.experiment, row.cell) = name;
  row.measured = {"", "", direction::lower, true};
  row.outcome = outcome;
  row.note = std::move(note);
  if (of == nullptr) return row;
  const auto deciding = std::ranges::find_if(of->plugin->metrics, &metric::decides);
  if (deciding != of->plugin->metrics.end()) row.measured = static_cast<const metric&>(*deciding);
  return row;
}

}  // namespace gpusweep
