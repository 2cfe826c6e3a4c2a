#include "sdk/workload/features.hpp"
#include "sdk/workload/grid.hpp"
#include "sdk/workload/memory_mode.hpp"
#include "sdk/workload/stream_layout.hpp"
#include "support/boards.hpp"
#include "support/catch.hpp"
#include "support/failure.hpp"

namespace gpusweep::test {
namespace {

std::string resolved(const std::string& matrix, std::uint64_t width, std::uint64_t height = 0) {
  sdk::kernel_descriptor kernel;
  kernel.width = width;
  kernel.height = height;
  const sdk::grid shape = resolve_grid(plugin_cell(matrix), kernel, {1024, 0, 768}, orin());
  return shape.blocks.text() + "x" + shape.threads.text();
}

TEST_CASE("symbolic grids are resolved for the device") {
  CHECK(resolved("{}", 1000) == "4x256");
  CHECK(resolved("{}", 0) == "1x256");
  CHECK(resolved("{grid: 3/sm x auto}", 1000) == "24x768");
  CHECK(resolved("{threads: [[16, 8]]}", 100, 100) == "7,13x16,8");
  CHECK(resolved("{threads: 32}", 70000, 70000) == "2188,65535x32");
}

TEST_CASE("a grid beyond the device is unsupported, with the limit") {
  CHECK_THROWS_WITH(resolved("{threads: 2048}", 1), has_text("limit of 1024"));
  CHECK_THROWS_WITH(resolved("{threads: [[64, 32]]}", 1), has_text("2048 threads in a block"));
  CHECK_THROWS_WITH(resolved("{blocks: [[1, 70000]]}", 1),
                    has_text("along y exceed the device's limit of 65535"));
  CHECK_THROWS_AS(resolved("{shared_bytes: 49KiB}", 1), sdk::unsupported);
  CHECK_NOTHROW(resolved("{shared_bytes: 48KiB}", 1));
}

TEST_CASE("each board refuses the memory modes that it lacks") {
  const auto lacking = [](const sdk::device_facts& board) {
    words modes;
    for (const std::string& name : plugins().named("throughput")->parameter_named("memory").words) {
      try {
        require_mode(sdk::memory_mode_named(name), board);
      } catch (const sdk::unsupported&) {
        modes.push_back(name);
      }
    }
    return modes;
  };
  CHECK(lacking(tk1()) == words{"registered", "managed_prefetch", "pool"});
  CHECK(lacking(tx2()) == words{"registered", "managed_prefetch", "pool"});
  CHECK(lacking(orin()) == words{"managed_prefetch"});
}

TEST_CASE("each board says what it lacks") {
  const std::string resident = "dispatch=persistent with memory=managed";
  CHECK(features_of(tk1()).supported == "memory=zero_copy, memory=managed");
  CHECK(features_of(tx2()).lacking ==
        "memory=registered, memory=managed_prefetch, memory=pool, " + resident);
  CHECK(features_of(orin()).lacking == "memory=managed_prefetch, " + resident);
  CHECK_THROWS_WITH(require_graphs(tk1()), has_text("CUDA 10.1"));
  CHECK_NOTHROW(require_access_while_running(sdk::memory_mode::zero_copy, tk1()));
  CHECK(tk1().concurrent_kernels() == 4);
}

TEST_CASE("memory beyond what is free is refused before it is allocated") {
  const double gib = 1 << 30;
  const sdk::device_facts discrete;
  CHECK_THROWS_WITH(require_room(sdk::memory_mode::managed, 2 * gib, discrete, gib, 64 * gib),
                    has_text("need 2048 MiB of device memory"));
  CHECK_NOTHROW(require_room(sdk::memory_mode::zero_copy, 2 * gib, discrete, gib, 64 * gib));
  // On a board, a copied buffer is in the one memory twice.
  CHECK_NOTHROW(require_room(sdk::memory_mode::device, 0.5 * gib, tk1(), gib, gib));
  CHECK_THROWS_AS(require_room(sdk::memory_mode::pinned, 0.5 * gib, tk1(), gib, gib),
                  sdk::unsupported);
}

TEST_CASE("stream layouts follow the device's priorities and CUDA's rules") {
  const auto streams = resolve_streams(plugin_cell("{streams: 3, priorities: staggered}"), tx2());
  REQUIRE(streams.size() == 3);
  CHECK(std::vector{streams[0].priority, streams[1].priority, streams[2].priority} ==
        std::vector{-1, 0, -1});
  CHECK(resolve_streams(plugin_cell("{streams: default}"), tk1()).at(0).kind ==
        sdk::stream_kind::legacy);
  CHECK_THROWS_AS(resolve_streams(plugin_cell("{streams: 2, priorities: staggered}"), tk1()),
                  sdk::unsupported);
  CHECK_THROWS_AS(resolve_streams(plugin_cell("{stream_kind: per_thread}"), tk1()),
                  sdk::unsupported);
  CHECK_THROWS_AS(resolve_streams(plugin_cell("{stream_kind: per_thread, streams: 2}"), orin()),
                  sdk::unsupported);
}

}  // namespace
}  // namespace gpusweep::test
