#include "exchange/importer.hpp"

#include <fmt/format.h>
#include <fstream>
#include <nlohmann/json.hpp>

#include "exchange/formats.hpp"
#include "exchange/run_json.hpp"
#include "model/encoding.hpp"
#include "store/database.hpp"
#include "store/run_reader.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::size_t most_bytes = std::size_t{1} << 30U;

std::string read_text(const fs::path& path) {
  std::ifstream in(path, std::ios::binary);
  std::string bytes;
  for (std::string chunk(std::size_t{1} << 16U, '\0'); in && bytes.size() <= most_bytes;) {
    in.read(chunk.data(), static_cast<std::streamsize>(chunk.size()));
    bytes.append(chunk, 0, static_cast<std::size_t>(in.gcount()));
  }
  if (!in.is_open() || in.bad()) {
    throw input_error(fmt::format("{}: can't read it: {}", path.string(),
                                  std::generic_category().message(errno)));
  }
  if (bytes.size() > most_bytes) {
    throw input_error(
        path.string() +
        ": the file is over the limit of 1 GiB; split it, or import the database itself");
  }
  if (bytes.starts_with("PK\x03\x04"))
    throw input_error(path.string() + ": this is a workbook or archive; save it as CSV");
  return decode_text(std::move(bytes), path.string());
}

void import_database(const fs::path& path, const import_settings& settings) {
  std::optional<connection> source;
  try {
    source.emplace(open_existing(path));
  } catch (const environment_error& error) {
    throw input_error(error.what());  // it is the input, not our database
  }
  for (const run_info& run : list_runs(*source))
    settings.deliver(load_run(*source, run.id, run_detail::everything));
}

void import_json(const std::string& text, const import_settings& settings) {
  // An export is an array of runs. Each is delivered and dropped as soon as it is parsed.
  const bool is_export = trim(text).starts_with('[');
  const json root = json::parse(text, [&](int depth, json::parse_event_t event, json& parsed) {
    if (depth > 64) throw input_error("the JSON nests deeper than the limit of 64 levels");
    if (!is_export || depth != 1 || event != json::parse_event_t::object_end) return true;
    settings.deliver(run_from_json(parsed));
    return false;
  });
  if (is_export && root.empty()) return;
  if (!root.contains("benchmarks")) {
    throw input_error("this JSON is not from `gpusweep export`, nvbench or Google Benchmark");
  }
  (root.contains("devices") ? import_nvbench : import_google_benchmark)(root, settings);
}

// A CSV file's title may start with a bracket too.
bool looks_like_json(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  return trim(text.substr(1)).find_first_of("\"{[]}") == 0 ||
         text.ends_with(text[0] == '{' ? '}' : ']');
}

}  // namespace

void import_file(const fs::path& path, const import_settings& settings) {
  if (std::error_code ignored; fs::is_regular_file(path, ignored) && is_sqlite_file(path)) {
    import_database(path, settings);
    return;
  }
  const std::string text = read_text(path);
  if (!looks_like_json(text)) {
    import_csv(text, path.string(), settings);
    return;
  }
  try {
    import_json(text, settings);
  } catch (const json::exception& error) {
    const std::string_view message = error.what();
    throw input_error(fmt::format("{}: {}", path.string(), message.substr(message.find("] ") + 2)));
  } catch (const input_error& error) {
    throw input_error(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace gpusweep
