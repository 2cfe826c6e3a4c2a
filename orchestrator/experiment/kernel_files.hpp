#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "experiment/source_tree.hpp"
#include "experiment/yaml/yaml_node.hpp"
#include "model/subject_spec.hpp"

namespace gpusweep {

// The files that one experiment's kernels need, each read once. Paths are relative to the
// experiment's file.
class kernel_files {
 public:
  static constexpr std::uintmax_t most_source_bytes = std::uintmax_t{64} << 20U;  // of them all
  static constexpr std::uintmax_t most_data_bytes = std::uintmax_t{1} << 30U;     // of each

  // For a run that is resumed, `stored` has the files that it began with.
  kernel_files(const std::string& experiment_path, const std::vector<kernel_file>* stored,
               source_origin origin);

  [[nodiscard]] const source_origin& origin() const { return origin_; }
  [[nodiscard]] const source_tree& tree() const { return tree_; }
  [[nodiscard]] bool is_resumed() const { return stored_ != nullptr; }

  // These fail at the node.
  [[nodiscard]] std::string path_in(const yaml::node& given, std::string_view what) const;
  std::string add_data(const yaml::node& given, std::set<std::string>& paths);

  // The path of a resumed run's first file with that name.
  [[nodiscard]] std::optional<std::string> stored_called(const std::string& name) const;

  [[nodiscard]] bool has_file(const std::string& path) const;
  [[nodiscard]] std::set<std::string> names_in(const std::string& folder) const;

  // Throws an input_error without a position.
  const kernel_file& read(const std::string& path, bool is_source);

  void add(kernel_file file) { files_[file.path] = std::move(file); }

  [[nodiscard]] const kernel_file& at(const std::string& path) const { return files_.at(path); }

 private:
  [[nodiscard]] const kernel_file* stored(const std::string& path) const;

  source_origin origin_;
  source_tree tree_;
  const std::vector<kernel_file>* stored_;
  std::map<std::string, kernel_file> files_;
  std::uintmax_t source_bytes_ = 0;
};

}  // namespace gpusweep
