#include "exchange/traces/foreign_database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpusweep::traces {
namespace {

// SQLite would only call such a file malformed, and would read zeros for the end of its last page.
void refuse_if_cut_short(const std::filesystem::path& path) {
  constexpr std::size_t header_bytes = 100;
  std::string header(header_bytes, '\0');
  std::ifstream in(path, std::ios::binary);
  in.read(header.data(), header_bytes);
  const auto number_at = [&](std::size_t offset, std::size_t bytes) {
    std::uint64_t number = 0;
    for (const unsigned char byte : header.substr(offset, bytes)) number = number * 256 + byte;
    return number;
  };
  const std::uint64_t page_bytes = number_at(16, 2) == 1 ? 65536 : number_at(16, 2);
  const std::uint64_t whole = std::max<std::uint64_t>(page_bytes * number_at(28, 4), header_bytes);
  std::error_code unknown;
  if (const std::uintmax_t size = std::filesystem::file_size(path, unknown); size < whole)
    throw input_error(
        fmt::format("the database is cut short: it has {} of its {} bytes", size, whole));
}

}  // namespace

void foreign_database::closer::operator()(sqlite3* database) const {
  sqlite3_close_v2(database);
}

void foreign_database::closer::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

foreign_database::foreign_database(const std::filesystem::path& path) {
  refuse_if_cut_short(path);
  std::string uri = "file:";
  for (const unsigned char each : std::filesystem::absolute(path).string())
    uri += fmt::format("%{:02X}", each);
  sqlite3* opened = nullptr;
  const int code =
      sqlite3_open_v2((uri + "?immutable=1").c_str(), &opened,
                      SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  if (code != SQLITE_OK) fail();
  // A view or a virtual table could run for ever.
  step_through(*prepare("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"),
               [&](sql_row& row) { tables_.insert(row.text()); });
}

void foreign_database::fail() const {
  throw input_error(fmt::format("the database can't be read: {}", sqlite3_errmsg(database_.get())));
}

foreign_database::statement foreign_database::prepare(const std::string& sql) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) fail();
  return statement(prepared);
}

std::string foreign_database::select(const std::string& table, columns wanted) {
  std::set<std::string> present;
  step_through(*prepare(fmt::format("SELECT name FROM pragma_table_info('{}')", table)),
               [&](sql_row& row) { present.insert(lower(row.text())); });
  std::vector<std::string> terms;
  for (const char* each : wanted)
    terms.push_back(present.contains(lower(each)) ? fmt::format("[{}]", each) : "NULL");
  return fmt::format("SELECT {} FROM {}", join(terms, ", "), table);
}

void foreign_database::step_through(sqlite3_stmt& query, const visitor& visit) {
  for (int code = sqlite3_step(&query); code != SQLITE_DONE; code = sqlite3_step(&query)) {
    if (code != SQLITE_ROW) fail();
    sql_row row(query);
    visit(row);
  }
}

void foreign_database::each(const std::string& table, columns wanted, const visitor& visit) {
  if (!has(table)) return;
  std::int64_t whole_rows = 0;
  try {
    step_through(*prepare(select(table, wanted)), [&](sql_row& row) {
      visit(row);
      ++whole_rows;
    });
  } catch (const input_error& error) {
    throw input_error(fmt::format("row {} of {}: {}", whole_rows + 1, table, error.what()));
  }
}

void foreign_database::each_with_id(const std::string& table, std::int64_t id, columns wanted,
                                    const visitor& visit) {
  if (!has(table)) return;
  statement& query = by_id_[table];
  if (!query) query = prepare(select(table, wanted) + " WHERE id = ?1");
  sqlite3_reset(query.get());
  sqlite3_bind_int64(query.get(), 1, id);
  step_through(*query, visit);
}

}  // namespace gpusweep::traces
