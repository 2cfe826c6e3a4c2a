#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Data that may have gigabytes, on all cores.
namespace gpusweep {

// It tells contents apart that differ by accident, as two versions of a file do. For up to a few
// megabytes it is uuid_of().
std::string digest_of_data(std::string_view bytes);

// As a gzip file holds them.
std::string packed(std::string_view bytes);

// A file that isn't packed is read as it is. Throws input_error.
std::string read_packed(const std::filesystem::path& file, std::size_t bytes);

}  // namespace gpusweep
