#include "engine/versions/commit_reader.hpp"

#include <fmt/format.h>
#include <utility>

#include "base/system/paths.hpp"
#include "engine/versions/counterparts.hpp"
#include "engine/versions/renames.hpp"

namespace gpusweep {

namespace fs = std::filesystem;

commit_reader::commit_reader(source_origin origin, git_checkout* checkout,
                             const plugin_catalog& plugins, cell_choice chosen)
    : origin_(std::move(origin)),
      checkout_(checkout),
      root_(checkout != nullptr ? checkout->root() : origin_.working_tree),
      plugins_(&plugins),
      choice_(std::move(chosen)) {}

void commit_reader::add(const todays_experiments& all, version& into) {
  std::vector<new_name> renamed;
  for (const auto& [today, file] : all) {
    if (namesake(*today, file) == nullptr)
      renamed.push_back({today, candidates(*today, file, all), nullptr, {}});
  }
  match_renames(renamed);
  for (const auto& [today, file] : all) {
    const auto match = std::ranges::find(renamed, today, &new_name::today);
    const experiment* earlier =
        match != renamed.end() ? match->predecessor : namesake(*today, file);
    const std::optional<experiment> found = earlier != nullptr ? *earlier : giver(*today, all);
    const auto own = found ? adopt(*found, *today, file, into) : nullptr;
    add_cells(*today, file, own, earlier != nullptr, into);
    if (own) into.predecessors[today->info.name] = own;
    if (earlier != nullptr) continued_.insert(earlier->info.name);
    if (own || match->doubts.empty()) continue;
    into.doubts[today->info.name] =
        fmt::format("it may have been {} at {}; rename it in a change of its own",
                    join(match->doubts, " or "), into.title());
  }
}

void commit_reader::add_lost(const std::set<std::string>& places,
                             const std::set<std::string>& names, version& into) {
  for (const fs::path file : checkout_->tracked_files()) {
    const bool is_in_folder =
        is_experiment_file(file) && places.contains(normal_path(file / "..").native());
    if (!is_in_folder && !places.contains(file)) continue;
    const reading& read = own_file(file);
    const std::string note = fmt::format("the experiment is gone; it was in {}", file.string());
    if (!read.obstacle.empty() && !fs::exists(origin_.working_tree / file) &&
        !names.contains(file.stem()))
      into.lost[{file.stem(), "all"}] = note;
    for (const experiment& each : read.experiments) {
      if (names.contains(each.info.name) || continued_.contains(each.info.name) ||
          choice_.known_to(*each.plugin).only != choice_.only)
        continue;
      if (each.tune && choice_.is_whole()) into.lost[{each.info.name, "winners"}] = note;
      for (const cell& one : choice_.cells_of(each)) into.lost[{each.info.name, one.key}] = note;
    }
  }
}

void commit_reader::add_cells(const experiment& today, const std::string& file,
                              const std::shared_ptr<const experiment>& own, bool lists_dropped,
                              version& into) {
  const std::optional<twin_finder> twins =
      own ? std::optional(twin_finder(*own, today)) : std::nullopt;
  std::vector<cell> borrowed;
  std::set<std::string> twinned;
  for (const cell& each : today.cells) {
    const cell* listed = twins ? twins->listed_twin_of(each) : nullptr;
    std::optional<cell> twin =
        twins && listed == nullptr ? twins->made_twin_of(each) : std::nullopt;
    if (listed != nullptr) twin = *listed;
    if (!twin) {
      borrowed.push_back(each);
      continue;
    }
    twinned.insert(std::exchange(twin->key, each.key));
    into.cells[{today.info.name, each.key}] = {own, std::move(*twin), "", false,
                                               !today.tune && listed == nullptr};
  }
  for (const cell& each : lists_dropped ? std::span(own->cells) : std::span<const cell>()) {
    if (!twinned.contains(each.key)) into.dropped[{today.info.name, each.key}] = {own, each, ""};
  }
  if (borrowed.empty()) return;
  cell_version made = borrow(today, file, into);
  for (const cell& each : borrowed) {
    made.which = each;
    into.cells[{today.info.name, each.key}] = made;
  }
  const std::string absence =
      own ? fmt::format("{} has other parameters at {}", today.info.name, into.title())
          : fmt::format("the experiment {} doesn't exist at {}", today.info.name, into.title());
  into.notes.push_back(absence + (made.of ? ", so today's file is used with that commit's sources"
                                          : ", and " + made.obstacle));
}

commit_reader::reading commit_reader::attempt(
    const std::function<std::vector<experiment>()>& read) const {
  try {
    return {read(), ""};
  } catch (const input_error& error) {
    return {{}, replace_all(error.what(), root_.string() + '/', "")};
  }
}

const commit_reader::reading& commit_reader::own_file(const std::string& file) {
  const auto [known, is_new] = own_files_.try_emplace(file);
  if (!is_new || !fs::is_regular_file(root_ / file)) return known->second;
  if (checkout_ != nullptr) {
    checkout_->fetch([&](const std::string& path) { return path == file; });
    const std::string text = read_whole(root_ / file);
    checkout_->fetch([&](const std::string& path) {
      return text.find(fs::path(path).lexically_relative(fs::path(file).parent_path())) !=
             std::string::npos;
    });
  }
  return known->second =
             attempt([&] { return load_experiments({root_ / file}, *plugins_, origin_); });
}

const commit_reader::reading& commit_reader::todays_file(const experiment& today,
                                                         const std::string& file) {
  const auto [known, is_new] = todays_files_.try_emplace(file);
  if (!is_new) return known->second;
  make_folder_for(root_ / file);
  return known->second = attempt(
             [&] { return parse_experiments(*today.info.text, root_ / file, *plugins_, origin_); });
}

const std::vector<const experiment*>& commit_reader::of_deleted_files() {
  if (of_deleted_files_) return *of_deleted_files_;
  std::vector<const experiment*> all;
  for (const std::string& file :
       checkout_ != nullptr ? checkout_->tracked_files() : std::vector<std::string>()) {
    if (!is_experiment_file(file) || fs::exists(origin_.working_tree / file)) continue;
    for (const experiment& each : own_file(file).experiments) all.push_back(&each);
  }
  return of_deleted_files_.emplace(std::move(all));
}

const experiment* commit_reader::namesake(const experiment& today, const std::string& file) {
  for (const experiment& each : own_file(file).experiments) {
    if (each.info.name == today.info.name) return &each;
  }
  for (const experiment* each : of_deleted_files()) {
    if (each->info.name == today.info.name) return each;
  }
  return nullptr;
}

// Those of its own file come first, and one whose name lives on in another file comes last.
std::vector<const experiment*> commit_reader::candidates(const experiment& today,
                                                         const std::string& file,
                                                         const todays_experiments& all) {
  const std::vector<std::string> names = experiment_names(today.info);
  std::map<std::pair<bool, bool>, std::vector<const experiment*>> ranked;
  const auto add = [&](const experiment& each, bool has_moved) {
    const auto has_its_name = [&](const auto& one) {
      return one.first->info.name == each.info.name;
    };
    if (std::ranges::count(names, each.info.name) == 0 && likeness_of(each.info, today.info) > 0)
      ranked[{std::ranges::any_of(all, has_its_name), has_moved}].push_back(&each);
  };
  for (const experiment& each : own_file(file).experiments) add(each, false);
  for (const experiment* each : of_deleted_files()) add(*each, true);
  return ranked.empty() ? std::vector<const experiment*>() : ranked.begin()->second;
}

std::optional<experiment> commit_reader::giver(const experiment& today,
                                               const todays_experiments& all) {
  for (const auto& [now, file] : all) {
    for (const experiment& earlier : own_file(file).experiments) {
      if (earlier.info.name == now->info.name && has_given_cells(earlier, *now, today))
        return earlier;
    }
  }
  return std::nullopt;
}

std::shared_ptr<const experiment> commit_reader::adopt(const experiment& found,
                                                       const experiment& today,
                                                       const std::string& file,
                                                       version& into) const {
  experiment own = with_todays_metrics(found, today);
  if (own.tune || !choice_.is_whole()) own.cells = choice_.cells_of(own);
  add_paths_read_by(found, found.info.path, root_, into.paths);
  if (found.info.name != today.info.name) {
    into.notes.push_back(
        fmt::format("{} is called {} at {}", today.info.name, found.info.name, into.title()));
  }
  // An experiment without a name has that of its file.
  const fs::path own_path = fs::path(own.info.path).lexically_relative(root_);
  own.info.path = own_path == file ? today.info.path : (origin_.working_tree / own_path).string();
  return std::make_shared<const experiment>(std::move(own));
}

cell_version commit_reader::borrow(const experiment& today, const std::string& file,
                                   version& into) {
  const reading& read = todays_file(today, file);
  if (!read.obstacle.empty())
    return {nullptr, {}, "today's file doesn't fit that commit's sources: " + read.obstacle};
  experiment made = *std::ranges::find(read.experiments, today.info.name,
                                       [](const experiment& each) { return each.info.name; });
  add_paths_read_by(made, root_ / file, root_, into.paths);
  made.info.path = today.info.path;
  return {std::make_shared<const experiment>(std::move(made)), {}, "", true, true};
}

void add_paths_read_by(const experiment& of, const fs::path& file, const fs::path& root,
                       std::set<std::string>& paths) {
  std::vector<std::string> names = transformed(of.info.files, &kernel_file::path);
  names.push_back(file.filename());
  std::ranges::copy(of.plugin->subject->directories(), std::back_inserter(names));
  for (const std::string& name : names) {
    const fs::path path = normal_path(file.parent_path() / name);
    paths.insert({path.lexically_relative(root), fs::relative(path, root)});
  }
}

}  // namespace gpusweep
