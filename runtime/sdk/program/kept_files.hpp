#pragma once

#include <string>
#include <vector>

#include "protocol/worker.hpp"
#include "sdk/program/execution.hpp"
#include "sdk/program/file_log.hpp"

namespace gpusweep {
namespace sdk {

// In seconds on this machine's clock. It is right only as the request arrives.
double start_of_comparison(const settings& options);

// The messages `kept` and `product` of the pass `reads`. The file `beginning` was made just before
// the build. `start` is the comparison's. Some messages are empty.
std::vector<protocol::message> kept_files(const program_job& job, const settings& options,
                                          const file_log& built, const file_log& run,
                                          const std::string& beginning, double start);

// In the target's cache, since a program's product is still there the next day.
void remember_product(const std::string& path);

}  // namespace sdk
}  // namespace gpusweep
