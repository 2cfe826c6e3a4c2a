// `capture` with the real driver and CUPTI. tests/gpu/captured has the program.
#include <nlohmann/json.hpp>

#include "support/gpu.hpp"

namespace gpusweep::test {
namespace {

struct built_project : sandbox {
  built_project() {
    fs::copy(source_directory() / "tests/gpu/captured", path());
    write(".gitignore", "/build\n/gpusweep.*\n/sums.txt\n/.*\n");
    const finished built = shell(fmt::format(
        R"sh(cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_ARCHITECTURES=native \
-DCMAKE_CUDA_COMPILER="$(sh '{}/runtime/support/find_toolkit.sh' nvcc)" && cmake --build build)sh",
        fs::absolute(source_directory()).string()));
    INFO(built.out << built.err);
    REQUIRE(built.status == 0);
  }

  finished capture(const std::string& pattern) {
    return run({"capture", "--kernel", pattern, "--format", "json", "--", "build/program"});
  }

  finished judge(const std::string& edit) {
    REQUIRE(shell(fmt::format("git checkout -q . && sed -i '{}' program.cu", edit)).status == 0);
    return run({"run", "captured", "--against", "HEAD"});
  }
};

TEST_CASE("every kind of launch is captured, verified and built from its source") {
  SKIP_WITHOUT_GPU();
  built_project box;
  REQUIRE(box.shell("build/program").status == 0);
  const std::string own_sum = read(box.path() / "sums.txt");
  const finished done = box.capture("*");
  INFO(done.out << done.err);
  CHECK(done.status == 0);
  CHECK(read(box.path() / "sums.txt") == own_sum + own_sum + own_sum);
  const nlohmann::json rows = nlohmann::json::parse(done.out);
  CHECK(rows.size() >= 11);
  for (const nlohmann::json& row : rows) {
    CAPTURE(row["kernel"]);
    CHECK(row["status"] == "verified");
    CHECK(row["source"] == "program.cu");
    // Two windows of its gigabyte, and the module's two variables.
    if (row["kernel"] == "in_segment") CHECK(row["bytes"] == (2 << 20) + 20);
  }
  const finished modes = box.shell(R"(cd captured && for each in through_table in_place; do
  sed -i 's/launch: /memory: [device, zero_copy], streams: [1, 2], launch: /' $each.yaml; done &&
  cd .. && gpusweep run captured/through_table.yaml captured/in_place.yaml --rounds 1)");
  INFO(modes.err);
  CHECK(box.query("SELECT status, count(*) FROM cells GROUP BY 1") == words{"ok|8"});
}

TEST_CASE("a captured launch judges an edit of its source") {
  SKIP_WITHOUT_GPU();
  built_project box;
  REQUIRE(box.capture("polish").status == 0);
  REQUIRE(box.shell(fmt::format("git init -q && git add . && {}", commit_all)).status == 0);
  for (const auto& [edit, message] : std::map<std::string, std::string>{
           {"s/step < Steps/step < Steps \\/ 2/", "wrong"},
           {"s/if (i >= n) return/if (i >= n \\/ 2) return/", "wrong"},
           {"s/float\\* out, int n) {/float* out, long n) {/", "capture it again"}}) {
    const finished done = box.judge(edit);
    INFO(edit << done.out << done.err);
    CHECK(done.status != 0);
    CHECK_THAT(done.out + done.err, has_text(message));
  }
  CHECK(box.judge("1i// a comment").status == 0);
}

TEST_CASE("a kernel that waits for the host is refused, and its program goes on") {
  SKIP_WITHOUT_GPU();
  built_project box;
  const finished done = box.run({"capture", "--", "build/program", "resident"});
  INFO(done.out << done.err);
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("may wait for the host"));
  CHECK_THAT(done.err, !has_text("the program exit"));
  CHECK_THAT(box.capture("absent").err, has_text("polish<200> (10)"));
}

}  // namespace
}  // namespace gpusweep::test
