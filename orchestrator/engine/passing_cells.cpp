#include "engine/passing_cells.hpp"

#include <fmt/format.h>

#include "base/side_by_side.hpp"
#include "engine/shared_reads.hpp"
#include "report/progress_bar.hpp"
#include "targets/deployment.hpp"

namespace gpusweep {
namespace {

// One side of a cell whose program is to be observed.
struct observed_side {
  cell_name name;
  const cell_version* side;
  manifest_ptr plugin;
  std::optional<program_reads> reads;  // none if the target can't load the plugin
};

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

// A plugin of the repository may never have been built, so `command` starts its program.
manifest_ptr plugin_to_observe(workspace& here, const version& of, const cell_version& side) {
  const manifest& own = *side.of->plugin;
  if (!of.own_plugins.contains(own.name)) return side.of->plugin;
  manifest made = *here.plugins().named("command");
  made.parameters = own.parameters;
  made.subject = own.subject;
  return std::make_shared<const manifest>(std::move(made));
}

// Gives why the target can't be used, or nothing.
std::string observe_on(const target& where, const comparison_settings& settings,
                       const std::filesystem::path& root, std::vector<observed_side>& all) {
  const auto say = [&](const std::string& text) { inform(where.name + ": " + text); };
  std::vector<manifest_ptr> plugins;
  for (const observed_side& each : all) {
    if (std::ranges::count(plugins, each.plugin->name, &manifest::name) == 0)
      plugins.push_back(each.plugin);
  }
  say("observing which files the programs read");
  try {
    wait_policy waiting{{}, say};
    if (settings.wait) waiting.limit = after(*settings.wait);
    target_connection connected(where, installation_for(where, library_directory(), plugins),
                                waiting, [](const fact_map& /*device*/) {});
    for (observed_side& each : all) {
      if (connected.can_load(*each.plugin))
        each.reads = observe_reads(connected, *each.plugin, *each.side, root);
    }
    connected.close();
    return "";
  } catch (const environment_error& error) {
    inform(fmt::format("gpusweep: target {}: {}", where.name, error.what()));
    return error.what();
  }
}

class passing_check {
 public:
  passing_check(workspace& here, const versions& sources, const version& a, const version& b,
                const comparison_settings& settings, stored_figures history)
      : here_(&here),
        a_(&a),
        b_(&b),
        needs_winners_(history == stored_figures::none && !settings.allows_one_sided),
        shared_(sources, a, b, history == stored_figures::none) {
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

  void end(diff_section& section, const std::vector<observed_side>& all,
           const std::string& trouble) {
    std::map<cell_name, std::string> notes;
    for (const observed_side& each : all) {
      std::string note;
      if (!each.reads) {
        if (!trouble.empty())
          note = fmt::format("{} couldn't be used: {}", section.target, trouble);
      } else if (!each.reads->failure.empty()) {
        note = "what it reads couldn't be observed: " + each.reads->failure;
      } else {
        note = shared_.of_program(*each.side->of, *today_.at(each.name.first), *each.reads);
      }
      if (!note.empty()) notes.try_emplace(each.name, std::move(note));
    }
    hold_back(section, notes);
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
    const auto [known, is_new] = by_experiment_.try_emplace(name.first);
    if (is_new) known->second = shared_.of_inputs(today);
    return known->second;
  }

  // Where b is the working tree, all that it reads there is its own.
  void add_sides(const cell_name& name, std::vector<observed_side>& due) const {
    const cell_version& before = a_->cells.at(name);
    const cell_version& after = b_->cells.at(name);
    const auto add = [&](const version& of, const cell_version& side) {
      if (side.of && side.of->plugin->subject->is_process())
        due.push_back({name, &side, plugin_to_observe(*here_, of, side), {}});
    };
    add(*a_, before);
    if (b_->commit && a_->inputs_of(before) != b_->inputs_of(after)) add(*b_, after);
  }

  workspace* here_;
  const version* a_;
  const version* b_;
  bool needs_winners_;
  shared_reads shared_;
  std::map<std::string, const experiment*> today_;
  std::map<std::string, std::string> by_experiment_;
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
      causes[i] =
          observe_on(settings.targets.at(i), settings, sources.repository().root(), sides[i]);
  });
  for (std::size_t i = 0; i < sections.size(); ++i) {
    check.end(sections[i], sides[i], causes[i]);
    const std::string& name = sections[i].target;
    if (!causes[i].empty() && std::ranges::count(troubles, name, &trouble::target) == 0)
      troubles.push_back({name, causes[i]});
  }
}

}  // namespace gpusweep
