#include "store/connection.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include "base/error.hpp"

namespace gpusweep {
namespace {

// Long enough to wait out another process's large import.
constexpr int busy_timeout_ms = 10 * 60 * 1000;

struct binder {
  SQLite::Statement* statement;
  int index;

  void operator()(std::monostate /*null*/) const { statement->bind(index); }
  void operator()(std::int64_t number) const { statement->bind(index, number); }
  void operator()(double number) const { statement->bind(index, number); }
  void operator()(std::string_view text) const { statement->bind(index, std::string(text)); }
  void operator()(sql_value::blob data) const {
    statement->bind(index, data.bytes.empty() ? "" : data.bytes.data(),
                    static_cast<int>(data.bytes.size()));
  }
};

}  // namespace

std::string sql_row::text() {
  return statement_->getColumn(next_++).getString();
}

std::int64_t sql_row::integer() {
  return statement_->getColumn(next_++).getInt64();
}

double sql_row::real() {
  return statement_->getColumn(next_++).getDouble();
}

std::optional<std::int64_t> sql_row::maybe_integer() {
  const SQLite::Column column = statement_->getColumn(next_++);
  return column.isNull() ? std::nullopt : std::optional(column.getInt64());
}

std::optional<double> sql_row::maybe_real() {
  const SQLite::Column column = statement_->getColumn(next_++);
  return column.isNull() ? std::nullopt : std::optional(column.getDouble());
}

connection::connection(const std::filesystem::path& path, bool create) : path_(path) {
  // Even readers ask for write access: without it they can't remove the log files on closing.
  // SQLite falls back to reading where the file is write-protected.
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
  // An absolute path can't be taken for ":memory:" or a URI.
  const std::string name = std::filesystem::absolute(path).string();
  try {
    database_ = std::make_unique<SQLite::Database>(name, flags, busy_timeout_ms);
  } catch (const SQLite::Exception& error) {
    fail(error.getErrorCode(), error.what());
  }
}

connection::~connection() = default;
connection::connection(connection&& other) noexcept = default;

sqlite3* connection::handle() const {
  return database_->getHandle();
}

void connection::fail(int sqlite_code, const std::string& message) const {
  const int last_error = errno;
  std::string advice;
  int cause = sqlite_code == SQLITE_FULL ? ENOSPC : 0;
  if (sqlite_code == SQLITE_IOERR && database_) {
    // SQLite doesn't keep the cause of a commit that failed.
    cause = sqlite3_system_errno(handle()) != 0 ? sqlite3_system_errno(handle()) : last_error;
    advice = " (" + std::generic_category().message(cause) + ")";
  }
  if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
    advice += "; free some space. What was stored before is intact";
  if (sqlite_code == SQLITE_READONLY || sqlite_code == SQLITE_CANTOPEN)
    advice = "; the file and its directory must exist and be writable";
  throw environment_error(fmt::format("{}: {}{}", path_.string(), message, advice));
}

void connection::script(const std::string& statements) {
  try {
    database_->exec(statements);
  } catch (const SQLite::Exception& error) {
    fail(error.getErrorCode(), error.what());
  }
}

void connection::each(const char* sql, sql_values arguments,
                      const std::function<void(sql_row&)>& visit) {
  try {
    // Out of the cache while it runs, so that `visit` may run the same SQL.
    std::unique_ptr<SQLite::Statement> statement = std::move(statements_[sql]);
    if (!statement) statement = std::make_unique<SQLite::Statement>(*database_, sql);
    int index = 0;
    for (const sql_value& each : arguments)
      std::visit(binder{statement.get(), ++index}, each.get());
    while (statement->executeStep()) {
      sql_row row(*statement);
      visit(row);
    }
    statement->reset();
    statements_[sql] = std::move(statement);
  } catch (const SQLite::Exception& error) {
    fail(error.getErrorCode(), error.what());
  }
}

int connection::execute(const char* sql, sql_values arguments) {
  each(sql, arguments, [](sql_row& /*ignored*/) {});
  return sqlite3_changes(handle());
}

std::int64_t connection::insert(const char* sql, sql_values arguments) {
  execute(sql, arguments);
  return database_->getLastInsertRowid();
}

std::optional<std::int64_t> connection::integer(const char* sql, sql_values arguments) {
  std::optional<std::int64_t> found;
  each(sql, arguments, [&](sql_row& row) { found = row.maybe_integer(); });
  return found;
}

std::vector<std::string> connection::distinct(const char* sql, const std::string& second) {
  std::vector<std::string> values;
  for (std::string last;;) {
    each(sql, {last, second}, [&](sql_row& row) { last = row.text(); });
    if (last.empty()) return values;
    values.push_back(last);
  }
}

void connection::write(const std::function<void()>& body) {
  transaction("BEGIN IMMEDIATE", body);
}

void connection::read(const std::function<void()>& body) {
  transaction("BEGIN", body);
}

void connection::transaction(const char* begin, const std::function<void()>& body) {
  if (sqlite3_get_autocommit(handle()) == 0) {
    body();
    return;
  }
  execute(begin);
  try {
    body();
    execute("COMMIT");
  } catch (...) {
    // After some errors SQLite has rolled back already, so this one's failure is of no interest.
    sqlite3_exec(handle(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace gpusweep
