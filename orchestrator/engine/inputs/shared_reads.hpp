#pragma once

#include "engine/inputs/blind_spots.hpp"
#include "engine/inputs/change_dates.hpp"
#include "engine/inputs/dependency_list.hpp"
#include "engine/inputs/generators.hpp"
#include "engine/inputs/program_reads.hpp"
#include "engine/inputs/tree_entries.hpp"
#include "experiment/made_from.hpp"

namespace gpusweep {

// Tells whether a side of a comparison has used a file that isn't its own version's. Each call
// gives the note for such a cell, or nothing.
class shared_reads {
 public:
  using path_set = std::set<std::string>;

  // Without `doubts_any_change`, data never counts, and ignored code only beside its likely source.
  shared_reads(const versions& sources, const version& a, const version& b, made_from declared,
               bool doubts_any_change);

  // For a night, which measures only the working tree. It may read that, and only what is older
  // than a change since the earlier night counts.
  shared_reads(const versions& sources, const version& a, const version& b, made_from declared,
               const run_info& night);

  // Whether anything has changed that a cell might use in that way.
  [[nodiscard]] bool may_matter() const {
    return !changed_files_.empty() || !entries_.untracked().empty();
  }

  // The files of its own version that a side has read, relative to the repository.
  [[nodiscard]] path_set own_files(const experiment& side, const program_reads& reads) const;

  // Whether it may use an ignored input, beside a changed file that only today's side may read.
  // Or whether it reads a cache, which today's side may keep under another name.
  [[nodiscard]] bool needs_other_side(const experiment& side, const experiment& today,
                                      const program_reads& reads) const;

  // The changed files that didn't travel, and that it may have sought. `known` keeps their contents
  // for the caller's next question.
  [[nodiscard]] std::vector<kernel_file> files_to_offer(
      const experiment& side, const experiment& today, const program_reads& reads,
      std::map<std::string, kernel_file>& known) const;

  // Those that it shares with the other side, and may have made from a changed file of its own.
  [[nodiscard]] path_set files_to_withhold(const experiment& side,
                                           const program_reads& reads) const;

  // `of_either` has the own_files() of all the cell's sides that were observed.
  // `other` is null unless its other side is among them.
  std::string of_program(const experiment& side, const experiment& today,
                         const program_reads& reads, const program_reads* other,
                         const path_set& of_either);

  // For a cell that reads only its inputs.
  std::string of_inputs(const experiment& today, const cell_version& before,
                        const cell_version& after);

  // A note as it is shown, once all cells have theirs. One line of `made_from` serves them all.
  [[nodiscard]] std::string completed(const std::string& note) const;

 private:
  // Paths are relative to the repository.
  struct cell_files {
    path_set own;        // those that it reads in its own version
    path_set of_either;  // those that it or its other side is known to read

    // Of a program, the sources that travel and that it doesn't compile, with their headers.
    std::optional<path_set> unbuilt;
  };

  static std::string made_note(const std::string& shared, const std::string& source,
                               bool is_declared);
  static path_set take_configuration(const path_set& read, ignored_files& products);

  generators& all_generators();
  void add_with_target(const std::string& path, path_set& into) const;

  // The changed files that travel for neither side.
  [[nodiscard]] path_set left_behind(const experiment& side, const experiment& today) const;

  // Whether an edit names one of those, so that only today's side may seek it.
  [[nodiscard]] bool may_miss_more(const experiment& side, const experiment& today) const;
  [[nodiscard]] std::string code_among(const path_set& paths) const;
  [[nodiscard]] std::string among_missed(const experiment& side, const program_reads& reads) const;

  // Whether a change to the source may be missing from the shared file or server.
  [[nodiscard]] bool may_lack(const program_reads& reads, const std::string& shared,
                              const std::string& source) const;

  // The changed file of the cell's own from which it may have made that one, or nothing.
  [[nodiscard]] std::string source_of_kept(const program_reads& reads, const std::string& path,
                                           const path_set& own) const;

  // Likewise for an ignored file of its copy.
  [[nodiscard]] std::string source_of_ignored(const std::string& path, const path_set& own) const;

  // Those that it reads, and the changed ones that travel. What makes a cache may be read only when
  // that is missing.
  [[nodiscard]] path_set makers_of(const experiment& side, path_set read) const;

  std::string in_copy_elsewhere(const program_reads& reads, const std::string& path,
                                const path_set& own);
  std::string among_others(const program_reads& reads, const path_set& own, path_set& in_tree);
  [[nodiscard]] std::string among_unopened(const program_reads& reads) const;
  [[nodiscard]] std::string among_unseen(const program_reads& reads, const path_set& own) const;
  std::string among_packages(const experiment& side, const experiment& today,
                             const program_reads& reads);
  std::string among_installed(const program_reads& reads, const cell_files& files);
  std::string among_outside_data(const program_reads& reads, const cell_files& files);
  [[nodiscard]] std::string among_kept(const program_reads& reads, const program_reads* other,
                                       const path_set& own) const;
  [[nodiscard]] std::string among_made_if_missing(const experiment& side,
                                                  const program_reads& reads,
                                                  const path_set& own) const;
  std::string among_stated(const program_reads& reads, const ignored_files& products,
                           const cell_files& files);
  bool may_set_options(const std::string& path);
  std::string among_configured(const path_set& holders);
  std::string among_ignored(ignored_files products, const cell_files& files);
  std::string behind_code(const std::string& path, const cell_files& files);

  // One of the `changed` files that leads to one of the products by their names, and that product.
  std::optional<std::pair<std::string, std::string>> generator_among(const path_set& changed,
                                                                     const ignored_files& products,
                                                                     path_set own);

  // Likewise, a changed file that the cell itself reads.
  std::optional<std::pair<std::string, std::string>> own_source_of(const ignored_files& products,
                                                                   const cell_files& files);

  void add_plugin_sources(const experiment& today, path_set& own) const;

  // The changed file that is declared to lie behind it, or an empty text. None without declaration.
  [[nodiscard]] std::optional<std::string> declared_change(const program_reads& reads,
                                                           const std::string& name) const;

  const versions* sources_;
  blind_spots described_;
  made_from declared_;
  const version* b_;
  bool doubts_any_change_;
  path_set changed_files_;
  path_set changed_sources_;  // less documentation
  path_set possible_makers_;  // less all else that can make no input
  path_set undeclared_;       // the ignored inputs of the cells that have a note on them
  tree_entries entries_;
  std::map<std::string, dependency_list> dependencies_;  // those that have changed
  std::optional<change_dates> dates_;                    // for a night
  std::optional<generators> generators_;
  std::map<std::pair<ignored_files, path_set>, std::map<std::string, std::string>> named_;
  decltype(named_) stated_;
  std::map<const experiment*, std::string> installed_;
  std::map<std::string, bool> read_by_scripts_;
};

}  // namespace gpusweep
