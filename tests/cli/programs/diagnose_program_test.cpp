// `diagnose` on programs that run, against stand-ins for the driver and for CUPTI.
#include <csignal>

#include "support/diagnosed_programs.hpp"

namespace gpusweep::test {
namespace {

class diagnosing_sandbox : public sandbox_with_cupti {
 public:
  static words command_for(const words& program, const words& options = {}) {
    words all{"diagnose", "--target", "cpu", "--format", "json"};
    all.insert(all.end(), options.begin(), options.end());
    all.emplace_back("--");
    all.insert(all.end(), program.begin(), program.end());
    return all;
  }

  finished diagnose(const words& program, const words& options = {}) {
    return run(command_for(program, options));
  }

  finished diagnose_habit(const std::string& habit, const words& options = {"--rounds", "3"}) {
    return diagnose({habits_program(), habit}, options);
  }
};

std::string place_of_habit(const std::string& rule) {
  return planted_place(source_directory() / "tests/plugins/fake_driver/habits.cpp", rule);
}

TEST_CASE("diagnose names a running program's cause with its line, and measures the fix") {
  SKIP_WITHOUT_TRACING();
  const auto [habit, rule, change] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>(
          {{"streams", "default_stream", "non_blocking_streams"},
           {"allocates", "allocates_in_loop", "pooled_allocations"},
           {"pageable", "pageable_copies", "pinned_copies"},
           {"managed", "managed_faults", "prefetched"}}));
  diagnosing_sandbox box;
  const finished done = box.diagnose_habit(habit);
  const diagnosis_rows rows(done);
  const nlohmann::json cause = rows.row(rule);
  REQUIRE(!cause.is_null());
  CHECK_THAT(cause["place"].get<std::string>(), Catch::EndsWith(place_of_habit(rule)));
  CHECK(cause["at_most"] > 0);
  CHECK(cause["ci_low"] <= cause["gain"]);
  CHECK(cause["gain"] <= cause["ci_high"]);
  CHECK_THAT(
      cause["finding"].get<std::string>(),
      has_text("With " + change) && has_text("3 rounds, and it copied back and printed the same"));
  CHECK(rows.row("kernel", "step")["count"] == 12);
  CHECK(done.err.find("several times") < done.err.find("trying " + change));
  CHECK_THAT(box.run({"explain"}).out,
             has_text("a measured gain of") && has_text("With " + change));
}

TEST_CASE("a diagnosed program is stored as a run of its target, with shares that add up") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  const diagnosis_rows rows(box.diagnose_habit("tidy"));
  CHECK(rows.row("time", "kernels")["time"] == 12 * 5000);
  double total_us = 0;
  for (const char* share : {"start_up", "kernels", "copies", "idle", "exit"})
    total_us += rows.row("time", share)["time"].get<double>();
  CHECK(total_us == Approx(box.number("SELECT value FROM results WHERE metric = 'wall_time'")));
  CHECK(box.query("SELECT DISTINCT experiment, target = 'trace' FROM results") ==
        words{"diagnose fake_habits|0"});
  REQUIRE(box.run({"timeline", "-o", "line.json"}).status == 0);
  CHECK_THAT(read(box.path("line.json")), has_text("cuLaunchKernel"));
  CHECK(box.run({"report", "-o", "report.html"}).status == 0);
}

TEST_CASE("a change that alters a program's results gets no gain, and a doubt is told") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  nlohmann::json cause =
      diagnosis_rows(box.diagnose_habit("streams_without_wait")).row("default_stream");
  CHECK(cause["gain"].is_null());
  CHECK_THAT(cause["finding"].get<std::string>(), has_text("gets other results from the device"));

  cause = diagnosis_rows(box.diagnose_habit("unrepeatable")).row("default_stream");
  CHECK(!cause["gain"].is_null());
  CHECK_THAT(cause["finding"].get<std::string>(), has_text("results can't be checked"));
}

TEST_CASE("with --no-what-if a program runs once, in this directory and with its words as given") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  const bool has_cupti = GENERATE(true, false);
  if (!has_cupti) box.env["GPUSWEEP_CUPTI"] = "none";
  const finished done = box.diagnose({"sh", "-c", R"(echo "$*" >>ran; exec "$0" streams)",
                                      habits_program(), "{n}", "--help", "--", "$(id)"},
                                     {"--no-what-if"});
  CHECK(diagnosis_rows(done).row(has_cupti ? "default_stream" : "calls").at("gain").is_null());
  CHECK(read(box.path("ran")) == "{n} --help -- $(id)\n");
  CHECK_THAT(done.err, !has_text("several times"));
}

TEST_CASE("a program that fails when it runs again gets its diagnosis, and no gain") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  const finished done =
      box.diagnose({"sh", "-c", R"(mkdir out && exec "$0" streams)", habits_program()});
  const nlohmann::json cause = diagnosis_rows(done).row("default_stream");
  CHECK(cause["gain"].is_null());
  CHECK_THAT(cause["finding"].get<std::string>(), has_text("exited with status 1"));
}

