#include "engine/shared_reads.hpp"

#include <fmt/format.h>

#include "base/git_command.hpp"
#include "base/paths.hpp"
#include "engine/file_kinds.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// A file that git ignores, by its path in the repository.
struct ignored_product {
  ignored_product(const fs::path& root, std::string name)
      : path(std::move(name)),
        bytes(start_of_file(root / path)),
        is_compiled(bytes.starts_with("\177ELF") || bytes.starts_with("!<ar")),
        is_code(is_compiled || bytes.starts_with("#!") || is_compiled_source(path) ||
                is_build_script(path) || path.ends_with(".py")) {}

  [[nodiscard]] bool names(const fs::path& file) const {
    return bytes.find(file.filename().native()) != std::string::npos;
  }

  [[nodiscard]] bool may_come_from(const fs::path& source, bool travels) const {
    if (!is_code || bytes.empty()) return false;
    if (is_compiled_source(source) && source.filename() == fs::path(path).filename()) return true;
    if (is_compiled_source(source) && (is_compiled || !may_generate(source))) return is_compiled;
    if (bare_name(source) == bare_name(path)) return true;
    if (is_compiled && (source.filename() == "Cargo.lock" || source.filename() == "go.mod"))
      return true;
    if (is_build_script(source) && (is_compiled || is_build_script(path))) return true;
    if (!is_compiled && !is_build_script(path) && names(source)) return true;
    return may_generate(source) && travels && is_compiled_source(path);
  }

  std::string path;
  std::string bytes;
  bool is_compiled;
  bool is_code;
};

// The sources that travel and that the cell doesn't compile, and all that they include.
std::set<std::string> unbuilt_among(const std::map<std::string, const kernel_file*>& carried,
                                    const std::set<std::string>& own) {
  std::vector<std::string> due;
  for (const auto& [path, file] : carried) {
    if (is_compiled_source(path) && !own.contains(path)) due.push_back(path);
  }
  std::set<std::string> all(due.begin(), due.end());
  while (!due.empty()) {
    const kernel_file& next = *carried.at(due.back());
    due.pop_back();
    for (const std::string& path : own) {
      if (next.bytes && carried.contains(path) && is_compiled_source(path) &&
          next.bytes->find(fs::path(path).filename().native()) != std::string::npos &&
          all.insert(path).second)
        due.push_back(path);
    }
  }
  return all;
}

// What follows the directory of Python's installed packages. Empty if it isn't in one.
std::string installed_as(const std::string& path) {
  for (const std::string_view packages : {"/site-packages/", "/dist-packages/"}) {
    if (const auto at = path.rfind(packages); at != std::string::npos)
      return path.substr(at + packages.size());
  }
  return "";
}

std::string through_copy(const std::string& copy, const std::string& source) {
  return fmt::format(
      "both sides use {}, which stands for {}; list that in `files`, and let the command's `build` "
      "or `env` lead there by a relative path",
      copy, source);
}

}  // namespace

shared_reads::shared_reads(const versions& sources, const version& a, const version& b,
                           bool seeks_generators)
    : sources_(&sources),
      described_(sources, a, b),
      seeks_generators_(seeks_generators),
      changed_files_(described_.changed_files()),
      changed_sources_(described_.changed_sources()) {
  for (const std::string& path : changed_sources_) {
    if (is_dependency_list(path)) dependencies_.try_emplace(path, path, described_.texts_of(path));
  }
  if (b.commit) return;
  const fs::path& root = sources.repository().root();
  for (const std::string& path :
       lines_of(ask_git(root, {"ls-files", "-z", "--others", "--exclude-standard"}), '\0')) {
    if ((is_compiled_source(path) || path.ends_with(".py") || path.ends_with(".sh")) &&
        !is_in_environment(root / path))
      untracked_.insert(path);
  }
}

const generators& shared_reads::all_generators() {
  if (!generators_) {
    generators_.emplace(sources_->repository(), changed_files_,
                        [this](const std::string& path) { return described_.texts_of(path); });
  }
  return *generators_;
}

std::string shared_reads::generated(const ignored_files& products, const path_set& own) {
  if (!seeks_generators_ || products.empty()) return "";
  const auto [known, is_new] = generated_.try_emplace({products, own});
  if (!is_new) return known->second;
  if (const auto found = all_generators().changed_behind(products, own)) {
    known->second = fmt::format(
        "both sides get the working tree's {}, which git ignores and which is made from {}; commit "
        "it, or let the command's `build` make it",
        found->product, found->source);
  }
  return known->second;
}

std::string shared_reads::of_inputs(const experiment& today) {
  ignored_files products;
  for (const std::string& path : described_.shared_inputs(today))
    products.insert(*sources_->shared_files().find(path));
  path_set own;
  for (const kernel_file& each : today.info.files) own.insert(described_.path_of(today, each.path));
  return generated(products, own);
}

// In another clone, such as one on a board, or among installed packages.
std::string shared_reads::in_copy_elsewhere(const std::string& path, const path_set& own) {
  const std::string clone = '/' + sources_->repository().root().filename().string() + '/';
  if (const auto at = path.rfind(clone); at != std::string::npos) {
    if (const std::string twin = path.substr(at + clone.size()); changed_files_.contains(twin))
      return through_copy(path, twin);
  }
  const std::string module = installed_as(path);
  if (module.empty()) return "";
  const auto is_missed = [&](const std::string& source) {
    return changed_files_.contains(source) && !own.contains(source);
  };
  for (const std::string& source : all_generators().tracked_as(module)) {
    if (is_missed(source)) return through_copy(path, source);
  }
  const std::string package = module.substr(0, module.find('/'));
  if (!module.ends_with(".so") || all_generators().tracked_as(package + "/__init__.py").empty())
    return "";
  for (const std::string& source : changed_sources_) {
    if (is_compiled_source(source) && is_missed(source)) return through_copy(path, source);
  }
  return "";
}

