#include "sdk/workload/verification.hpp"

#include <cmath>

#include "kernels/all.hpp"
#include "sdk/cpu/host_workload.hpp"
#include "support/boards.hpp"
#include "support/catch.hpp"
#include "support/failure.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("host references give results worked out by hand") {
  kernels::kernel_args args = kernels::args_for(plugin_cell("{kernel: matmul, elements: 5}"), {});
  std::vector<float> a{1, 2, 3, 4};
  std::vector<float> b{5, 6, 7, 8};
  std::vector<float> c(4);
  args.data[0] = a.data();
  args.data[1] = b.data();
  args.data[2] = c.data();
  kernels::matmul::reference(args);
  CHECK(c == std::vector<float>{19, 22, 43, 50});

  a = {0, 1, 0, 2, 5, 3, 0, 4, 9};
  b.resize(9);
  args = kernels::args_for(plugin_cell("{kernel: stencil, elements: 9}"), {});
  args.data[0] = a.data();
  args.data[1] = b.data();
  kernels::stencil::reference(args);
  CHECK(b == std::vector<float>{0, 1, 0, 2, -10, 3, 0, 4, 9});
}

TEST_CASE("every kernel of the manifest passes its own check, at awkward sizes too") {
  for (const std::string& name : plugins().named("throughput")->parameter_named("kernel").words) {
    for (const char* elements : {"1", "529", "10007"}) {
      sdk::cell cell = plugin_cell("{kernel: " + name + "}");
      if (cell.has("elements")) cell.set("elements", elements);
      CAPTURE(name, elements);
      CHECK_NOTHROW(sdk::host_workload(cell).verify());
    }
  }
}

// y += x on the host, with a fault planted by the test.
struct faulty_add {
  static constexpr std::size_t count = 100'000;
  sdk::kernel_descriptor kernel =
      kernels::vector_add::describe(kernels::args_for(plugin_cell("{elements: 100000}"), {}));
  std::vector<sdk::pattern_tile> before = tiles_of(kernel, 1);
  std::vector<float> y = std::vector<float>(count);

  explicit faulty_add(int runs, std::size_t shift = 0) {
    for (std::size_t i = 0; i < count; ++i)
      y[i] = static_cast<float>(before[1][i] + runs * before[0][i + shift]);
  }
  void check(bool every_element) const {
    check_outputs(
        kernel, before, {1, 3, every_element},
        [&](std::size_t, std::size_t offset, std::size_t) { return &y[offset / sizeof(float)]; });
  }
};

TEST_CASE("verification catches a skipped run, a shifted index and one bad element") {
  CHECK_NOTHROW(faulty_add(3).check(true));
  CHECK_THROWS_AS(faulty_add(2).check(false), sdk::wrong_result);
  for (const std::size_t shift : {1, 4, 256, 4096})
    CHECK_THROWS_AS(faulty_add(3, shift).check(false), sdk::wrong_result);

  faulty_add one_off(3);
  one_off.y[54'321] += 1;
  CHECK_THROWS_WITH(one_off.check(true), has_text("y[54321] is"));

  faulty_add short_by_one(3);
  short_by_one.y.back() = std::nanf("");
  CHECK_THROWS_WITH(short_by_one.check(false), has_text("never written"));
}

}  // namespace
}  // namespace gpusweep::test
