#include "engine/inputs/passing_cells.hpp"

#include <fmt/format.h>

#include "base/system/side_by_side.hpp"
#include "engine/inputs/observed_sides.hpp"

namespace gpusweep {
namespace {

std::set<cell_name> passing_in(const diff_section& section) {
  std::set<cell_name> all;
  for (const diff_row& row : section.rows) {
    // A side that can't run the cell has nothing to show.
    if (!row.is_of_former_cell && (row.outcome == verdict::unchanged || (row.a && row.b)))
      all.emplace(row.experiment, row.cell);
  }
  for (const diff_row& row : section.rows) {
    if (is_finding(row)) all.erase({row.experiment, row.cell});
  }
  return all;
}

void hold_back(diff_section& section, const std::map<cell_name, std::string>& notes) {
  for (diff_row& row : section.rows) {
    const auto note = notes.find({row.experiment, row.cell});
    if (note == notes.end() || (!row.measured.decides && row.outcome != verdict::unchanged))
      continue;
    row.outcome = verdict::not_compared;
    row.note = note->second;
  }
  sort_worst_first(section.rows);
}

class passing_check {
 public:
  passing_check(workspace& here, const versions& sources, const version& a, const version& b,
                const comparison_settings& settings, stored_figures history)
      : here_(&here),
        a_(&a),
        b_(&b),
        needs_winners_(history == stored_figures::none && !settings.allows_one_sided),
        shared_(sources, a, b, made_from(here.settings().directory),
                history == stored_figures::none) {
    for (const experiment& each : sources.current()) today_[each.info.name] = &each;
  }

  // Settles what needs no target, and gives the rest.
  std::vector<observed_side> begin(diff_section& section) {
    // Only a cell that is better than today's winner says anything.
    std::erase_if(section.rows, [&](const diff_row& row) {
      const auto former = a_->dropped.find({row.experiment, row.cell});
      return row.outcome == verdict::removed && former != a_->dropped.end() &&
             former->second.is_candidate;
    });
    std::map<cell_name, std::string> notes;
    std::vector<observed_side> due;
    for (const cell_name& name : passing_in(section)) {
      if (!a_->cells.contains(name) || !b_->cells.contains(name)) continue;
      if (std::string note = doubt_about(name, section.target); !note.empty()) {
        notes[name] = std::move(note);
      } else if (shared_.may_matter()) {
        add_sides(name, due);
      }
    }
    hold_back(section, notes);
    return due;
  }

  [[nodiscard]] const shared_reads& shared() const { return shared_; }

  void end(diff_section& section, const std::vector<observed_side>& all,
           const std::string& trouble) {
    std::map<cell_name, std::string> notes;
    std::map<cell_name, shared_reads::path_set> own;
    std::map<cell_name, std::vector<const program_reads*>> seen;
    for (const observed_side& each : all) {
      if (!each.reads) continue;
      own[each.name].merge(shared_.own_files(*each.side->of, *each.reads));
      seen[each.name].push_back(&*each.reads);
    }
    for (const observed_side& each : all) {
      if (each.is_optional) continue;
      std::string note;
      if (!each.reads) {
        if (!trouble.empty())
          note = fmt::format("{} couldn't be used: {}", section.target, trouble);
      } else if (!each.reads->failure.empty()) {
        note = "what it reads couldn't be observed: " + each.reads->failure;
      } else {
        std::vector<const program_reads*> others = seen.at(each.name);
        std::erase(others, &*each.reads);
        note = shared_.of_program(*each.side->of, *today_.at(each.name.first), *each.reads,
                                  others.empty() ? nullptr : others[0], own.at(each.name));
      }
      if (!note.empty()) notes.try_emplace(each.name, std::move(note));
    }
    hold_back(section, notes);
  }

  void complete_notes(diff_section& section) const {
    for (diff_row& row : section.rows) row.note = shared_.completed(row.note);
  }

 private:
  std::string doubt_about(const cell_name& name, const std::string& target_name) {
    const auto untuned = a_->untuned.find(name);
    if (needs_winners_ && untuned != a_->untuned.end() && is_for(untuned->second, target_name)) {
      return fmt::format(
          "{} was never tuned here, and may have had a faster cell; run `gpusweep tune` at that "
          "commit and then again at this one, or pass --allow-one-sided",
          a_->title());
    }
    const experiment& today = *today_.at(name.first);
    if (today.plugin->subject->is_process() || !shared_.may_matter()) return "";
    return shared_.of_inputs(today, a_->cells.at(name), b_->cells.at(name));
  }

  // Where b is the working tree, all that it reads there is its own.
  void add_sides(const cell_name& name, std::vector<observed_side>& due) const {
    const cell_version& before = a_->cells.at(name);
    const cell_version& after = b_->cells.at(name);
    const auto add = [&](const version& of, const cell_version& side, bool is_optional) {
      if (side.of && side.of->plugin->subject->is_process())
        due.push_back({name,
                       &side,
                       today_.at(name.first),
                       plugin_to_observe(*here_, of, side),
                       {},
                       is_optional});
    };
    add(*a_, before, false);
    const bool has_before = !due.empty() && due.back().name == name;
    if ((b_->commit || has_before) && a_->inputs_of(before) != b_->inputs_of(after))
      add(*b_, after, !b_->commit);
  }

  workspace* here_;
  const version* a_;
  const version* b_;
  bool needs_winners_;
  shared_reads shared_;
  std::map<std::string, const experiment*> today_;
};

}  // namespace

void check_passing_cells(workspace& here, const versions& sources, const version& a,
                         const version& b, const comparison_settings& settings,
                         std::span<diff_section> sections, std::vector<trouble>& troubles,
                         stored_figures history) {
  passing_check check(here, sources, a, b, settings, history);
  std::vector<std::vector<observed_side>> sides;
  std::vector<std::string> causes;
  for (diff_section& each : sections) {
    sides.push_back(check.begin(each));
    const auto known = std::ranges::find(troubles, each.target, &trouble::target);
    causes.push_back(known != troubles.end() ? known->cause : "");
  }
  side_by_side(sections.size(), [&](std::size_t i) {
    if (!sides[i].empty() && causes[i].empty())
      causes[i] = observe_on(settings.targets.at(i), settings.wait, sources.repository().root(),
                             check.shared(), sides[i]);
  });
  for (std::size_t i = 0; i < sections.size(); ++i) {
    check.end(sections[i], sides[i], causes[i]);
    const std::string& name = sections[i].target;
    if (!causes[i].empty() && std::ranges::count(troubles, name, &trouble::target) == 0)
      troubles.push_back({name, causes[i]});
  }
  for (diff_section& each : sections) check.complete_notes(each);
}

}  // namespace gpusweep
