#include "store/database.hpp"

#include <fmt/format.h>
#include <linux/magic.h>
#include <sqlite3.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <optional>
#include <random>
#include <thread>

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/transformed.hpp"
#include "store/findings/review.hpp"
#include "store/upgrade/backup.hpp"
#include "store/upgrade/old_secrets.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view sqlite_magic{"SQLite format 3\0", 16};

std::string header_of(const fs::path& path) {
  std::string header(100, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(header.data(), static_cast<std::streamsize>(header.size()));
  header.resize(static_cast<std::size_t>(file.gcount()));
  return header;
}

std::int64_t header_field(const std::string& header, std::size_t offset) {
  std::int64_t value = 0;
  for (const unsigned char byte : header.substr(offset, 4)) value = value * 256 + byte;
  return value;
}

void require_ours(const fs::path& path, std::int64_t id, std::int64_t version, int newest) {
  if (id != application_id) {
    throw environment_error(fmt::format(
        "{}: this is not a gpusweep database, and was left untouched; name another with --db",
        path.string()));
  }
  if (version > newest) {
    throw environment_error(fmt::format(
        "{}: a newer gpusweep wrote this database (format {}; this one reads up to {}). "
        "It was left untouched; upgrade gpusweep",
        path.string(), version, newest));
  }
}

// From the bytes, because SQLite may change a file, or add others beside it, just by opening it.
void check_header(const fs::path& path, int newest) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return;
  if (fs::is_directory(path, ignored))
    throw environment_error(path.string() + ": this is a directory");
  const std::string header = header_of(path);
  if (header.empty()) return;
  const bool is_sqlite = header.size() == 100 && header.starts_with(sqlite_magic);
  require_ours(path, is_sqlite ? header_field(header, 68) : 0,
               is_sqlite ? header_field(header, 60) : 0, newest);
}

// The write-ahead log needs memory that all users of the file share, so one host.
bool is_on_network(const fs::path& path) {
  constexpr std::array<std::uint32_t, 8> kinds{NFS_SUPER_MAGIC,         0xFF534D42 /* CIFS */,
                                               0xFE534D42 /* SMB2 */,   0x0BD00BD0 /* Lustre */,
                                               0x47504653 /* GPFS */,   0x00C36400 /* Ceph */,
                                               0x19830326 /* BeeGFS */, 0x65735546 /* FUSE */};
  struct statfs system{};
  return statfs(path.c_str(), &system) == 0 &&
         std::ranges::find(kinds, static_cast<std::uint32_t>(system.f_type)) != kinds.end();
}

int stored_version(connection& db, int newest) {
  const std::int64_t version = db.integer("PRAGMA user_version").value_or(0);
  if (version != 0 || db.integer("SELECT count(*) FROM sqlite_master") != 0)
    require_ours(db.path(), db.integer("PRAGMA application_id").value_or(0), version, newest);
  return static_cast<int>(version);
}

// The log and the backups go beside the file.
bool can_write(const fs::path& path) {
  return access(path.c_str(), W_OK) == 0 &&
         access(fs::canonical(path).parent_path().c_str(), W_OK) == 0;
}

// Gives whether it concealed a secret, whose bytes are then still in the file's free space.
bool apply_migrations(connection& db, const std::vector<embedded_file>& migrations) {
  const auto newest = static_cast<int>(migrations.size());
  bool had_secrets = false;
  db.write([&] {
    const int version = stored_version(db, newest);
    for (int done = version; done < newest; ++done)
      db.script(std::string(migrations.at(static_cast<std::size_t>(done)).text));
    had_secrets = version > 0 && version < first_format_without_secrets && conceal_old_secrets(db);
    if (newest >= first_format_with_findings) review_findings(db);
    db.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id,
                          newest));
  });
  return had_secrets;
}

