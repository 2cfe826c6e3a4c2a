#include "engine/nightly/night_losses.hpp"

#include <fmt/format.h>

#include "engine/tune/stored_winners.hpp"
#include "engine/versions/counterparts.hpp"

namespace gpusweep {
namespace {

// A job that was given other paths tonight has deleted nothing.
bool is_deleted(const experiment_info& earlier, const std::vector<experiment>& experiments) {
  const auto has_its_name = [&](const experiment& each) { return each.info.name == earlier.name; };
  if (earlier.path.empty() || std::ranges::any_of(experiments, has_its_name)) return false;
  if (!std::filesystem::exists(earlier.path)) return true;
  const auto same_file = std::ranges::find_if(experiments, [&](const experiment& each) {
    std::error_code unreadable;
    return std::filesystem::equivalent(each.info.path, earlier.path, unreadable);
  });
  return same_file != experiments.end() &&
         std::ranges::count(experiment_names(same_file->info), earlier.name) == 0;
}

// An experiment as the last night that had it ran it.
struct former_experiment {
  const run_record* run;
  const experiment_info* info;

  [[nodiscard]] std::vector<const cell_identity*> cells() const {
    std::vector<const cell_identity*> all;
    for (const cell_record& each : run->cells) {
      if (each.identity.experiment == info->name) all.push_back(&each.identity);
    }
    return all;
  }
};

struct new_cell {
  value_map values;
  std::set<std::string> open;  // parameters in which it may differ from a cell that it continues

  // It has each of the earlier cell's values, perhaps under a new name.
  [[nodiscard]] bool continues(const value_map& earlier) const {
    return std::ranges::all_of(earlier, [&](const auto& old) {
      const auto stands_for_it = [&](const auto& now) {
        return (now.second == old.second || open.contains(now.first)) &&
               (values.contains(old.first) ? now.first == old.first : !earlier.contains(now.first));
      };
      return std::ranges::any_of(values, stands_for_it);
    });
  }
};

// Today's cells that their experiment didn't have then.
struct new_cells {
  const experiment* of;
  std::map<std::string, new_cell> by_key;
};

// A new winner takes the old one's place whatever its searched values are. So does a cell with a
// default of the file's own, which its key shows, unless the matrix varied that parameter.
new_cells new_cells_of(const experiment& today, const former_experiment* former) {
  std::set<std::string> known;
  std::map<std::string, std::set<std::string>> former_values;
  if (former != nullptr) {
    for (const cell_identity* each : former->cells()) {
      known.insert(each->key);
      for (const auto& [name, value] : parse_settings(each->key)) former_values[name].insert(value);
    }
  }
  new_cells made{&today, {}};
  for (const cell& each : today.cells) {
    if (known.contains(each.key)) continue;
    new_cell& own = made.by_key[each.key] = {parse_settings(each.settings_text()), {}};
    const value_map shown = parse_settings(each.key);
    for (const parameter& spec : today.plugin->parameters) {
      const bool has_own_default = each.find(spec.name) == spec.default_value.get() &&
                                   shown.contains(spec.name) &&
                                   former_values[spec.name].size() == 1;
      if (has_own_default || (today.tune && today.tune->searches(spec.name)))
        own.open.insert(spec.name);
    }
  }
  return made;
}

// Null if there is none. An earlier night's is found too, since the last may have had other paths.
const run_record* last_night_with(const std::string& name, past_reader& past) {
  for (const std::int64_t id : past.last_night()) {
    if (past.run(id).find_experiment(name) != nullptr) return &past.run(id);
  }
  const run_record* earlier = past.previous(name);
  return earlier != nullptr && earlier->info.is_judged ? earlier : nullptr;
}

class loss_finder {
 public:
  loss_finder(const std::vector<experiment>& experiments, past_reader& past) {
    for (const std::int64_t id : past.last_night()) {
      const run_record& run = past.run(id);
      for (const experiment_info& each : run.experiments) {
        if (is_deleted(each, experiments)) deleted_[each.name] = {&run, &each};
      }
    }
    for (const experiment& today : experiments) {
      const std::string& name = today.info.name;
      if (const run_record* run = last_night_with(name, past)) {
        formers_[name] = {run, run->find_experiment(name)};
        continue;
      }
      const auto likeness = [&](const auto& each) {
        return likeness_of(*each.second.info, today.info);
      };
      const auto nearest = std::ranges::max_element(deleted_, {}, likeness);
      if (nearest == deleted_.end() || likeness(*nearest) == 0) continue;
      formers_[name] = nearest->second;
      deleted_.erase(nearest);
    }
  }

  std::vector<change_record> losses(const std::vector<experiment>& on_target) {
    for (const auto& [name, former] : deleted_) {
      for (const cell_identity* each : former.cells()) {
        add(*each, fmt::format("the experiment is gone; run {} had it in {}", former.run->info.id,
                               former.info->path));
      }
    }
    const std::vector<new_cells> all_new = transformed(
        on_target, [&](const experiment& each) { return new_cells_of(each, former_of(each)); });
    for (const new_cells& each : all_new) add_dropped(each, all_new);
    return std::move(changes_);
  }

 private:
  [[nodiscard]] const former_experiment* former_of(const experiment& today) const {
    const auto found = formers_.find(today.info.name);
    return found != formers_.end() ? &found->second : nullptr;
  }

  void add_dropped(const new_cells& own, const std::vector<new_cells>& all_new) {
    const former_experiment* former = former_of(*own.of);
    if (former == nullptr) return;
    std::set<std::string> keys;
    for (const cell& each : own.of->cells) keys.insert(each.key);
    for (const cell_identity* earlier : former->cells()) {
      if (keys.contains(earlier->key)) continue;
      const value_map values = parse_settings(earlier->settings);
      const auto is_heir = [&](const auto& each) { return each.second.continues(values); };
      const auto has_taken_it = [&](const new_cells& other) {
        return other.of->info.plugin == earlier->plugin && other.by_key.contains(earlier->key);
      };
      if (std::ranges::any_of(own.by_key, is_heir) || std::ranges::any_of(all_new, has_taken_it))
        continue;
      add(*earlier,
          fmt::format("the matrix no longer has this cell; run {} had it", former->run->info.id));
    }
  }

  void add(const cell_identity& cell, std::string note) {
    changes_.push_back(
        {cell.experiment, cell.key, "", "", {}, {}, change_verdict::removed, std::move(note)});
  }

  std::map<std::string, former_experiment> formers_;  // by today's name
  std::map<std::string, former_experiment> deleted_;  // those that nothing continues
  std::vector<change_record> changes_;
};

}  // namespace

std::vector<change_record> removed_cells(const std::vector<experiment>& experiments,
                                         const std::string& target, past_reader& past) {
  return loss_finder(experiments, past).losses(as_on_target(experiments, target));
}

}  // namespace gpusweep
