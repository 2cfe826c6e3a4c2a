#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "experiment/yaml_node.hpp"
#include "model/own_kernels.hpp"

namespace gpusweep {

struct inclusion {
  std::string name;
  bool is_quoted;
};

// Also those that an #if or a block comment disables, which costs only the copying of a file.
std::vector<inclusion> inclusions_in(const std::string& text);

// The files that one experiment's kernels name, each read once.
class kernel_files {
 public:
  static constexpr std::uintmax_t most_source_bytes = std::uintmax_t{16} << 20U;  // of them all
  static constexpr std::uintmax_t most_data_bytes = std::uintmax_t{1} << 30U;     // of each

  // For a run that is resumed, `stored` has the files that it began with.
  kernel_files(const std::string& experiment_path, const std::vector<kernel_file>* stored);

  // The path that the node gives, relative to the experiment's file.
  [[nodiscard]] std::string path_in(const yaml::node& given, std::string_view what) const;

  // These fail at the node. A source comes with all that it includes, as far as that is beside it
  // or in `include_dirs`; the rest is the compiler's to find.
  std::string add_data(const yaml::node& given, std::set<std::string>& paths);
  std::string add_source(const yaml::node& given, const std::vector<std::string>& include_dirs,
                         std::set<std::string>& paths);

  [[nodiscard]] const kernel_file& at(const std::string& path) const { return files_.at(path); }

 private:
  [[nodiscard]] const kernel_file* stored(const std::string& path) const;
  [[nodiscard]] bool has_source(const std::string& path) const;
  const kernel_file& read(const std::string& path, bool is_source);
  void add_with_includes(const std::string& path, const std::vector<std::string>& include_dirs,
                         std::set<std::string>& paths);

  std::filesystem::path directory_;
  const std::vector<kernel_file>* stored_;
  std::map<std::string, kernel_file> files_;
  std::uintmax_t source_bytes_ = 0;
};

}  // namespace gpusweep
