#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "base/system/interrupt.hpp"
#include "store/connection.hpp"

namespace gpusweep {

// A copy of a database from before a migration, in its old format but without the secrets that the
// migration masks. It is dropped unless it is kept.
class backup {
 public:
  // Outside any transaction.
  backup(connection& db, int version);

  // Names it FILE.formatN.bak, or FILE.formatN.2.bak and so on where another backup has that name.
  // The caller holds the database's write lock, so that no two processes choose one name.
  void keep() const;

 private:
  std::string stem_;
  partial_file partial_;
};

std::vector<std::filesystem::path> backups_of(const std::filesystem::path& database);

// Masks the secrets in the backups that earlier releases made. The caller holds the write lock.
void mask_earlier_backups(const std::filesystem::path& database);

// Makes a change that is written for today's format in a backup, which keeps its own format and no
// byte of what was replaced. Throws environment_error if the file is no database that may be
// changed.
void change_backup(const std::filesystem::path& file,
                   const std::function<void(connection&)>& change);

}  // namespace gpusweep
