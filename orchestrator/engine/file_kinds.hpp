#pragma once

#include <filesystem>
#include <string>

// What a file of the working tree is, as far as its name and its start tell.

namespace gpusweep {

bool is_compiled_source(const std::filesystem::path& file);  // or a header
bool is_build_script(const std::filesystem::path& file);
bool is_prose_or_settings(const std::filesystem::path& file);

// A template, or a script whose name says that it makes something.
bool may_generate(const std::filesystem::path& file);

// A program, an object or a library, as opposed to data.
bool is_built(const std::filesystem::path& file);

// Whether it lies in a virtual environment of Python or conda.
bool is_in_environment(const std::filesystem::path& file);

// Up to the first dot.
std::string bare_name(const std::filesystem::path& file);

// As much of a file as names are sought in. Empty if it can't be read.
std::string start_of_file(const std::filesystem::path& file,
                          std::size_t most_bytes = std::size_t{1} << 20U);

}  // namespace gpusweep
