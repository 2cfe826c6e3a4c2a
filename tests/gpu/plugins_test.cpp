#include <fmt/format.h>

#include "support/gpu.hpp"

namespace gpusweep::test {
namespace {

constexpr const char* all_kernels =
    "kernel: [empty, write_index, spin, copy, vector_add, matrix_add, fma, reduce_tree, "
    "reduce_in_place, "
    "reduce_serial, stencil, matmul], elements: 5000, grid: 2x64";
constexpr const char* all_modes =
    "kernel: [copy, vector_add], elements: 5000, grid: 2x64, memory: [device, pageable, pinned, "
    "registered, "
    "zero_copy, managed, managed_prefetch, managed_attached, pool], "
    "streams: [default, 3, {streams: 2, stream_kind: blocking}, {stream_kind: per_thread}]";

// Under every kernel, and under every memory mode and stream layout.
void check_plugin(const std::string& plugin, const std::string& own_axes, int variants,
                  int included = 0) {
  for (const auto& [axes, cells] : {std::pair{all_kernels, 12}, {all_modes, 2 * 9 * 4}}) {
    sandbox box;
    CHECK(run_on_gpu(box, fmt::format("plugin: {}\nmatrix: {{{}, {}}}\nmeasure: {{rounds: 1, "
                                      "max_samples: 3, timeout: 15s}}",
                                      plugin, axes, own_axes))
              .status == 0);
    CAPTURE(failed_cells(box));
    CHECK(failed_cells(box).empty());
    CHECK(box.number("SELECT count(*) FROM cells") == cells * variants + included);
  }
}

TEST_CASE("roundtrip is right under every dispatch") {
  SKIP_WITHOUT_GPU();
  check_plugin("roundtrip", "dispatch: [launch, graph, flag, persistent], chain: 3", 4);
}

TEST_CASE("queue is right under every way of submitting") {
  SKIP_WITHOUT_GPU();
  check_plugin("queue",
               "steps: 2, launches_per_step: 3, how: [{submit: graph, clear: true}, {submit: "
               "fused, clear: [true, false]}]",
               3);
}

TEST_CASE("lifecycle is right whichever side initialises") {
  SKIP_WITHOUT_GPU();
  check_plugin("lifecycle",
               "reuse: 2, idle_buffers: 1, include: [{kernel: vector_add, memory: "
               "[pinned, managed_prefetch, managed_attached], streams: 1, init: device}]",
               1, 3);
}

TEST_CASE("overlap is right in either order") {
  SKIP_WITHOUT_GPU();
  check_plugin("overlap", "order: [depth_first, breadth_first], event: default_stream", 2);
}

TEST_CASE("contention is right beside a background kernel") {
  SKIP_WITHOUT_GPU();
  check_plugin("contention", "host_threads: 2, query: occupancy, background: 25", 1);
}

TEST_CASE("a subject that is no kernel runs and is verified under the four axes") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  CHECK(run_on_gpu(box,
                   "plugin: copying\nmatrix: {elements: 5000, memory: [device, pinned, zero_copy], "
                   "streams: [1, 3], bytes_short: [0, 4]}\nmeasure: {rounds: 1}")
            .status == 1);
  CHECK(box.query("SELECT cell LIKE 'bytes_short=4%', status, count(*) FROM cells GROUP BY 1, 2") ==
        words{"0|ok|6", "1|wrong_result|6"});
}

TEST_CASE("a grid that can't be resident is unsupported") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  CHECK(run_on_gpu(box,
                   "plugin: roundtrip\nmatrix: {kernel: write_index, grid: 64/sm x 512, dispatch: "
                   "persistent}")
            .status == 0);
  CHECK_THAT(box.query("SELECT detail FROM cells WHERE status = 'unsupported'").at(0),
             has_text("can't be resident"));
}

TEST_CASE("handoff.cuh solves, refuses a grid that is too large, and ends without its host") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  const finished solved = box.shell("'" + (build_directory() / "examples/solver").string() + "'");
  CHECK(solved.status == 0);
  CHECK_THAT(solved.out, has_text("a million blocks: cudaErrorLaunchOutOfResources") &&
                             has_text("the root of 400 is 20 after") &&
                             has_text("after a long pause: cudaErrorLaunchTimeout"));
}

}  // namespace
}  // namespace gpusweep::test
