// The axis `what_if`, against a stand-in for the driver.
#include "support/diagnosed_programs.hpp"

namespace gpusweep::test {
namespace {

class changing_sandbox : public sandbox {
 public:
  finished try_habits(const std::string& matrix, int rounds = 1) {
    return sweep(fmt::format(R"(
plugin: command
command: {{run: ["{}", "{{habit}}", "{{way}}"], parameters: {{habit: tidy, way: linked}}}}
matrix: {}
measure: {{rounds: {}, max_samples: 1}})",
                             habits_program(), matrix, rounds));
  }

  [[nodiscard]] words statuses(const std::string& parameter) const {
    return query(fmt::format("SELECT json_extract(params, '$.{}'), status FROM cells ORDER BY 1",
                             parameter));
  }

  [[nodiscard]] std::string details() const { return join(query("SELECT detail FROM cells"), " "); }
};

constexpr const char* every_change =
    "what_if: [as_written, non_blocking_streams, pinned_copies, pooled_allocations, prefetched, "
    "zero_copy]";

TEST_CASE("a what_if is measured where the program has its habit, and otherwise unsupported") {
  const auto [habit, applied] = GENERATE(Catch::Generators::table<std::string, words>(
      {{"tidy", {"as_written"}},
       {"streams", {"as_written", "non_blocking_streams"}},
       {"allocates", {"as_written", "pooled_allocations"}},
       {"pageable", {"as_written", "non_blocking_streams", "pinned_copies"}},
       {"managed", {"as_written", "prefetched", "zero_copy"}}}));
  changing_sandbox box;
  CHECK(box.try_habits(fmt::format("{{habit: {}, {}}}", habit, every_change)).status == 0);
  CHECK(box.query("SELECT json_extract(params, '$.what_if') FROM cells "
                  "WHERE status = 'ok' AND detail IS NULL ORDER BY 1") == applied);
  CHECK(box.number("SELECT count(*) FROM cells WHERE status = 'unsupported' "
                   "AND detail LIKE '%changes nothing in this program: %'") ==
        static_cast<double>(6 - applied.size()));
}

TEST_CASE("a what_if reaches a program however that finds the driver's functions") {
  changing_sandbox box;
  box.try_habits(
      "{habit: pageable, what_if: pinned_copies, way: [linked, dlsym, asked, per_thread]}");
  CHECK(box.statuses("way") == words{"asked|ok", "dlsym|ok", "linked|ok", "per_thread|ok"});
}

TEST_CASE("a what_if leaves alone a function of a later version than it knows") {
  changing_sandbox box;
  box.try_habits("{habit: allocates, what_if: pooled_allocations, way: [asked, future]}");
  CHECK(box.statuses("way") == words{"asked|ok", "future|unsupported"});
}

TEST_CASE("a what_if that lets work overtake what it needs is a wrong result, and has no time") {
  const auto [habit, change] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"streams_without_wait", "non_blocking_streams"},
       {"pageable_without_wait", "pinned_copies"}}));
  changing_sandbox box;
  CHECK(box.try_habits(fmt::format("{{habit: {}, what_if: {}}}", habit, change)).status == 1);
  CHECK(box.statuses("what_if") == words{change + "|wrong_result"});
  CHECK_THAT(box.details(), has_text("gets other results from the device"));
  CHECK(box.number("SELECT count(*) FROM results") == 0);
}

TEST_CASE("a what_if under which the host reads its results too early is a wrong result") {
  changing_sandbox box;
  CHECK(box.try_habits("{habit: reads_early, what_if: [pinned_copies, non_blocking_streams]}")
            .status == 1);
  CHECK(box.statuses("what_if") == words{"non_blocking_streams|ok", "pinned_copies|wrong_result"});
  CHECK_THAT(box.details(), has_text("no longer prints \"sum 10 in #\""));
}

TEST_CASE("a what_if that spoils only a written file is a wrong result, and a date spoils none") {
  changing_sandbox box;
  box.write("app", fmt::format("(date +%s; '{}' reads_early) >'{}'\nsleep 0.4", habits_program(),
                               box.path("sums").string()));
  // With a NUL it is no text, and all is in one block, so there the date and the time are left out.
  box.write("raw", fmt::format("('{}' reads_early | cut -c 1-7; printf '\\0') >'{}'",
                               habits_program(), box.path("sums").string()));
  box.sweep(R"(
plugin: command
command: {run: [sh, "{script}"], files: [app, raw], parameters: [script]}
matrix: {script: [app, raw], what_if: [non_blocking_streams, pinned_copies]}
measure: {rounds: 1, max_samples: 1})");
  CHECK(box.statuses("what_if") == words{"non_blocking_streams|ok", "non_blocking_streams|ok",
                                         "pinned_copies|wrong_result",
                                         "pinned_copies|wrong_result"});
  CHECK_THAT(box.details(), has_text("writes something else to ") && has_text("/sums"));
  CHECK_THAT(read(box.path("sums")), has_text("sum 10"));
}