// It also gathers those that lie in the working tree.
std::string shared_reads::among_others(const path_set& others, const path_set& own,
                                       path_set& in_tree) {
  const fs::path& root = sources_->repository().root();
  const path_set changed(described_.changed_paths().begin(), described_.changed_paths().end());
  for (const std::string& whole : others) {
    const std::string path = fs::path(whole).lexically_relative(root);
    if (!is_within(whole, root) || !installed_as(whole).empty()) {
      if (std::string note = in_copy_elsewhere(whole, own); !note.empty()) return note;
    }
    if (!is_within(whole, root) || path.starts_with(".git/") ||
        fs::path(path).filename().string().starts_with(".git"))
      continue;
    // A link or a submodule changes as a whole.
    if (is_within_any(path, changed) || untracked_.contains(path)) {
      return fmt::format(
          "both sides use the working tree's {}; list it in `files`, and reach it by a path "
          "relative to the experiment, also in any search path of the command's `env`",
          path);
    }
    in_tree.insert(path);
  }
  return "";
}

// A build that reads a list is taken to install what it says.
std::string shared_reads::among_packages(const experiment& side, const experiment& today,
                                         const program_reads& reads) {
  if (dependencies_.empty()) return "";
  path_set used = reads.others;
  for (const std::string& name : reads.own) {
    const std::string path = described_.path_of(side, name);
    if (sources_->shared_files().contains(path) && !reads.remade.contains(name))
      used.insert(sources_->repository().root() / path);
  }
  path_set built;
  for (const std::string& name : reads.built) built.insert(described_.path_of(side, name));
  path_set listed;
  for (const kernel_file& each : today.info.files)
    listed.insert(described_.path_of(today, each.path));
  for (const auto& [path, list] : dependencies_) {
    const bool is_for_manual = path.starts_with("doc/") || path.starts_with("docs/");
    if (built.contains(path) || (is_for_manual && !listed.contains(path))) continue;
    if (const auto found = list.changed_among(used, listed.contains(path))) {
      return fmt::format(
          "both sides use the same installed {}, although {} asks for another; list that in "
          "`files`, and let the command's `build` install from it",
          *found, path);
    }
  }
  return "";
}

std::string shared_reads::of_program(const experiment& side, const experiment& today,
                                     const program_reads& reads) {
  const git_repository& repository = sources_->repository();
  const fs::path& root = repository.root();
  const fs::path home = described_.path_of(side, ".");
  const auto in_repository = [&](const std::string& name) -> std::string {
    return (home / name).lexically_normal();
  };
  std::map<std::string, const kernel_file*> carried;
  for (const kernel_file& each : side.info.files) carried[in_repository(each.path)] = &each;
  path_set own;
  ignored_files products;
  for (const std::string& name : reads.own) {
    const auto shared = sources_->shared_files().find(*own.insert(in_repository(name)).first);
    if (shared != sources_->shared_files().end() && !reads.remade.contains(name))
      products.insert(*shared);
  }
  // A source that is new is taken for one that the other side compiles.
  const fs::path todays_home = described_.path_of(today, ".");
  for (const kernel_file& each : today.info.files) {
    const std::string path = (todays_home / each.path).lexically_normal();
    if (is_compiled_source(path) && !carried.contains(path)) own.insert(path);
  }

  path_set in_tree;
  if (std::string note = among_others(reads.others, own, in_tree); !note.empty()) return note;
  if (std::string note = among_packages(side, today, reads); !note.empty()) return note;
  const auto has_changed = [&](const std::string& path) { return changed_sources_.contains(path); };
  if (!reads.compiled.empty() && std::ranges::any_of(own, has_changed)) {
    return fmt::format(
        "both sides use {}, which `run` makes outside its private copy; let the command's `build` "
        "make it",
        reads.compiled);
  }
  if (!in_tree.empty()) products.merge(repository.ignored_among(in_tree));
  std::erase_if(products, [&](const auto& each) {
    std::error_code missing;
    return !fs::exists(root / each.first, missing) || is_in_environment(root / each.first);
  });
  if (products.empty()) return "";

  if (std::string note = built_by_hand(products, carried, own); !note.empty()) return note;
  return generated(products, own);
}

std::string shared_reads::built_by_hand(const ignored_files& products,
                                        const std::map<std::string, const kernel_file*>& carried,
                                        const path_set& own) const {
  // A source that the cell compiles may be in a library as well.
  const path_set unbuilt = unbuilt_among(carried, own);
  for (const auto& [path, outermost] : products) {
    const ignored_product made(sources_->repository().root(), path);
    for (const std::string& source : changed_sources_) {
      const bool is_also_in_it =
          made.is_compiled && (unbuilt.contains(source) || made.names(source));
      if ((is_also_in_it || !own.contains(source)) &&
          made.may_come_from(source, carried.contains(path)))
        return made_by_hand(path, source);
    }
  }
  return "";
}

}  // namespace gpusweep
