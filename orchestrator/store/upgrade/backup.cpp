#include "store/upgrade/backup.hpp"

#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>
#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "store/database.hpp"
#include "store/erasure.hpp"
#include "store/upgrade/old_secrets.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

bool have_same_bytes(const fs::path& a, const fs::path& b) {
  using bytes = std::istreambuf_iterator<char>;
  if (!fs::is_regular_file(a) || fs::file_size(a) != fs::file_size(b)) return false;
  std::ifstream first(a, std::ios::binary);
  std::ifstream second(b, std::ios::binary);
  return std::equal(bytes(first), bytes(), bytes(second), bytes());
}

// Gives the old database's tables the rows of those attached as `changed`, where they differ.
bool take_rows(connection& old) {
  std::map<std::string, std::vector<std::string>> tables;
  old.each(
      "SELECT t.name, c.name FROM main.sqlite_master t, pragma_table_info(t.name, 'main') c "
      "WHERE t.type = 'table' AND t.name GLOB '_*' ORDER BY c.cid",
      {}, [&](sql_row& row) {
        std::vector<std::string>& columns = tables[row.text()];
        columns.push_back('"' + row.text() + '"');
      });
  const int changes = sqlite3_total_changes(old.handle());
  old.write([&] {
    for (const auto& [name, columns] : tables) {
      old.script(fmt::format(
          "DELETE FROM main.{0} WHERE EXISTS "
          "(SELECT {1} FROM main.{0} EXCEPT SELECT {1} FROM changed.{0});"
          "INSERT INTO main.{0} SELECT {1} FROM changed.{0} EXCEPT SELECT {1} FROM main.{0}",
          name, join(columns, ", ")));
    }
  });
  return sqlite3_total_changes(old.handle()) != changes;
}

// A backup that can't be masked is still worth having, but only for its owner.
bool mask_secrets_in(const fs::path& file) {
  try {
    if (connection(file, false).integer("PRAGMA user_version") < first_format_without_secrets)
      change_backup(file, [](connection& /*masked on opening*/) {});
    return true;
  } catch (const environment_error&) {
    std::error_code not_ours;
    fs::permissions(file, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                    not_ours);
    return false;
  }
}

}  // namespace

void change_backup(const fs::path& file, const std::function<void(connection&)>& change) {
  if (!is_our_database(file)) throw environment_error(file.string() + ": it is no database");
  const scratch_directory copies;
  const fs::path spare = fs::absolute(copies.path("copy.db"));
  connection upgraded = open_unchanged(file, spare);
  change(upgraded);
  connection old(file, false);
  if (fs::exists(spare)) {
    old.execute("ATTACH ? AS changed", {spare.string()});
    if (!take_rows(old)) return;
    old.script("DETACH changed");
  }
  erase_deleted_bytes(old);
}

void mask_earlier_backups(const fs::path& database) {
  for (const fs::path& each : backups_of(database)) {
    if (each.extension() == ".bak" && is_our_database(each)) mask_secrets_in(each);
  }
}

backup::backup(connection& db, int version)
    : stem_(fmt::format("{}.format{}", db.path().string(), version)),
      partial_(fmt::format("{}.bak.{}", stem_, getpid())) {
  fs::remove(partial_.name());  // of a killed process with the same id
  std::ofstream(partial_.name()).close();
  std::error_code reported_below;
  fs::permissions(partial_.name(), fs::perms::owner_read | fs::perms::owner_write, reported_below);
  db.execute("VACUUM INTO ?", {fs::absolute(partial_.name()).string()});
  if (mask_secrets_in(partial_.name()))
    fs::permissions(partial_.name(), fs::status(db.path()).permissions());
}

void backup::keep() const {
  fs::path name = stem_ + ".bak";
  for (int number = 2; fs::exists(fs::symlink_status(name)); ++number) {
    // A migration that keeps failing must not fill the disk.
    if (have_same_bytes(name, partial_.name())) return;
    name = fmt::format("{}.{}.bak", stem_, number);
  }
  fs::rename(partial_.name(), name);
}

std::vector<fs::path> backups_of(const fs::path& database) {
  const std::string start = database.filename().string() + ".format";
  std::vector<fs::path> all;
  std::error_code unlisted;
  for (const auto& each : fs::directory_iterator(fs::absolute(database).parent_path(), unlisted)) {
    const std::string name = each.path().filename();
    if (name.starts_with(start) && name.find(".bak", start.size()) != std::string::npos)
      all.push_back(database.parent_path() / name);
  }
  std::ranges::sort(all);
  return all;
}

}  // namespace gpusweep
