#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace gpusweep {

// The section `made_from` of gpusweep.yaml. It says which files of the repository lie behind
// something that both sides of a comparison share, such as a server or an ignored input.
class made_from {
 public:
  // Of the project in that directory, which is empty if there is none. Throws input_error.
  explicit made_from(const std::filesystem::path& directory);

  // The name is a server's, or an absolute path.
  [[nodiscard]] bool mentions(const std::string& name) const;

  // Whether the file at that absolute path, which may be gone, is among its sources.
  [[nodiscard]] bool has_source(const std::string& name, const std::filesystem::path& file) const;

  // What to write in gpusweep.yaml to say that nothing lies behind those paths of the repository.
  // It is the whole section as one line, with the entries that it has now.
  [[nodiscard]] std::string advice_for(const std::filesystem::path& root,
                                       const std::set<std::string>& paths) const;

 private:
  struct entry {
    std::string pattern;
    std::set<std::string> sources;  // patterns of absolute paths
    std::string text;               // in YAML
  };

  [[nodiscard]] bool is_about(const entry& one, const std::string& name) const;

  std::filesystem::path directory_;
  std::vector<entry> entries_;
  bool has_section_ = false;
};

}  // namespace gpusweep
