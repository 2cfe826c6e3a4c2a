#include "exchange/importer.hpp"

#include <fmt/format.h>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "exchange/formats.hpp"
#include "exchange/run_json.hpp"
#include "store/database.hpp"
#include "store/run_reader.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// Of a pipe, which is copied to a temporary file, and of one run or one foreign JSON file.
constexpr std::size_t most_bytes = std::size_t{1} << 30U;

// Gives the JSON parser decoded text.
class decoded_buffer : public std::streambuf {
 public:
  decoded_buffer(std::istream& bytes, const std::string& file) : reader_(bytes, file) {}

  // What was parsed so far has been dropped.
  void forget() { held_ = 0; }

 protected:
  int_type underflow() override {
    piece_ = reader_.next();
    held_ += piece_.size();
    if (held_ > most_bytes)
      throw input_error("one run, or one file of another tool, is over the limit of 1 GiB");
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return piece_.empty() ? traits_type::eof() : traits_type::to_int_type(piece_.front());
  }

 private:
  text_reader reader_;
  std::string piece_;
  std::size_t held_ = 0;
};

std::ifstream opened(const fs::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in || (in.peek(), in.bad()))
    throw input_error(fmt::format("{}: can't read it: {}", path.string(),
                                  std::generic_category().message(errno)));
  return in;
}

void spool(const fs::path& pipe, const fs::path& to) {
  std::ifstream in = opened(pipe);
  write_whole(to, [&](std::ostream& out) {
    std::string piece(text_reader::piece_bytes, '\0');
    for (std::size_t copied = 0; in; copied += piece.size()) {
      if (copied > most_bytes)
        throw input_error(pipe.string() + ": a pipe may give at most 1 GiB; write it to a file");
      out.write(piece.data(), in.read(piece.data(), std::ssize(piece)).gcount());
    }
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

void import_json(decoded_buffer& text, bool is_export, const import_settings& settings) {
  // An export is an array of runs. Each is delivered and dropped as soon as it is parsed.
  std::istream stream(&text);
  const json root = json::parse(stream, [&](int depth, json::parse_event_t event, json& parsed) {
    if (depth > 64) throw input_error("the JSON nests deeper than the limit of 64 levels");
    if (!is_export || depth != 1 || event != json::parse_event_t::object_end) return true;
    settings.deliver(run_from_json(parsed));
    text.forget();
    return false;
  });
  if (is_export && root.empty()) return;
  if (!root.contains("benchmarks"))
    throw input_error("this JSON is not from `gpusweep export`, nvbench or Google Benchmark");
  (root.contains("devices") ? import_nvbench : import_google_benchmark)(root, settings);
}

// A CSV file's title may start with a bracket too.
bool looks_like_json(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  return trim(text.substr(1)).find_first_of("\"{[]}") == 0 ||
         text.ends_with(text[0] == '{' ? '}' : ']');
}

void import_text(std::ifstream bytes, const std::string& file, const import_settings& settings) {
  const auto rewind = [&] {
    bytes.clear();
    bytes.seekg(0);
  };
  std::string magic(4, '\0');
  if (bytes.read(magic.data(), 4); magic == "PK\x03\x04")
    throw input_error(file + ": this is a workbook or archive; save it as CSV");
  rewind();
  const std::string start = text_reader(bytes, file).next();
  if (!looks_like_json(start)) {
    import_csv(bytes, file, settings);
    return;
  }
  rewind();
  try {
    decoded_buffer text(bytes, file);
    import_json(text, trim(start).starts_with('['), settings);
  } catch (const json::exception& error) {
    const std::string_view message = error.what();
    throw input_error(fmt::format("{}: {}", file, message.substr(message.find("] ") + 2)));
  } catch (const input_error& error) {
    if (std::string_view(error.what()).starts_with(file + ":")) throw;
    throw input_error(fmt::format("{}: {}", file, error.what()));
  }
}

}  // namespace

void import_file(const fs::path& path, const import_settings& settings) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) {
    const scratch_directory scratch;
    spool(path, scratch.path("input"));
    import_text(opened(scratch.path("input")), path.string(), settings);
  } else if (is_sqlite_file(path)) {
    import_database(path, settings);
  } else {
    import_text(opened(path), path.string(), settings);
  }
}

}  // namespace gpusweep
