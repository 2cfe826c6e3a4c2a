#pragma once

#include <filesystem>

#include "store/connection.hpp"

// Opens gpusweep's own files. A foreign file, or one from a newer release, is refused with an
// environment_error and left untouched. An older one is backed up and migrated.

namespace gpusweep {

// "GSWP", in the file's header.
inline constexpr int application_id = 0x47535750;

// The number of migrations in db/migrations.
int format_version();

// Creates the file if there is none.
connection open_for_writing(const std::filesystem::path& path);

connection open_existing(const std::filesystem::path& path);

bool is_sqlite_file(const std::filesystem::path& path);

}  // namespace gpusweep
