#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace gpusweep::test {

inline std::vector<fs::path> manual_pages() {
  std::vector<fs::path> pages{source_directory() / "README.md",
                              source_directory() / "CONTRIBUTING.md"};
  for (const auto& each : fs::recursive_directory_iterator(source_directory() / "docs")) {
    if (each.path().extension() == ".md") pages.push_back(each.path());
  }
  return pages;
}

// The fenced blocks in one language.
inline std::vector<std::string> examples_in_manual(const std::string& language) {
  const std::string fence = "```" + language + "\n";
  std::vector<std::string> blocks;
  for (const fs::path& page : manual_pages()) {
    const std::string text = read(page);
    for (auto at = text.find(fence); at != std::string::npos; at = text.find(fence, at)) {
      at += fence.size();
      blocks.push_back(text.substr(at, text.find("```", at) - at));
    }
  }
  return blocks;
}

}  // namespace gpusweep::test
