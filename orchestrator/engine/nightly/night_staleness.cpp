#include "engine/nightly/night_staleness.hpp"

#include <fmt/format.h>

#include "base/git/git.hpp"
#include "base/git/git_command.hpp"
#include "base/sort_by.hpp"
#include "engine/inputs/observed_sides.hpp"

namespace gpusweep {
namespace {

std::set<cell_name> cells_without_alarm(const run_record& tonight) {
  std::set<cell_name> all;
  for (const cell_record& each : tonight.cells) {
    if (each.status == cell_status::ok) all.emplace(each.identity.experiment, each.identity.key);
  }
  for (const change_record& each : tonight.changes) {
    if (raises_alarm(each.verdict)) all.erase({each.experiment, each.cell});
  }
  return all;
}

// The experiments of one repository, which last ran on one night.
class staleness_check {
 public:
  staleness_check(workspace& here, std::vector<experiment> experiments, const run_info& night)
      : here_(&here),
        night_(&night),
        sources_(here, std::move(experiments)),
        has_commit_(has_commit(sources_.repository().root(), night.git_commit)),
        before_(earlier_files()),
        now_(sources_.working_tree()),
        shared_(sources_, before_, now_, made_from(here.settings().directory), night) {}

  std::string run(const target& where, run_record& tonight) {
    if (!shared_.may_matter()) return "";
    std::map<cell_name, std::string> notes;
    std::vector<observed_side> due;
    for (const cell_name& name : cells_without_alarm(tonight)) {
      const auto found = now_.cells.find(name);
      if (found == now_.cells.end() || !found->second.of) continue;
      const cell_version& side = found->second;
      const experiment& today = *std::ranges::find(
          sources_.current(), name.first, [](const experiment& each) { return each.info.name; });
      if (today.plugin->subject->is_process()) {
        due.push_back({name, &side, &today, side.of->plugin, {}, false});
      } else {
        notes[name] = shared_.of_inputs(today, side, side);
      }
    }
    std::string cause = due.empty() ? ""
                                    : observe_on(where, here_->settings().nightly.wait,
                                                 sources_.repository().root(), shared_, due);
    for (const observed_side& each : due) {
      if (each.reads) notes[each.name] = note_on(each, *each.reads);
    }
    for (const auto& [name, note] : notes) {
      if (!note.empty()) tonight.changes.push_back(held_back(name, note));
    }
    return cause;
  }

 private:
  // That night's files are never built, which might replace what tonight's have installed. Where
  // the clone lacks them, any file may have changed.
  [[nodiscard]] version earlier_files() const {
    version made;
    made.commit = {has_commit_ ? night_->git_commit : sources_.repository().empty_tree(), ""};
    return made;
  }

  std::string note_on(const observed_side& one, const program_reads& reads) {
    if (!reads.failure.empty()) return "what it reads couldn't be observed: " + reads.failure;
    const experiment& side = *one.side->of;
    return shared_.of_program(side, *one.today, reads, nullptr, shared_.own_files(side, reads));
  }

  [[nodiscard]] change_record held_back(const cell_name& name, const std::string& note) const {
    return {name.first,
            name.second,
            "",
            "",
            {},
            {},
            change_verdict::not_compared,
            fmt::format("against run {}'s commit {:.7}, {}{}", night_->id, night_->git_commit,
                        has_commit_ ? "" : "which this clone lacks, ", shared_.completed(note))};
  }

  workspace* here_;
  const run_info* night_;
  versions sources_;
  bool has_commit_;
  version before_;
  version now_;
  shared_reads shared_;
};

}  // namespace

std::string find_stale_cells(workspace& here, const target& where,
                             const std::vector<experiment>& experiments, past_reader& past,
                             run_record& tonight) {
  std::map<std::pair<std::int64_t, std::filesystem::path>, std::vector<experiment>> groups;
  for (const experiment& each : experiments) {
    if (tonight.find_experiment(each.info.name) == nullptr) continue;
    const run_record* night = past.previous(each.info.name);
    const auto home = repository_of(std::filesystem::absolute(each.info.path));
    if (night != nullptr && home && !night->info.git_commit.empty())
      groups[{night->info.id, *home}].push_back(each);
  }
  std::string cause;
  for (auto& [key, group] : groups) {
    const run_info night = past.run(key.first).info;
    const auto give_up = [&](const std::exception& error) {
      cause = fmt::format("what has changed since run {} is unknown: {}", night.id, error.what());
    };
    try {
      if (cause.empty()) cause = staleness_check(here, std::move(group), night).run(where, tonight);
    } catch (const input_error& error) {
      give_up(error);
    } catch (const environment_error& error) {
      give_up(error);
    }
  }
  sort_by(tonight.changes, &change_record::verdict);
  return cause;
}

}  // namespace gpusweep
