#include "exchange/importer.hpp"

#include <fmt/format.h>
#include <zlib.h>
#include <fstream>
#include <set>

#include "base/files.hpp"
#include "exchange/formats.hpp"
#include "exchange/json_reader.hpp"
#include "exchange/run_json.hpp"
#include "store/database.hpp"
#include "store/run_reader.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// Of a pipe or a gzipped file, which is copied to a temporary one.
constexpr std::size_t most_bytes = std::size_t{1} << 30U;

// The first that recognises a file reads it.
std::vector<import_format> all_formats() {
  return {nvbench_format(),       pytest_benchmark_format(), google_benchmark_format(),
          hyperfine_format(),     kernel_tuner_format(),     trtexec_format(),
          nsight_compute_format()};
}

[[noreturn]] void fail_to_read(const fs::path& path) {
  throw input_error(
      fmt::format("{}: can't read it: {}", path.string(), std::generic_category().message(errno)));
}

std::string first_bytes(const fs::path& path) {
  std::string start(4, '\0');
  std::ifstream in(path, std::ios::binary);
  if (!in || in.read(start.data(), std::ssize(start)).bad()) fail_to_read(path);
  return start;
}

// zlib passes on as it is what isn't gzipped.
void spool(const fs::path& from, const fs::path& to) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> in(gzopen(from.c_str(), "rbe"), gzclose);
  if (!in) fail_to_read(from);
  write_whole(to, [&](std::ostream& out) {
    std::string piece(text_reader::piece_bytes, '\0');
    std::size_t copied = 0;
    for (int size = 1; size > 0; copied += piece.size()) {
      if (copied > most_bytes)
        throw input_error(
            from.string() +
            ": a pipe or a gzipped file may give at most 1 GiB; write it to a plain file");
      size = gzread(in.get(), piece.data(), static_cast<unsigned>(piece.size()));
      out.write(piece.data(), std::max(size, 0));
    }
    int code = Z_OK;
    if (const char* message = gzerror(in.get(), &code); code != Z_OK) throw input_error(message);
  });
}

void import_database(const fs::path& path, const import_settings& settings) {
  const scratch_directory scratch;
  std::optional<connection> source;
  try {
    source.emplace(open_unchanged(path, scratch.path("migrated.db")));
  } catch (const environment_error& error) {
    throw input_error(error.what());  // it is the input, not our database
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

void import_text(const fs::path& path, const fs::path& named, const import_settings& settings) {
  if (first_bytes(path) == "PK\x03\x04")
    throw input_error("this is a workbook or archive; save it as CSV");
  std::ifstream bytes(path, std::ios::binary);
  json_file parsed;
  const import_input input{named, &bytes, text_reader(bytes, named).next(), &parsed.root};
  const bool is_json = looks_like_json(input.start);
  if (is_json) {
    // Our export is a list of runs. Each is delivered and dropped as soon as it is parsed.
    parsed = read_json(text_reader(bytes, named), [&](const json& element) {
      if (element.contains("gpusweep_export")) settings.deliver(run_from_json(element));
      return element.contains("gpusweep_export");
    });
  }
  const std::vector<import_format> formats = all_formats();
  const auto format = std::ranges::find_if(
      formats, [&](const import_format& each) { return each.recognises(input); });
  if (!parsed.cut_short.empty()) {
    if (format == formats.end() || !format->may_be_cut_short) throw input_error(parsed.cut_short);
    settings.warn(named.string() + " is unfinished; what it has so far is read");
  }
  if (format != formats.end()) {
    format->read(input, settings);
  } else if (!is_json) {
    import_csv(bytes, named, settings);
  } else if (parsed.root != json::array()) {
    throw input_error(
        "this JSON is not from `gpusweep export`, nor from " +
        join(transformed(formats, [](auto& each) { return std::string(each.tool); }), ", "));
  }
}

void import_any(const fs::path& path, const import_settings& settings) {
  if (std::error_code missing;
      !fs::is_regular_file(path, missing) || first_bytes(path).starts_with("\x1F\x8B")) {
    const scratch_directory scratch;
    spool(path, scratch.path("input"));
    if (is_sqlite_file(scratch.path("input"))) {
      import_database(scratch.path("input"), settings);
    } else {
      import_text(scratch.path("input"), path, settings);
    }
  } else if (is_sqlite_file(path)) {
    import_database(path, settings);
  } else {
    import_text(path, path, settings);
  }
}

}  // namespace

std::vector<fs::path> files_to_import(const fs::path& path, const import_settings& settings) {
  if (std::error_code missing; !fs::is_directory(path, missing)) return {path};
  static const std::set<std::string> endings{".json", ".csv", ".tsv", ".gz", ".db", ".sqlite"};
  std::vector<fs::path> files;
  for (const fs::path& each : std::set<fs::path>(fs::directory_iterator(path), {})) {
    if (!fs::is_regular_file(each) || each.filename().string().starts_with('.')) continue;
    if (endings.contains(lower(each.extension().string()))) {
      files.push_back(each);
    } else {
      settings.warn(each.string() + " is left out; name it, if it holds results");
    }
  }
  if (files.empty()) throw input_error(path.string() + ": the folder holds no results");
  return files;
}

void import_file(const fs::path& path, const import_settings& settings) {
  const std::string file = path.string();
  try {
    import_any(path, settings);
  } catch (const json::exception& error) {
    const std::string_view message = error.what();
    throw input_error(fmt::format("{}: {}", file, message.substr(message.find("] ") + 2)));
  } catch (const input_error& error) {
    if (std::string_view(error.what()).starts_with(file + ":")) throw;
    throw input_error(fmt::format("{}: {}", file, error.what()));
  }
}

}  // namespace gpusweep
