#pragma once

#include <filesystem>
#include <string>
#include <vector>

// What a file of the working tree is, as far as its name and its start tell.

namespace gpusweep {

bool is_compiled_source(const std::filesystem::path& file);  // or a header
bool is_code(const std::filesystem::path& file);  // also a script, but no settings or data
bool is_build_script(const std::filesystem::path& file);
bool is_documentation(const std::filesystem::path& file);
bool is_prose_or_settings(const std::filesystem::path& file);

// A build script, or a file that a build system takes its options, its tools or a source from.
bool steers_build(const std::filesystem::path& file);

// A manual or its picture, or a setting of git, of CI or of a linter. The path is relative to the
// repository.
bool makes_nothing(const std::filesystem::path& file);

// A program, an object or a library.
bool is_compiled(const std::filesystem::path& file);

// Whether it is a package's, or data in a tool's cache. The path is relative to the root.
bool is_kept_by_tool(const std::filesystem::path& root, const std::filesystem::path& file);

// Whether it lies in a folder of the operating system.
bool is_systems(const std::string& path);

// Whether it lies in a virtual environment of Python or conda.
bool is_in_environment(const std::filesystem::path& file);

// What follows the directory of Python's installed packages. Empty if it isn't in one.
std::string installed_as(const std::string& path);

// Up to the first dot.
std::string bare_name(const std::filesystem::path& file);

// The words that may be paths.
std::vector<std::string> path_words(std::string_view text);

// As much of a file as names are sought in. Empty if it can't be read.
std::string start_of_file(const std::filesystem::path& file,
                          std::size_t most_bytes = std::size_t{1} << 20U);

}  // namespace gpusweep
