#include "exchange/traces/trace_file.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "exchange/traces/readers.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_unzipped_database_gibibytes = 16;

bool starts_as_json(std::string_view start) {
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  return trim(start).find_first_of("{[") == 0;
}

trace_file read_any_trace(const fs::path& path, std::size_t most_events) {
  std::error_code missing;
  if (fs::is_directory(path, missing))
    throw input_error("this is a directory; name one trace in it");
  unzipped_file file(path);
  const std::string& start = file.start();
  if (trim(start).empty()) throw input_error("the file is empty");
  if (starts_as_json(start)) return traces::read_pytorch_trace(file, most_events);
  if (start.starts_with("SQLite format 3")) {
    if (!file.is_gzipped() && fs::is_regular_file(path, missing))
      return traces::read_nsight_trace(path, most_events);
    const scratch_directory scratch;
    file.copy_to(scratch.path("trace.sqlite"), most_unzipped_database_gibibytes);
    return traces::read_nsight_trace(scratch.path("trace.sqlite"), most_events);
  }
  if (start.starts_with("NVIDIA Tegra Profiler Report") || path.extension() == ".nsys-rep" ||
      path.extension() == ".qdrep")
    throw input_error(fmt::format(
        "only Nsight Systems can read its own reports; run `nsys export --type sqlite {}`, and "
        "name the .sqlite file that it writes",
        path.string()));
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    throw input_error("this is not UTF-8 text; save the file as UTF-8");
  throw input_error(
      "this is neither a trace of PyTorch's profiler (JSON) nor an export of Nsight Systems "
      "(SQLite)");
}

}  // namespace

trace_file read_trace_file(const fs::path& path, std::size_t most_events) {
  try {
    return read_any_trace(path, most_events);
  } catch (const input_error& error) {
    throw input_error(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace gpusweep
