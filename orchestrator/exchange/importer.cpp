#include "exchange/importer.hpp"

#include <fmt/format.h>
#include <fstream>
#include <set>

#include "base/encoding.hpp"
#include "base/system/files.hpp"
#include "exchange/csv/csv_table.hpp"
#include "exchange/formats.hpp"
#include "exchange/json/json_reader.hpp"
#include "exchange/json/run_json.hpp"
#include "exchange/unzipped_file.hpp"
#include "model/secrets/masked_names.hpp"
#include "store/database.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// Of a pipe or a gzipped file, which is copied to a temporary one.
constexpr std::size_t most_imported_gibibytes = 1;

// The first that recognises a file reads it.
std::vector<import_format> all_formats() {
  return {nvbench_format(),        pytest_benchmark_format(), google_benchmark_format(),
          hyperfine_format(),      kernel_tuner_format(),     t4_format(),
          trtexec_format(),        catch2_format(),           llama_bench_format(),
          nsight_systems_format(), nsight_compute_format()};
}

[[noreturn]] void fail_to_recognise(std::string_view what) {
  const std::vector<std::string> tools =
      transformed(all_formats(), [](auto& each) { return std::string(each.tool); });
  throw input_error(fmt::format(
      "this {} is in no format that gpusweep reads. It is not from `gpusweep export`, nor a table "
      "headed {}, nor the results of {}",
      what, join({csv_required_columns.begin(), csv_required_columns.end()}, ","),
      join(tools, ", ")));
}

[[noreturn]] void fail_to_read(const fs::path& path) {
  throw input_error(
      fmt::format("{}: can't read it: {}", path.string(), std::generic_category().message(errno)));
}

std::string first_bytes(const fs::path& path, std::size_t count = 4) {
  std::string start(count, '\0');
  std::ifstream in(path, std::ios::binary);
  if (!in || in.read(start.data(), std::ssize(start)).bad()) fail_to_read(path);
  return start.substr(0, static_cast<std::size_t>(in.gcount()));
}

void import_database(const fs::path& path, const fs::path& named, const import_settings& settings) {
  const scratch_directory scratch;
  std::optional<connection> source;
  try {
    source.emplace(open_unchanged(path, scratch.path("migrated.db")));
  } catch (const environment_error& error) {
    // It is the input, not our database, so --db has nothing to do with it.
    throw input_error(replace_all(replace_all(error.what(), path.string(), named.string()),
                                  "; name another with --db", ""));
  }
  for (const run_info& run : list_runs(*source))
    settings.deliver(load_run(*source, run.id, run_detail::everything));
}

// A CSV file's title may start with a bracket too.
bool looks_like_json(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  return trim(text.substr(1)).find_first_of("\"{[]}") == 0 ||
         text.ends_with(text[0] == '{' ? '}' : ']');
}

// Text in an old encoding is told to be saved anew, which is no advice for a binary file.
std::string first_text(const fs::path& path, std::istream& bytes, const fs::path& named) {
  const std::string start = first_bytes(path, 512);
  if (start.starts_with("PK\x03\x04"))
    throw input_error("this is a workbook or archive; save it as CSV");
  try {
    return text_reader(bytes, named).next();
  } catch (const input_error&) {
    const bool is_utf16 = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
    if (!is_utf16 && std::ranges::count_if(start, [](unsigned char c) { return c < '\a'; }) > 1)
      fail_to_recognise("binary file");
    throw;
  }
}

std::optional<import_format> format_of(const import_input& input) {
  for (const import_format& each : all_formats()) {
    if (each.recognises(input)) return each;
  }
  return std::nullopt;
}

void read_as(const import_format& format, const import_input& input, import_settings settings) {
  settings.stand_in = format.stand_in;
  format.read(input, settings);
}

