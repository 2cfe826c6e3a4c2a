// The checks of shared_reads on inputs that git ignores, and on data outside the repository.
#include <fmt/format.h>

#include "base/system/host.hpp"
#include "base/system/paths.hpp"
#include "engine/inputs/file_kinds.hpp"
#include "engine/inputs/installed_files.hpp"
#include "engine/inputs/shared_reads.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// It holds the place of the line to paste, until all cells' ignored inputs are known.
constexpr const char* advice_mark = "<made_from>";

// It is what a program once did, and is meant to outlast that program's changes.
bool is_captured(const std::string& path) {
  return path.ends_with(".capture") || path.ends_with(".captured");
}

}  // namespace

std::optional<std::pair<std::string, std::string>> shared_reads::generator_among(
    const path_set& changed, const ignored_files& products, path_set own) {
  for (const experiment& each : sources_->current())
    own.insert(sources_->in_repository(each.info.path));
  const auto [known, is_new] = named_.try_emplace({products, own});
  if (is_new) known->second = all_generators().products_by_source(products, own);
  for (const auto& [source, product] : known->second) {
    if (changed.contains(source) && !own.contains(source)) return std::pair(source, product);
  }
  return std::nullopt;
}

std::optional<std::pair<std::string, std::string>> shared_reads::own_source_of(
    const ignored_files& products, const cell_files& files) {
  const auto is_own = [&](const std::string& path) { return files.of_either.contains(path); };
  if (std::ranges::none_of(possible_makers_, is_own)) return std::nullopt;
  const auto [known, is_new] = stated_.try_emplace({products, files.of_either});
  if (is_new) known->second = all_generators().products_by_stated_source(products, files.of_either);
  for (const auto& [source, product] : known->second) {
    if (is_own(source) && possible_makers_.contains(source)) return std::pair(source, product);
  }
  return std::nullopt;
}

// The changed file that ignored code is likely to come from. A source that the cell compiles may be
// in a library as well. A night needs a sign that the library is the repository's.
std::string shared_reads::behind_code(const std::string& path, const cell_files& files) {
  const fs::path whole = sources_->repository().root() / path;
  const bool is_library = is_compiled(whole);
  if (!is_library && !is_compiled_source(path) && !path.ends_with(".py")) return "";
  const std::string bytes = is_library ? start_of_file(whole) : "";
  const auto found = std::ranges::find_if(possible_makers_, [&](const std::string& source) {
    const bool is_unread = !files.of_either.contains(source);
    if (!may_lack({}, whole, source)) return false;
    if (!is_library) return is_unread && bare_name(source) == bare_name(path);
    const auto is_named = [&] {
      return bytes.find(fs::path(source).filename().native()) != std::string::npos;
    };
    if (dates_ && !is_named() && !all_generators().targets().may_give(whole)) return false;
    if (is_unread) return is_compiled_source(source) || steers_build(source);
    return files.unbuilt && files.own.contains(source) && is_compiled_source(source) &&
           (files.unbuilt->contains(source) || is_named());
  });
  return found != possible_makers_.end() ? *found : "";
}

// Nothing records what an ignored file was made from, so it may be any that the cell doesn't read.
// One that it does read counts only where the repository says so.
// A night counts only what the repository plainly says, so that a data set raises no alert.
std::string shared_reads::among_stated(const program_reads& reads, const ignored_files& products,
                                       const cell_files& files) {
  if (products.empty() || possible_makers_.empty()) return "";
  path_set makers = files.of_either;
  makers.insert(possible_makers_.begin(), possible_makers_.end());
  const auto [known, is_new] = stated_.try_emplace({products, makers});
  if (is_new) known->second = all_generators().products_by_stated_source(products, makers);
  for (const auto& [source, product] : known->second) {
    if (possible_makers_.contains(source) &&
        may_lack(reads, sources_->repository().root() / product, source))
      return made_note(product, source, false);
  }
  return "";
}

std::string shared_reads::among_ignored(ignored_files products, const cell_files& files) {
  const fs::path& root = sources_->repository().root();
  for (const auto& [path, outermost] : ignored_files(products)) {
    const std::optional<std::string> source = declared_change({}, normal_path(root / path));
    if (source && !source->empty() && (doubts_any_change_ || dates_))
      return made_note(path, *source, true);
    if (std::error_code missing; source || !fs::is_regular_file(root / path, missing) ||
                                 is_captured(path) || is_kept_by_tool(root, path) ||
                                 is_within(root / path, library_directory()))
      products.erase(path);
  }
  const auto note = [&](const std::string& source) {
    std::map<std::string, int> counts;
    for (const auto& [path, outermost] : products) ++counts[outermost];
    for (const auto& [path, outermost] : products)
      undeclared_.insert(counts[outermost] > 1 ? outermost : path);
    return fmt::format(
        "both sides share an ignored input, which may be made from {}; if the repository makes "
        "none, {}",
        source, advice_mark);
  };
  for (const auto& [path, outermost] : products) {
    if (const std::string source = behind_code(path, files); !source.empty()) return note(source);
  }
  if (dates_) return among_stated({}, products, files);
  path_set unread = possible_makers_;
  std::erase_if(unread, [&](const std::string& path) { return files.of_either.contains(path); });
  if (!doubts_any_change_ || products.empty()) return "";
  if (unread.empty()) {
    const auto stated = own_source_of(products, files);
    return stated ? made_note(stated->second, stated->first, false) : "";
  }
  const auto named = generator_among(unread, products, files.own);
  return note(named ? named->first : *unread.begin());
}

std::string shared_reads::completed(const std::string& note) const {
  if (!note.ends_with(advice_mark)) return note;
  return replace_all(note, advice_mark,
                     declared_.advice_for(sources_->repository().root(), undeclared_));
}

std::string shared_reads::among_outside_data(const program_reads& reads, const cell_files& files) {
  ignored_files products;
  for (const std::string& path : reads.others) {
    if (!is_within(path, sources_->repository().root()) && is_outside_data(path, reads) &&
        !declared_.mentions(path))
      products.emplace(path, path);
  }
  if (products.empty()) return "";
  if (dates_) return among_stated(reads, products, files);
  auto found = generator_among(changed_sources_, products, files.own);
  if (!found) found = own_source_of(products, files);
  return found ? made_note(found->second, found->first, false) : "";
}

}  // namespace gpusweep