TEST_CASE("diagnose records every process of a program, and a forked child spoils nothing") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  const finished done =
      box.diagnose({"sh", "-c", R"("$0" forks & "$0" tidy; wait)", habits_program()});
  CHECK(diagnosis_rows(done).row("kernel", "step")["count"] == 24);
  CHECK_THAT(done.err, !has_text("exit handlers"));
}

TEST_CASE("a fix wins in each of a script's programs that run one after the other") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  const diagnosis_rows rows(box.diagnose(
      {"sh", "-c", R"("$0" allocates; "$0" without_results)", habits_program()}, {"--no-what-if"}));
  CHECK(!rows.row("allocates_in_loop").is_null());
}

TEST_CASE("a call from a plugin that is unloaded keeps its own line") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  const std::string plugin = R"(extern "C" void work() {
  fake_function kernel{__builtin_strdup("step")};
  void* values[3] = {};
  void* arguments[] = {values, values + 1, values + 2};
  cuLaunchKernel(&kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
})";
  box.write("a.cpp", plugin);
  box.write("b.cpp", plugin);
  box.write("host.cpp", R"(#include <dlfcn.h>
int main(int count, char** words) {
  cuInit(0);
  for (int i = 1; i < count; ++i) {
    void* plugin = dlopen(words[i], RTLD_NOW);
    ((void (*)())dlsym(plugin, "work"))();
    dlclose(plugin);
  }
})");
  REQUIRE(box.shell(fmt::format(R"(set -- -g -include '{0}/tests/plugins/fake_driver/driver.hpp' \
                                     '{1}/libcuda.so.1' -Wl,-rpath,'{1}' -ldl &&
                                   g++ -shared -fPIC a.cpp -o a.so "$@" &&
                                   g++ -shared -fPIC b.cpp -o b.so "$@" && g++ host.cpp -o host "$@")",
                                source_directory().string(),
                                (build_directory() / "tests/fake_driver").string()))
              .status == 0);
  REQUIRE(box.diagnose({"./host", "./a.so", "./b.so"}).status == 0);
  CHECK_THAT(box.query("SELECT data FROM attachments WHERE name = 'timeline'").at(0),
             has_text("place=a.cpp:5") && has_text("place=b.cpp:5"));
}

TEST_CASE("a program that crashes or calls _exit leaves what it had recorded") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  const std::string habit = GENERATE("crashes", "leaves_at_once");
  const finished done = box.diagnose_habit(habit);
  CHECK(diagnosis_rows(done).row("kernel", "step")["count"] > 0);
  CHECK_THAT(done.err, has_text("ended without running exit handlers"));
  CHECK((done.err.find("was killed by signal 6") != std::string::npos) == (habit == "crashes"));
}

TEST_CASE("a program that never ends is recorded for a duration, or until Ctrl-C") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  const words program{"sh", "-c", R"(echo $$ >pid; exec "$0" endless)", habits_program()};
  finished done;
  SECTION("a duration") {
    done = box.diagnose(program, {"--duration", "2s"});
  }
  SECTION("Ctrl-C") {
    const pid_t running = box.start(diagnosing_sandbox::command_for(program));
    REQUIRE(eventually([&] { return fs::exists(box.path("running")); }));
    kill(running, SIGINT);
    done = box.finish(running);
  }
  CHECK(diagnosis_rows(done).row("kernel", "step")["count"] > 0);
  CHECK_THAT(done.err, has_text("The program was stopped") && !has_text("exit handlers"));
  CHECK(!is_running(std::stoi(read(box.path("pid")))));
}

TEST_CASE("diagnose says so of a program that uses no GPU, and refuses one that can't start") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  finished done = box.diagnose({"true"});
  CHECK(diagnosis_rows(done).causes().empty());
  CHECK_THAT(done.err, has_text("never used CUDA"));
  CHECK_THAT(box.diagnose_habit("only_starts").err, has_text("started CUDA, but no kernel"));

  done = box.diagnose({"./missing"});
  CHECK(done.status == 2);
  CHECK_THAT(done.err, has_text("./missing can't be started") && has_text("No such file"));
  done = box.run({"diagnose", habits_program()});
  CHECK(done.status == 2);
  CHECK_THAT(done.err, has_text("To run it, write `gpusweep diagnose -- "));
  CHECK(box.diagnose({"true"}, {"--duration", "0s"}).status == 2);
  CHECK(box.run({"diagnose"}).status == 2);
  CHECK(box.run({"diagnose", "--"}).status == 2);
  CHECK(box.run({"diagnose", "python3", "train.py"}).status == 2);
}

