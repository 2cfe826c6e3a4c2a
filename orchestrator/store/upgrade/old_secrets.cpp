#include "store/upgrade/old_secrets.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include "model/secrets/concealed_text.hpp"
#include "model/secrets/secrets.hpp"
#include "store/upgrade/old_names.hpp"

namespace gpusweep {
namespace {

std::string bytes_of(sqlite3_value* value) {
  const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
  return bytes != nullptr ? std::string(bytes, static_cast<std::size_t>(sqlite3_value_bytes(value)))
                          : "";
}

// SQL's concealed(VALUE, WHAT), where WHAT is `file`, `output` or a fact's name.
void concealed(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  try {
    const std::string what = bytes_of(arguments[1]);
    std::string value = bytes_of(arguments[0]);
    if (what == "file") {
      value = conceal_text(value).text;
    } else {
      value = what == "output" ? masked_output(value) : concealed_fact(what, value);
    }
    sqlite3_result_text64(context, value.data(), value.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  } catch (const std::exception& error) {
    sqlite3_result_error(context, error.what(), -1);
  }
}

}  // namespace

// Facts and files come first, since their values are then masked in the rest.
bool conceal_old_secrets(connection& db) {
  sqlite3_create_function(db.handle(), "concealed", 2, SQLITE_UTF8, nullptr, concealed, nullptr,
                          nullptr);
  const int changes = sqlite3_total_changes(db.handle());
  db.script(R"(
    UPDATE _fact SET value = concealed(value, key)
    WHERE key GLOB 'CUDA_*' AND value != concealed(value, key);
    UPDATE OR IGNORE _text SET text = concealed(text, 'file')
    WHERE id IN (SELECT text FROM _experiment) AND text != concealed(text, 'file');
    UPDATE _attachment SET data = CAST(concealed(data, 'output') AS BLOB)
    WHERE name = 'log' AND data != CAST(concealed(data, 'output') AS BLOB))");
  for (const auto& [table, column] : {std::pair{"_run", "detail"},
                                      {"_attempt", "detail"},
                                      {"_change", "note"},
                                      {"_change", "evidence"},
                                      {"_search", "note"}}) {
    db.script(
        fmt::format("UPDATE {0} SET {1} = concealed({1}, 'output') "
                    "WHERE {1} != concealed({1}, 'output')",
                    table, column));
  }
  mask_imported_names(db);
  return sqlite3_total_changes(db.handle()) != changes;
}

}  // namespace gpusweep
