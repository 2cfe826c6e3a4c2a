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
