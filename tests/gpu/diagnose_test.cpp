// `diagnose` and `what_if` with the real driver and CUPTI. bench/habits has the figures.
#include "support/diagnosed_programs.hpp"
#include "support/gpu.hpp"

namespace gpusweep::test {
namespace {

fs::path habits_source() {
  return source_directory() / "tests/data/cases/programs/habits.cu";
}

void build_habits(sandbox& box, const std::string& flags) {
  const finished built = box.shell(fmt::format(
      R"sh("$(sh '{}/runtime/support/find_toolkit.sh' nvcc)" -O2 -g -arch=native {} '{}' -o habits)sh",
      fs::absolute(source_directory()).string(), flags, fs::absolute(habits_source()).string()));
  INFO(built.err);
  REQUIRE(built.status == 0);
}

TEST_CASE("diagnose finds a real program's habit at its line, and its change keeps the results") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  build_habits(box, "");
  for (const std::string rule : {"default_stream", "pageable_copies", "managed_faults"}) {
    CAPTURE(rule);
    const nlohmann::json cause = diagnosis_rows(box.run({"diagnose", "--rounds", "3", "--format",
                                                         "json", "--", "./habits", rule}))
                                     .row(rule);
    REQUIRE(!cause.is_null());
    CHECK_THAT(cause["place"].get<std::string>(),
               Catch::EndsWith(planted_place(habits_source(), rule)));
    CHECK_THAT(cause["finding"].get<std::string>(),
               has_text("it copied back and printed the same"));
  }
}

TEST_CASE("a what_if reaches a real program with per-thread default streams and a shared runtime") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  build_habits(box, "--default-stream per-thread -cudart shared");
  box.write("habits.yaml", R"(
plugin: command
command: {run: [./habits, allocates_in_loop], files: [habits]}
matrix: {what_if: [pooled_allocations, zero_copy]}
measure: {rounds: 1})");
  CHECK(box.run({"run", "habits.yaml"}).status == 0);
  CHECK(box.query("SELECT cell, status, detail IS NULL FROM cells ORDER BY 1") ==
        words{"what_if=pooled_allocations|ok|1", "what_if=zero_copy|unsupported|0"});
}

}  // namespace
}  // namespace gpusweep::test
