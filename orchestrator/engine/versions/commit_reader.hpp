#pragma once

#include "base/git/git_checkout.hpp"
#include "engine/run/cell_choice.hpp"
#include "engine/versions/code_version.hpp"

namespace gpusweep {

// Finds today's cells among the files of one commit. A cell is taken from the commit's own version
// of its experiment where that can run it, and else from today's file with the commit's sources.
class commit_reader {
 public:
  // Without a checkout it reads the working tree.
  commit_reader(source_origin origin, git_checkout* checkout, const plugin_catalog& plugins,
                cell_choice chosen);

  // Today's experiments, each with its file relative to the repository.
  using todays_experiments = std::vector<std::pair<const experiment*, std::string>>;
  void add(const todays_experiments& all, version& into);

  // After add(): the experiments at these places of the repository that nothing of today's
  // continues. `names` are today's.
  void add_lost(const std::set<std::string>& places, const std::set<std::string>& names,
                version& into);

 private:
  struct reading {
    std::vector<experiment> experiments;
    std::string obstacle;
  };

  const reading& own_file(const std::string& file);
  const reading& todays_file(const experiment& today, const std::string& file);
  reading attempt(const std::function<std::vector<experiment>()>& read) const;
  const std::vector<const experiment*>& of_deleted_files();
  const experiment* namesake(const experiment& today, const std::string& file);
  std::vector<const experiment*> candidates(const experiment& today, const std::string& file,
                                            const todays_experiments& all);
  std::optional<experiment> giver(const experiment& today, const todays_experiments& all);
  std::shared_ptr<const experiment> adopt(const experiment& found, const experiment& today,
                                          const std::string& file, version& into) const;
  void add_cells(const experiment& today, const std::string& file,
                 const std::shared_ptr<const experiment>& own, bool lists_dropped, version& into);
  cell_version borrow(const experiment& today, const std::string& file, version& into);

  source_origin origin_;
  git_checkout* checkout_;
  std::filesystem::path root_;
  const plugin_catalog* plugins_;
  cell_choice choice_;
  std::set<std::string> continued_;  // its own names for the experiments that today's come from
  std::map<std::string, reading> own_files_;
  std::optional<std::vector<const experiment*>> of_deleted_files_;
  std::map<std::string, reading> todays_files_;
};

// Adds the experiment's file and all that it names, relative to `root`: by the name that is
// written, and by where any links lead.
void add_paths_read_by(const experiment& of, const std::filesystem::path& file,
                       const std::filesystem::path& root, std::set<std::string>& paths);

}  // namespace gpusweep