TEST_CASE("a what_if is unverified if an early read could hide in output that can't be compared") {
  const std::string output = GENERATE("| sed \"s/^/$$ /\"", ">>log");
  changing_sandbox box;
  box.write("app", fmt::format("'{}' reads_early {}", habits_program(), output));
  box.sweep(R"(
plugin: command
command: {run: [sh, app], files: [app]}
matrix: {what_if: pinned_copies}
measure: {rounds: 1, max_samples: 1})");
  CHECK_THAT(box.details(), has_text("unverified: ") && has_text("before that has arrived"));
}

TEST_CASE("work that a what_if leaves pending at the exit is in the program's time") {
  changing_sandbox box;
  REQUIRE(box.try_habits("{habit: leaves_work, what_if: pooled_allocations}").status == 0);
  CHECK(box.number("SELECT value FROM results WHERE metric = 'wall_time'") >= 4 * 50'000);
}

TEST_CASE("a what_if says so where its library never saw a call") {
  changing_sandbox box;
  box.sweep(fmt::format(R"(
plugin: command
command: {{run: [env, LD_PRELOAD=, "{}", streams]}}
matrix: {{what_if: non_blocking_streams}})",
                        habits_program()));
  CHECK_THAT(box.details(), has_text("only in a process whose LD_PRELOAD isn't ours"));
}

TEST_CASE("a what_if whose results can't be checked is unverified in every round") {
  const auto [habit, reason] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"unrepeatable", "differs from one execution to the next"},
       {"without_results", "copies nothing back"}}));
  changing_sandbox box;
  box.try_habits(fmt::format("{{habit: {}, what_if: non_blocking_streams}}", habit), 2);
  CHECK(box.query("SELECT status, substr(detail, 1, 11) FROM cells") == words{"ok|unverified:"});
  CHECK_THAT(box.details(), has_text(reason));
}

TEST_CASE("a what_if keeps a program's buffers, rows and symbols as they were") {
  const auto [habit, change] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"moving_buffers", "pinned_copies"},
       {"rows", "non_blocking_streams"},
       {"finds_next_symbol", "non_blocking_streams"}}));
  changing_sandbox box;
  box.try_habits(fmt::format("{{habit: {}, what_if: {}}}", habit, change));
  CHECK(box.query("SELECT status, detail FROM cells") == words{"ok|NULL"});
}

TEST_CASE("a program that fails only under a what_if has a wrong result") {
  changing_sandbox box;
  box.write("app", fmt::format(R"sh(
[ "$(od -An -N1 -tu1 "$GPUSWEEP_WHAT_IF")" -ne 1 ] && exec '{}' streams)sh",
                               habits_program()));
  box.sweep(R"(
plugin: command
command: {run: [sh, app], files: [app]}
matrix: {what_if: non_blocking_streams}
measure: {rounds: 1})");
  CHECK(box.statuses("what_if") == words{"non_blocking_streams|wrong_result"});
  CHECK_THAT(box.details(), has_text("with non_blocking_streams, sh exited with status 1"));
}

TEST_CASE("a what_if is in force for its own cell's program alone, beside that one's preloads") {
  changing_sandbox box;
  box.sweep(fmt::format(R"(
plugin: command
command:
  build: [sh, -c, 'echo "build $LD_PRELOAD" >>"$0"', "{0}"]
  run: [sh, -c, 'echo "run $LD_PRELOAD" >>"$0"; exec "$1" streams', "{0}", "{1}"]
  env: {{LD_PRELOAD: libm.so.6}}
matrix: {{what_if: [as_written, non_blocking_streams]}}
measure: {{rounds: 2, max_samples: 1, budget: 1ns}})",
                        box.path("log").string(), habits_program()));
  words lines = split(std::string(trim(read(box.path("log")))), '\n');
  std::ranges::sort(lines);
  const std::string changed =
      "run libm.so.6:" +
      fs::canonical(build_directory() / "lib/gpusweep/gpusweep-what_if.so").string();
  // The change is checked once, in three executions.
  CHECK(lines == words{"build libm.so.6", "run libm.so.6", "run libm.so.6", changed, changed,
                       changed, changed, changed});
}

}  // namespace
}  // namespace gpusweep::test