void import_json(import_input input, const import_settings& settings) {
  // Our export is a list of runs. Each is delivered and dropped as soon as it is parsed.
  const json_file parsed = read_json(*input.bytes, input.path, [&](const json& element) {
    if (element.contains("gpusweep_export")) settings.deliver(read_at(element, run_from_json));
    return element.contains("gpusweep_export");
  });
  input.documents = &parsed.documents;
  input.root = &parsed.documents.front();
  const std::optional<import_format> format = format_of(input);
  const json_shape shape = format ? format->shape : json_shape::whole;
  if (!parsed.cut_short.empty()) {
    if (shape != json_shape::unfinished) throw input_error(parsed.cut_short);
    settings.warn(input.path.string() + " is unfinished; what it has so far is read");
  }
  const auto is_taken = [](const json& document) { return document == json::array(); };
  if (std::ranges::all_of(parsed.documents, is_taken)) return;
  try {
    if (!format && !is_taken(*input.root)) fail_to_recognise("JSON");
    if (!format || (parsed.documents.size() > 1 && shape != json_shape::many))
      throw json_fault("more follows the end of the JSON", parsed.documents.at(1));
    read_as(*format, input, settings);
  } catch (const json_fault& fault) {
    throw input_error(with_place(fault, parsed, *input.bytes, input.path));
  } catch (const json::exception& error) {
    throw input_error(with_place({cause_of(error), *input.root}, parsed, *input.bytes, input.path));
  }
}

void import_text(const fs::path& path, const fs::path& named, const import_settings& settings) {
  std::ifstream bytes(path, std::ios::binary);
  const json none;
  const import_input input{named, &bytes, first_text(path, bytes, named), &none, &none};
  if (input.start.empty()) throw input_error("the file is empty");
  if (looks_like_json(input.start)) {
    import_json(input, settings);
  } else if (const std::optional<import_format> format = format_of(input)) {
    read_as(*format, input, settings);
  } else if (!import_csv(bytes, named, settings)) {
    fail_to_recognise("file");
  }
}

// Most XML that lies beside results is a JUnit report.
bool may_hold_results(const fs::path& file) {
  static const std::set<std::string> endings{".json", ".jsonl", ".csv",   ".tsv",
                                             ".gz",   ".db",    ".sqlite"};
  const std::string ending = lower(file.extension().string());
  if (ending != ".xml") return endings.contains(ending);
  const json none;
  return format_of({file, nullptr, first_bytes(file, text_reader::piece_bytes), &none, &none})
      .has_value();
}

void import_any(const fs::path& path, const import_settings& settings) {
  if (std::error_code missing;
      !fs::is_regular_file(path, missing) || first_bytes(path).starts_with("\x1F\x8B")) {
    const scratch_directory scratch;
    unzipped_file(path).copy_to(scratch.path("input"), most_imported_gibibytes);
    if (is_sqlite_file(scratch.path("input"))) {
      import_database(scratch.path("input"), path, settings);
    } else {
      import_text(scratch.path("input"), path, settings);
    }
  } else if (is_sqlite_file(path)) {
    import_database(path, path, settings);
  } else {
    import_text(path, path, settings);
  }
}

}  // namespace

std::vector<fs::path> files_to_import(const fs::path& path, const import_settings& settings) {
  if (std::error_code missing; !fs::is_directory(path, missing)) return {path};
  std::vector<fs::path> files;
  for (const fs::path& each : std::set<fs::path>(fs::directory_iterator(path), {})) {
    if (!fs::is_regular_file(each) || each.filename().string().starts_with('.')) continue;
    if (may_hold_results(each)) {
      files.push_back(each);
    } else {
      settings.warn(each.string() + " is left out; name it, if it holds results");
    }
  }
  if (files.empty()) throw input_error(path.string() + ": the folder holds no results");
  return files;
}

bool is_stand_in(const std::string& target) {
  return std::ranges::any_of(all_formats(),
                             [&](const import_format& each) { return target == each.stand_in; });
}

void import_file(const fs::path& path, const import_settings& settings) {
  const std::string file = path.string();
  import_settings masking = settings;
  masking.deliver = [&](run_record run) {
    // A measured run keeps the names by which its claims and its other copies know its cells.
    if (run.info.source == run_source::imported) mask_names(run);
    settings.deliver(std::move(run));
  };
  try {
    import_any(path, masking);
  } catch (const json::exception& error) {
    throw input_error(fmt::format("{}: {}", file, cause_of(error)));
  } catch (const input_error& error) {
    if (std::string_view(error.what()).starts_with(file + ":")) throw;
    throw input_error(fmt::format("{}: {}", file, error.what()));
  }
}

}  // namespace gpusweep