void migrate(connection& db, const std::vector<embedded_file>& migrations) {
  const auto newest = static_cast<int>(migrations.size());
  int version = 0;
  db.read([&] { version = stored_version(db, newest); });
  if (version == newest) return;
  std::optional<backup> before;
  if (version > 0) before.emplace(db, version);
  bool had_secrets = false;
  db.write([&] {
    // Read again under the lock: another process may have come first.
    if (before && stored_version(db, newest) == version) {
      mask_earlier_backups(db.path());
      before->keep();
    }
    had_secrets = apply_migrations(db, migrations);
  });
  if (had_secrets) db.script("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
}

// Empty if SQLite would have to write in order to read. It would need an index for the log, or have
// a killed writer's changes to undo. A reader that can't write the file must not make that index
// even where it could, since it can't remove it again, and it would lock the file's owner out.
std::optional<connection> open_in_place(const fs::path& path) {
  if (can_write(path)) return connection(path, false);
  const std::string header = header_of(path);
  const std::string real = fs::canonical(path);
  const bool has_log = fs::exists(real + "-wal");
  const bool uses_log = has_log || (header.size() == 100 && header[19] == 2);
  if (uses_log && !(has_log && fs::exists(real + "-shm"))) return std::nullopt;
  connection db(path, false);
  const int code = sqlite3_exec(db.handle(), "PRAGMA user_version", nullptr, nullptr, nullptr);
  if (code == SQLITE_READONLY || code == SQLITE_CANTOPEN) return std::nullopt;
  return db;
}

// Copies the file's bytes, with those of its log or journal. False if a writer came in between.
bool copy_at_rest(const fs::path& path, const fs::path& spare) {
  constexpr std::array suffixes{"", "-wal", "-journal"};
  const std::string real = fs::canonical(path);
  const auto state = [&] {
    return transformed(suffixes, [&](const char* suffix) {
      std::error_code absent;
      return std::pair(fs::last_write_time(real + suffix, absent),
                       fs::file_size(real + suffix, absent));
    });
  };
  const auto before = state();
  for (const char* suffix : suffixes) {
    const std::string copy = spare.string() + suffix;
    std::error_code error;
    if (fs::copy_file(real + suffix, copy, error)) {
      fs::permissions(copy, fs::perms::owner_read | fs::perms::owner_write);
    } else if (fs::exists(real + suffix) && state() == before) {
      throw environment_error(fmt::format("{}{}: it can't be copied to {} for reading: {}",
                                          path.string(), suffix, spare.parent_path().string(),
                                          error.message()));
    }
  }
  return state() == before;
}

// Only after the first migration, which must reach the file's own header. False if the file must
// leave the log, but another process has it open.
bool choose_journal(connection& db) {
  if (is_on_network(db.path())) {
    const int code =
        sqlite3_exec(db.handle(), "PRAGMA journal_mode = DELETE", nullptr, nullptr, nullptr);
    if (code != SQLITE_OK && code != SQLITE_BUSY) db.fail(code, sqlite3_errmsg(db.handle()));
    return code == SQLITE_OK;
  }
  // With the log, a commit survives a killed process without waiting for the disk. The switch can
  // fail while another process opens the same new file; either mode is correct.
  if (sqlite3_exec(db.handle(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr) ==
      SQLITE_OK) {
    db.script("PRAGMA synchronous = NORMAL");
  }
  return true;
}

void require_existing(const fs::path& path) {
  if (std::error_code ignored; !fs::exists(path, ignored)) {
    throw environment_error(path.string() +
                            ": there is no such database; `gpusweep run` creates one, and --db "
                            "names another");
  }
  check_header(path, format_version());
}

// `make_spare` gives the copy's name, and is called only if one is needed.
connection open_or_copy(const fs::path& path, const std::function<fs::path()>& make_spare,
                        const std::vector<embedded_file>& migrations) {
  const auto newest = static_cast<int>(migrations.size());
  for (int tries = 0; tries < 10; ++tries) {
    std::optional<connection> source = open_in_place(path);
    if (source && stored_version(*source, newest) == newest) return std::move(*source);
    const fs::path spare = fs::absolute(make_spare());
    if (source) {
      source->execute("VACUUM INTO ?", {spare.string()});
    } else if (!copy_at_rest(path, spare)) {
      for (const char* suffix : {"", "-wal", "-journal"}) fs::remove(spare.string() + suffix);
      continue;
    }
    connection copy(spare, false);
    copy.script("PRAGMA journal_mode = DELETE");
    apply_migrations(copy, migrations);
    return copy;
  }
  throw environment_error(path.string() + ": it kept changing while it was read; try again");
}

}  // namespace

int format_version() {
  return static_cast<int>(embedded::migrations().size());
}

connection open_for_writing(const fs::path& path, const std::vector<embedded_file>& migrations) {
  check_header(path, static_cast<int>(migrations.size()));
  make_folder_for(path);
  // SQLite doesn't wait for the lock that leaving the log takes, and every open connection stands
  // in its way. So each writer closes the file, and tries again at a time of its own.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  std::random_device random;
  while (std::chrono::steady_clock::now() < deadline) {
    {
      connection db(path, true);
      if (sqlite3_db_readonly(db.handle(), "main") == 1)
        db.fail(SQLITE_READONLY, "it is read-only");
      migrate(db, migrations);
      if (choose_journal(db)) return db;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10 + random() % 200));
  }
  throw environment_error(path.string() +
                          ": another program keeps it open with the write-ahead log, which isn't "
                          "safe on a network file system; close that program and try again");
}

connection open_existing(const fs::path& path) {
  require_existing(path);
  if (can_write(path)) {
    connection db(path, false);
    migrate(db, embedded::migrations());
    return db;
  }
  // A copy stays readable once it is deleted, so not even a killed process leaves it behind.
  std::optional<scratch_directory> copies;
  connection db =
      open_or_copy(path, [&] { return copies.emplace().path("copy.db"); }, embedded::migrations());
  db.script("PRAGMA query_only = ON");
  return db;
}

connection open_to_change(const fs::path& path) {
  require_existing(path);
  if (!can_write(path)) {
    throw environment_error(path.string() +
                            ": it is read-only; the file and its directory must be writable");
  }
  return open_existing(path);
}

connection open_unchanged(const fs::path& path, const fs::path& spare,
                          const std::vector<embedded_file>& migrations) {
  check_header(path, static_cast<int>(migrations.size()));
  return open_or_copy(path, [&] { return spare; }, migrations);
}

void remove_if_unused(connection db) {
  // Leaving the log succeeds only if no other process has the file open.
  if (sqlite3_exec(db.handle(),
                   "PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE",
                   nullptr, nullptr, nullptr) != SQLITE_OK)
    return;
  if (std::error_code ignored; db.integer("SELECT count(*) FROM _run") == 0)
    fs::remove(db.path(), ignored);
}

}  // namespace gpusweep
