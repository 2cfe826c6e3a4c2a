#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "store/connection.hpp"

namespace gpusweep::traces {

// Another tool's SQLite file, whose tables and columns differ between that tool's releases. It
// takes no lock, and writes nothing to the file or beside it. Every failure is an input_error
// without the file's name.
class foreign_database {
 public:
  using columns = std::initializer_list<const char*>;
  using visitor = std::function<void(sql_row&)>;

  explicit foreign_database(const std::filesystem::path& path);

  [[nodiscard]] bool has(const std::string& table) const { return tables_.contains(table); }

  // A missing table has no rows, and a missing column is NULL. An input_error of `visit` gets the
  // table and the row in front.
  void each(const std::string& table, columns wanted, const visitor& visit);

  // Only the rows whose column `id` has this value. A table is always asked for the same columns.
  void each_with_id(const std::string& table, std::int64_t id, columns wanted,
                    const visitor& visit);

 private:
  struct closer {
    void operator()(sqlite3* database) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  using statement = std::unique_ptr<sqlite3_stmt, closer>;

  statement prepare(const std::string& sql);
  std::string select(const std::string& table, columns wanted);
  void step_through(sqlite3_stmt& query, const visitor& visit);
  [[noreturn]] void fail() const;

  std::unique_ptr<sqlite3, closer> database_;
  std::set<std::string> tables_;
  std::map<std::string, statement> by_id_;
};

}  // namespace gpusweep::traces
