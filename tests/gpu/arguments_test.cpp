// Every kind of argument and of launch, each checked against a kernel of plain pointers.
#include <fmt/format.h>

#include "support/gpu.hpp"
#include "support/own_kernels.hpp"

namespace gpusweep::test {
namespace {

std::string argument_kernels(const sandbox& box) {
  fs::copy(source_directory() / "tests/gpu/arguments", box.path());
  return read(box.path("kernels.yaml"));
}

TEST_CASE("each kind of argument is right in every plugin, memory mode and stream layout") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  const std::string kernels = argument_kernels(box);
  for (const auto& [plugin, axes] : every_plugin(false)) {
    const finished ran = run_on_gpu(
        box, fmt::format("plugin: {}\n{}matrix: {{kernel: [nested, symbolic, textured, narrow, "
                         "aliased, together, roomy, clustered], {}, {}}}{}",
                         plugin, kernels, axes, every_layout, briefly));
    INFO(plugin << ran.err);
    CHECK(ran.status == 0);
  }
  words failed = failed_cells(box);
  std::erase_if(failed, [](const std::string& cell) {
    return cell.ends_with("|unsupported|clusters need compute capability 9.0");
  });
  INFO(join(failed, "\n"));
  CHECK(failed.empty());
}

TEST_CASE("an array of structs comes from a file as it lies in memory") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("pairs.bin", std::string("\1\0\0\0\2\0\0\0\3\0\0\0\4\0\0\0", 16));
  box.write("sums.bin", std::string("\x15\0\0\0\x2B\0\0\0", 8));
  box.write("sum.cu", R"(struct pair { char ones; int tens; };
__global__ void sum(const pair* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x].ones + 10 * in[threadIdx.x].tens;
})");
  const finished done = run_on_gpu(box, R"(
kernels:
  sum:
    source: sum.cu
    blocks: 1
    threads: 2
    args:
      - {name: in, type: const pair*, file: pairs.bin, fields: [{name: ones, type: char}, {name: tens, type: int}]}
      - {name: out, type: int*, count: 2, role: out}
    check: {against: sums.bin}
matrix: {kernel: sum}
measure: {rounds: 1})");
  INFO(done.err);
  CHECK(box.query("SELECT status, detail FROM cells") == words{"ok|NULL"});
}

TEST_CASE("structs and symbols also reach a persistent kernel, and a texture is refused there") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  CHECK(run_on_gpu(box, "plugin: roundtrip\n" + argument_kernels(box) +
                            "matrix: {kernel: [nested, symbolic, aliased, textured, together], "
                            "dispatch: persistent, streams: 2}" +
                            briefly)
            .status == 0);
  for (const char* kernel : {"nested", "symbolic", "aliased"})
    CHECK(outcome_of(box, kernel) == "ok");
  CHECK_THAT(outcome_of(box, "textured"), has_text("unsupported: under this dispatch, a texture"));
  CHECK_THAT(outcome_of(box, "together"), has_text("can't be cooperative"));
}

}  // namespace
}  // namespace gpusweep::test
