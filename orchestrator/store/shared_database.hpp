#pragma once

#include <filesystem>
#include <mutex>
#include <optional>

#include "store/database.hpp"
#include "store/reading/run_reader.hpp"
#include "store/run_writer.hpp"

namespace gpusweep {

// One connection that threads take in turn, opened when it is first needed. They can't each open
// their own: checking the file's header closes a descriptor, which drops the process's locks on it.
class shared_database {
 public:
  explicit shared_database(std::filesystem::path path) : path_(std::move(path)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  template <class Use>
  auto with(Use use) {
    const std::scoped_lock turn(mutex_);
    if (!db_) mark_abandoned_runs(db_.emplace(open_for_writing(path_)));
    return use(*db_);
  }

  run_record load(std::int64_t id, run_detail detail = run_detail::rounds) {
    return with([&](connection& db) { return load_run(db, id, detail); });
  }

 private:
  std::filesystem::path path_;
  std::mutex mutex_;
  std::optional<connection> db_;
};

}  // namespace gpusweep
