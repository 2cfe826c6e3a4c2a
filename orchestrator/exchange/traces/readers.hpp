// One reader for each format. They throw an input_error without the file's name.
#pragma once

#include "exchange/traces/trace_file.hpp"
#include "exchange/unzipped_file.hpp"

namespace gpusweep::traces {

trace_file read_pytorch_trace(unzipped_file& json, std::size_t most_events);
trace_file read_nsight_trace(const std::filesystem::path& database, std::size_t most_events);

}  // namespace gpusweep::traces