TEST_CASE("a diagnosed program reads a file that is redirected, and is otherwise told of") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  CHECK_THAT(box.diagnose_habit("reads_input").err,
             has_text("exited with status 4") && has_text("standard input was empty"));
  box.write("my input", "x");
  const std::string command =
      fmt::format("'{}' diagnose --target cpu --format json -- '{}' reads_input",
                  (build_directory() / "gpusweep").string(), habits_program());
  CHECK(diagnosis_rows(box.shell(command + " <'my input'")).row("kernel", "step")["count"] == 12);
  CHECK_THAT(box.shell("echo x | " + command).err, has_text("that is a pipe and no file"));
}

TEST_CASE("without CUPTI, diagnose gives the host's calls and what the changes gain") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  box.env["GPUSWEEP_CUPTI"] = "none";
  const finished done = box.diagnose_habit("allocates");
  const diagnosis_rows rows(done);
  CHECK(rows.row("calls", "launches")["count"] == 12);
  CHECK(rows.row("calls", "allocations")["count"] == 25);
  CHECK(rows.row("time").is_null());
  CHECK_THAT(done.err, has_text("There is no trace, since the target has no CUPTI"));
  CHECK_THAT(done.out + done.err, has_text("With pooled_allocations, its work took"));
  CHECK(box.query("SELECT metric FROM results") == words{"wall_time"});
  CHECK(box.run({"explain"}).status == 0);
  CHECK(box.run({"report", "-o", "report.html"}).status == 0);
}

TEST_CASE("a program that runs its own profiler is counted instead, unless it may run only once") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  finished done = box.diagnose_habit("profiles_itself");
  CHECK(diagnosis_rows(done).row("calls", "launches")["count"] == 12);
  CHECK_THAT(done.err, has_text("There is no trace, since the program uses CUPTI itself"));

  done = box.diagnose_habit("profiles_itself", {"--no-what-if"});
  CHECK(diagnosis_rows(done).row("calls").is_null());
  CHECK_THAT(done.err, has_text("would take another execution") && !has_text("never used CUDA"));
}

TEST_CASE("diagnose builds and records one cell of an experiment") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  box.write("app.yaml", fmt::format(R"(
plugin: command
command: {{build: [ln, -s, "{}", app], run: [./app, "{{habit}}"], parameters: [habit]}}
matrix: {{habit: [tidy, allocates], what_if: [as_written, pooled_allocations]}})",
                                    habits_program()));
  const words command{"diagnose", "app.yaml", "--target", "cpu", "--format", "json"};
  const finished refused = box.run(command);
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has_text("that is 2 cells; choose one with --only"));

  words chosen = command;
  chosen.insert(chosen.end(), {"--only", "habit=allocates", "--rounds", "3"});
  CHECK(!diagnosis_rows(box.run(chosen)).row("allocates_in_loop")["gain"].is_null());
  CHECK(box.query("SELECT DISTINCT experiment FROM results") ==
        words{"diagnose app habit=allocates"});

  chosen.insert(chosen.end(), {"--only", "what_if=pooled_allocations"});
  CHECK(diagnosis_rows(box.run(chosen)).row("allocates_in_loop").is_null());

  box.write("kernels.yaml", one_cell);
  CHECK_THAT(box.run({"diagnose", "kernels.yaml"}).err, has_text("has a program to diagnose"));
}

TEST_CASE("a command with trace gets its causes in explain, once for all cells") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  const auto explained = [&](const char* measure) {
    const finished done = box.sweep(fmt::format(R"(
plugin: command
command: {{run: ["{}", streams, "{{way}}"], parameters: [way], trace: true}}
matrix: {{way: [linked, asked]}}
measure: {{rounds: 1, max_samples: 1, {}}})",
                                                habits_program(), measure));
    REQUIRE(done.status == 0);
    return box.run({"explain", "--format", "json"}).out;
  };
  const std::string rows = explained("");
  CHECK_THAT(rows, has_text("With way=") && has_text(place_of_habit("default_stream")));
  CHECK(rows.find("\"default_stream\"") == rows.rfind("\"default_stream\""));
  CHECK(box.query("SELECT DISTINCT name FROM attachments") == words{"diagnosis"});
  CHECK(box.query("SELECT DISTINCT metric FROM results WHERE metric LIKE 'traced_%_time%' AND "
                  "value >= 0 ORDER BY 1") ==
        words{"traced_copy_time:to_host", "traced_wait_time:device"});
  CHECK_THAT(explained("diagnose: false"), !has_text("default_stream"));
}

TEST_CASE("a diagnosed program's secrets are neither shown nor stored") {
  SKIP_WITHOUT_TRACING();
  diagnosing_sandbox box;
  const std::string secret = "hunter2hunter2hunter2";
  const finished done = box.run({"diagnose", "--target", "cpu", "--", "sh", "-c",
                                 R"(echo "$*"; exit 1)", "sh", "--token", secret});
  CHECK(done.status == 0);
  CHECK_THAT(done.out + done.err, has_text("exited with status 1") && !has_text(secret));
  CHECK_THAT(box.shell("cat gpusweep.db*").out, !has_text(secret));
}

}  // namespace
}  // namespace gpusweep::test
