// generate_trace FILE RECORDS writes a made-up trace: PyTorch's if FILE ends in .json, and else
// that of Nsight Systems. Half of the records are launches, and half their kernels. Each step of
// 100 launches ends with a wait. As in real files, all records of one kind stand together.
#include <fmt/format.h>
#include <fstream>
#include <iostream>

#include "store/connection.hpp"

namespace gpusweep {
namespace {

constexpr const char* kernel_name =
    "void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, "
    "std::array<char*, 3ul> >(int, at::native::CUDAFunctor_add<float>, std::array<char*, 3ul>)";

void write_json(const std::string& file, std::int64_t launches) {
  std::ofstream out(file);
  const auto event = [&](const char* category, const char* name, std::int64_t start_us, int us,
                         const std::string& arguments) {
    out << fmt::format(R"(
  {{
    "ph": "X", "cat": "{}", "name": "{}", "pid": 4242, "tid": 4242,
    "ts": {}.125, "dur": {}.250,
    "args": {{
      {}
    }}
  }},)",
                       category, name, 1'212'075'548'353 + start_us, us, arguments);
  };
  const auto flow = [&](char end, std::int64_t id) {
    out << fmt::format(R"(
  {{
    "ph": "{}", "id": {}, "pid": 4242, "tid": 4242, "ts": {}.125,
    "cat": "ac2g", "name": "ac2g"
  }},)",
                       end, id, 1'212'075'548'353 + 20 * id);
  };
  out << R"({"schemaVersion": 1, "deviceProperties": [], "traceEvents": [)";
  for (std::int64_t i = 1; i <= launches; ++i)
    event("cpu_op", "aten::add", 20 * i, 9, fmt::format(R"("External id": {0}, "Ev Idx": {0})", i));
  for (std::int64_t i = 1; i <= launches; ++i) {
    const std::string ids = fmt::format(R"("External id": {0}, "correlation": {0})", i);
    event("kernel", kernel_name, 20 * i + 8, 3,
          ids + R"(, "queued": 0, "device": 0, "context": 1, "stream": 7,
      "registers per thread": 22, "shared memory": 0, "blocks per SM": 5.925926,
      "warps per SM": 23.703703, "grid": [640, 1, 1], "block": [128, 1, 1],
      "est. achieved occupancy %": 25)");
    flow('f', i);
    event("cuda_runtime", "cudaLaunchKernel", 20 * i + 2, 5, ids + R"(, "cbid": 211)");
    flow('s', i);
    if (i % 100 == 0)
      event("cuda_runtime", "cudaDeviceSynchronize", 20 * i + 10, 4,
            fmt::format(R"("correlation": {})", launches + i));
  }
  out << R"({"name": "Record Window End", "ph": "i"}]})";
}

void write_sqlite(const std::string& file, std::int64_t launches) {
  connection(file, true)
      .script(fmt::format(R"(
    PRAGMA journal_mode = OFF;
    CREATE TEMP VIEW launch AS
      WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < {0})
      SELECT i FROM up;
    CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
    INSERT INTO StringIds VALUES
      (1, 'cudaLaunchKernel_v7000'), (2, 'cudaDeviceSynchronize_v3020'), (3, '{1}');
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS
      SELECT 20000 * i + 2000 AS start, 20000 * i + 7000 AS end, 0 AS eventClass,
        (4242 << 24) + 4242 AS globalTid, i AS correlationId, 1 AS nameId FROM launch;
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME
      SELECT 20000 * i + 10000, 20000 * i + 14000, 0, (4242 << 24) + 4242, {0} + i, 2
      FROM launch WHERE i % 100 = 0;
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS
      SELECT 20000 * i + 8000 AS start, 20000 * i + 11000 AS end, 0 AS deviceId, 1 AS contextId,
        7 AS streamId, i AS correlationId, 4242 << 24 AS globalPid, 3 AS demangledName,
        640 AS gridX, 1 AS gridY, 1 AS gridZ, 128 AS blockX, 1 AS blockY, 1 AS blockZ FROM launch;
    CREATE TABLE NVTX_EVENTS AS
      SELECT 20000 * i AS start, 20000 * (i + 100) - 1 AS end, 59 AS eventType, 'step' AS text,
        (4242 << 24) + 4242 AS globalTid FROM launch WHERE i % 100 = 1)",
                          launches, kernel_name));
}

}  // namespace
}  // namespace gpusweep

int main(int count, char** arguments) try {
  if (count != 3) throw std::invalid_argument("usage: generate_trace FILE RECORDS");
  const std::string file = arguments[1];
  const auto write = file.ends_with(".json") ? gpusweep::write_json : gpusweep::write_sqlite;
  write(file, std::stoll(arguments[2]) / 2);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
