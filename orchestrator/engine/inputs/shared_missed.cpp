// The check of shared_reads on a program that seeks a file in its private copy, and does without.
#include <fmt/format.h>

#include "base/system/paths.hpp"
#include "base/uuid.hpp"
#include "engine/inputs/file_kinds.hpp"
#include "engine/inputs/shared_reads.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

std::set<std::string> from_home(const fs::path& home, const std::set<std::string>& names) {
  std::set<std::string> paths;
  for (const std::string& name : names) paths.insert(normal_path(home / name));
  return paths;
}

// A night may take the file from the working tree, or from where that was installed.
bool is_read_elsewhere(const fs::path& path, const fs::path& home, const program_reads& reads) {
  const fs::path way = path.lexically_relative(home);
  const std::string tail =
      '/' + (way.has_parent_path() ? path.parent_path().filename() / way.filename() : way).string();
  return std::ranges::any_of(reads.dates,
                             [&](const auto& each) { return each.first.ends_with(tail); });
}

// The later version, unless that has been removed.
kernel_file file_of(std::array<std::string, 2> texts) {
  const auto bytes =
      std::make_shared<const std::string>(std::move(texts[texts[1].empty() ? 0 : 1]));
  return {"", uuid_of(*bytes), bytes, false};
}

}  // namespace

shared_reads::path_set shared_reads::left_behind(const experiment& side,
                                                 const experiment& today) const {
  path_set carried;
  for (const experiment* of : {&side, &today}) {
    for (const kernel_file& each : of->info.files)
      add_with_target(described_.path_of(*of, each.path), carried);
  }
  path_set all = possible_makers_;
  all.insert(entries_.untracked().begin(), entries_.untracked().end());
  std::erase_if(all, [&](const std::string& path) {
    // A night doesn't know whether a file that is gone used to travel.
    return is_within_any(path, carried) || holds_below(path, carried) ||
           (dates_ && !entries_.is_of_b(path));
  });
  return all;
}

std::string shared_reads::code_among(const path_set& paths) const {
  std::string text;
  for (const std::string& path : paths) {
    if (is_code(path) || is_build_script(path))
      text += start_of_file(sources_->repository().root() / path);
  }
  return text;
}

bool shared_reads::may_miss_more(const experiment& side, const experiment& today) const {
  const path_set left = left_behind(side, today);
  if (left.empty()) return false;
  path_set edited = possible_makers_;
  std::erase_if(edited, [&](const std::string& path) { return left.contains(path); });
  const std::string code = code_among(edited);
  return std::ranges::any_of(left, [&](const fs::path& path) {
    return code.find(bare_name(path)) != std::string::npos ||
           code.find('*' + path.extension().string()) != std::string::npos;
  });
}

std::vector<kernel_file> shared_reads::files_to_offer(
    const experiment& side, const experiment& today, const program_reads& reads,
    std::map<std::string, kernel_file>& known) const {
  const path_set left = left_behind(side, today);
  if (left.empty() || !reads.failure.empty()) return {};
  const fs::path home = described_.path_of(side, ".");
  const path_set missing = from_home(home, reads.missing);
  const path_set listed = from_home(home, reads.near_listed);
  const path_set own = own_files(side, reads);
  const std::string code = code_among(own);
  std::vector<kernel_file> offered;
  for (const fs::path path : left) {
    const bool is_source = is_code(path) || is_build_script(path);
    // Such a file may hold secrets, so its contents never travel.
    const bool is_private = !is_source && entries_.untracked().contains(path);
    // A listing doesn't show what was sought in it.
    const bool may_be_picked =
        is_within_any(path, listed) &&
        (is_source || code.find(path.extension().string()) != std::string::npos);
    const bool is_sought =
        is_private ? missing.contains(path) && !path.filename().string().starts_with('.')
                   : may_be_picked || is_within_any(path, missing) || holds_below(path, missing);
    const bool is_made_there = own.contains(path) && !missing.contains(path);
    if (!is_sought || is_made_there || (dates_ && is_read_elsewhere(path, home, reads))) continue;
    if (!known.contains(path))
      known[path] = file_of(is_private ? std::array<std::string, 2>() : described_.texts_of(path));
    offered.emplace_back(known[path]).path = path.lexically_relative(home);
  }
  return offered;
}

std::string shared_reads::among_missed(const experiment& side, const program_reads& reads) const {
  if (reads.wanted.empty()) return "";
  return fmt::format(
      "the cell looks for {} in its private copy, which lacks it; list it in `files`",
      described_.path_of(side, reads.wanted));
}

}  // namespace gpusweep
