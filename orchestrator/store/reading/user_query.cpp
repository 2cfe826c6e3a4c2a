#include "store/reading/user_query.hpp"

#include <fmt/format.h>
#include <sqlite3.h>
#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpusweep {
namespace {

using statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

bool only_reports(const char* pragma, const char* argument) {
  const std::string name = lower(pragma);
  const auto among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  return among({"table_info", "table_xinfo", "table_list", "integrity_check", "quick_check"}) ||
         (argument == nullptr &&
          among({"user_version", "application_id", "page_count", "page_size", "journal_mode"}));
}

int authorise(void* /*context*/, int action, const char* first, const char* second,
              const char* /*database*/, const char* /*view*/) {
  if (action == SQLITE_PRAGMA) return only_reports(first, second) ? SQLITE_OK : SQLITE_DENY;
  // Writes to the database itself are stopped by `query_only`.
  const bool escapes =
      action == SQLITE_ATTACH || action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
  return escapes ? SQLITE_DENY : SQLITE_OK;
}

[[noreturn]] void refuse_write() {
  throw input_error("`sql` is read-only, and this statement would change something");
}

[[noreturn]] void fail(connection& db, int code) {
  const std::string message = sqlite3_errmsg(db.handle());
  if (code == SQLITE_AUTH || code == SQLITE_READONLY || message.starts_with("cannot modify"))
    refuse_write();
  if (code != SQLITE_ERROR) db.fail(code, message);
  std::string hint;
  if (const std::string_view lead = "no such table: "; message.starts_with(lead)) {
    std::vector<std::string> views;
    db.each("SELECT name FROM sqlite_master WHERE type = 'view'", {},
            [&](sql_row& row) { views.push_back(row.text()); });
    hint = suggest(message.substr(lead.size()), views);
  }
  throw input_error(fmt::format("in the query: {}{}", message, hint));
}

statement prepare(connection& db, const char*& sql) {
  sqlite3_stmt* prepared = nullptr;
  if (const int code = sqlite3_prepare_v2(db.handle(), sql, -1, &prepared, &sql);
      code != SQLITE_OK) {
    fail(db, code);
  }
  return {prepared, sqlite3_finalize};
}

field column_of(sqlite3_stmt* row, int column) {
  switch (sqlite3_column_type(row, column)) {
    case SQLITE_NULL:
      return {};
    case SQLITE_INTEGER:
      return std::int64_t{sqlite3_column_int64(row, column)};
    case SQLITE_FLOAT:
      return sqlite3_column_double(row, column);
    default:
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(row, column));
      const auto size = static_cast<std::size_t>(sqlite3_column_bytes(row, column));
      return size == 0 ? std::string() : std::string(bytes, size);
  }
}

}  // namespace

table run_user_query(connection& db, const std::string& sql) {
  db.script("PRAGMA query_only = 1");
  sqlite3_set_authorizer(db.handle(), authorise, nullptr);
  const char* rest = sql.c_str();
  const statement query = prepare(db, rest);
  if (!query) throw input_error("the query is empty");
  if (prepare(db, rest)) throw input_error("`sql` takes one statement at a time");

  table rows;
  const int columns = sqlite3_column_count(query.get());
  if (columns == 0) refuse_write();
  for (int i = 0; i < columns; ++i) rows.columns.emplace_back(sqlite3_column_name(query.get(), i));
  for (int code = sqlite3_step(query.get()); code != SQLITE_DONE;
       code = sqlite3_step(query.get())) {
    if (code != SQLITE_ROW) fail(db, code);
    auto& row = rows.rows.emplace_back();
    for (int i = 0; i < columns; ++i) row.push_back(column_of(query.get(), i));
  }
  return rows;
}

}  // namespace gpusweep
