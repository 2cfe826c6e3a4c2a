// `plugin: command`, with shell scripts for programs.
#include <csignal>

#include "support/programs.hpp"

namespace gpusweep::test {
namespace {

const char* const printed_time = "metrics: {t: {pattern: 't: (\\S+) ms', unit: ms}}";

// Its script is `app`, which may append to the file $LOG.
struct program_sandbox : sandbox {
  explicit program_sandbox(const std::string& script) {
    write_script("app", script);
    env["LOG"] = path("log");
    env["TMPDIR"] = path("tmp");
    fs::create_directory(path("tmp"));
  }

  finished run_app(const std::string& more, const std::string& matrix = "",
                   const std::string& measure = "rounds: 1") {
    return sweep(program_experiment("files: app, " + more, matrix, measure));
  }

  [[nodiscard]] words log() const { return split(trim(read(path("log"))), '\n'); }
};

TEST_CASE("a value reaches a program as one argument, whatever it holds") {
  sandbox box;
  check_values_arrive_whole(box, "cpu");
}

TEST_CASE("a program that hangs is ended with all its children") {
  sandbox box;
  check_hang_leaves_no_process(box, "cpu");
}

TEST_CASE("wall_time decides for a program that reports nothing, and max_rss is its own") {
  program_sandbox box("sleep 0.05; dd if=/dev/zero of=/dev/null bs=200M count=1");
  REQUIRE(box.run_app("run: ./app").status == 0);
  CHECK(box.query("SELECT metric, unit, decides FROM results ORDER BY 1") ==
        words{"max_rss|B|0", "wall_time|us|1"});
  CHECK(box.number("SELECT value FROM results WHERE metric = 'wall_time'") >= 50e3);
  CHECK(box.number("SELECT value FROM results WHERE metric = 'max_rss'") ==
        Approx(210e6).epsilon(0.1));
  CHECK(fs::is_empty(box.path("tmp")));
}

TEST_CASE("each match in stdout or stderr is a sample, and the declared metrics decide") {
  program_sandbox box(R"(printf 't: 1.5 ms\r\nt: 9 ms, t: 2 ms'; echo '120 fps' >&2)");
  REQUIRE(box.run_app("run: ./app, metrics: {t: {pattern: 't: (\\S+) ms', unit: ms}, "
                      "rate: {pattern: '(\\d+) fps', unit: 1/s}}",
                      "", "rounds: 2")
              .status == 0);
  CHECK(box.query("SELECT metric, unit, value, samples, better FROM results WHERE decides ORDER BY "
                  "1") == words{"rate|1/s|120.0|2|higher", "t|us|2000.0|6|lower"});
}

TEST_CASE("experiments that share a worker keep their own metrics") {
  program_sandbox box("echo 4");
  const auto printing = [](const std::string& name) {
    return "name: " + name + "\n" +
           program_experiment("files: app, run: ./app, metrics: {" + name + ": {pattern: (.+)}}");
  };
  CHECK(box.sweep(printing("a") + "---\n" + printing("b")).status == 0);
  CHECK(box.query("SELECT experiment, metric FROM results WHERE decides ORDER BY 1") ==
        words{"a|a", "b|b"});
}

TEST_CASE("a program is built once for each set of the values that the build names") {
  program_sandbox box(R"sh(echo "t: $(($(cat built) * BATCH)) ms")sh");
  REQUIRE(box.run_app(std::string("build: [sh, -c, 'echo $0 >built; echo $0 $MODE $(set | grep -ci "
                                  "^batch=) >>\"$LOG\"', '{tile}'], run: [./app], parameters: "
                                  "[tile, batch], env: {BATCH: '{batch}', MODE: fast}, ") +
                          printed_time,
                      "tile: [2, 3], batch: [1, 10]", "rounds: 3")
              .status == 0);
  words builds = box.log();
  std::ranges::sort(builds);
  CHECK(builds == words{"2 fast 0", "3 fast 0"});
  CHECK(box.query("SELECT cell, value / 1000 FROM results WHERE metric = 't' ORDER BY value") ==
        words{"batch=1 tile=2|2.0", "batch=1 tile=3|3.0", "batch=10 tile=2|20.0",
              "batch=10 tile=3|30.0"});
  CHECK(!fs::exists(box.path("built")));
}

TEST_CASE("a script that both builds and runs is built for each value of a variable in it") {
  program_sandbox box(R"sh([ "$1" = build ] || exec echo "t: $(cat built) ms"
echo $(($2 * ${BATCH:-1})) >built)sh");
  REQUIRE(box.run_app(std::string("build: [./app, build, '{tile}'], run: [./app], parameters: "
                                  "[tile, batch], env: {BATCH: '{batch}'}, ") +
                          printed_time,
                      "tile: 2, batch: [1, 10]")
              .status == 0);
  CHECK(box.query("SELECT value / 1000 FROM results WHERE metric = 't' ORDER BY 1") ==
        words{"2.0", "20.0"});
}

TEST_CASE("a cell keeps what its program has written, and sees nothing of another's") {
  const auto [script, builds] = GENERATE(Catch::Generators::table<std::string, std::size_t>(
      {{"[ -e made ] || echo $1 >made; t=$(cat made)", 1},
       {"mkdir -p a/b; [ -L a/b/link ] || ln -s $1 a/b/link; t=$(readlink a/b/link)", 1},
       {"grep -q 0 out/built && echo $1 >out/built; t=$(cat out/built)", 2},
       {"[ ! -d out ] || { rm -r out; echo $1 >made; }; t=$(cat made)", 2}}));
  CAPTURE(script);
  program_sandbox box(script + R"sh(
echo >>rounds; echo "t: $t$(wc -l <rounds) ms"; [ "$(cat place)" = "$(pwd -P)" ])sh");
  REQUIRE(box.run_app(std::string("build: [sh, -c, 'mkdir out; echo 0 >out/built; pwd -P >place; "
                                  "echo built >>\"$LOG\"'], run: [./app, '{n}'], parameters: n, ") +
                          printed_time,
                      "n: [1, 2, 3]", "rounds: 3")
              .status == 0);
  CHECK(
      box.query("SELECT CAST(value / 1000 AS INTEGER) FROM rounds WHERE metric = 't' ORDER BY 1") ==
      words{"11", "12", "13", "21", "22", "23", "31", "32", "33"});
  CHECK(box.log().size() == builds);
  CHECK(fs::is_empty(box.path("tmp")));
}

TEST_CASE("a program without a build compiles for each cell on first use") {
  program_sandbox box(R"sh([ -e cache ] || echo "t: $1 ms" >cache; cat cache)sh");
  REQUIRE(box.run_app(std::string("run: [./app, '{n}'], parameters: n, ") + printed_time,
                      "n: [8, 64]", "rounds: 2")
              .status == 0);
  CHECK(box.query("SELECT value / 1000 FROM results WHERE metric = 't' ORDER BY 1") ==
        words{"8.0", "64.0"});
}

TEST_CASE("files keep their places around the experiment's own directory") {
  sandbox box;
  fs::create_directories(box.path(".git"));
  fs::create_directories(box.path("src/empty"));
  box.write("src/figure", "t: 7 ms");
  box.write(
      "bench/e.yaml",
      program_experiment(std::string("files: [../src], run: [sh, -c, 'test -d ../src/empty && "
                                     "cat ../src/figure'], ") +
                         printed_time));
  CHECK(box.run({"run", "bench/e.yaml", "--target", "cpu"}).status == 0);
  CHECK(box.number("SELECT value FROM results WHERE metric = 't'") == 7000);
  CHECK(box.query("SELECT path FROM sources") == words{"../src/figure"});
}

TEST_CASE("a program's failure is an error that ends with its last words") {
  const auto [script, more, detail] = GENERATE(Catch::Generators::table<std::string, std::string,
                                                                        std::string>(
      {{"echo no device >&2; exit 3", "run: ./app",
        "./app exited with status 3; its last output was: no device"},
       {"kill -SEGV $$", "run: ./app", "./app was killed by signal 11 (Segmentation fault)"},
       {"echo a.c: oops; false", "build: ./app, run: 'true'",
        "the build failed: ./app exited with status 1; its last output was: a.c: oops"},
       {"echo done", "run: ./app, metrics: {t: {pattern: 't=(.)'}}",
        "the pattern of t, 't=(.)', never matched; its last output was: done"},
       {"echo t=nan", "run: ./app, metrics: {t: {pattern: 't=(.+)'}}",
        "the pattern of t found \"nan\", which is no finite number; its last output was: t=nan"},
       {"echo done", "run: ./app, results: out.json",
        "./app wrote no out.json; its last output was: done"},
       {"true", "run: ./other",
        "./other can't be started: No such file or directory. A file of your own must be listed "
        "in `files`, and named with a slash, as in ./program"}}));
  program_sandbox box(script);
  CHECK(box.run_app(more).status == 1);
  CHECK(box.query("SELECT status, detail FROM cells") == words{"error|" + detail});
  CHECK(box.query("SELECT * FROM results").empty());
}

TEST_CASE("a program may use every core, and isn't given the worker's descriptors") {
  const std::string facts = "nproc; readlink /proc/self/fd/[3-9] /proc/self/fd/??*; cat";
  program_sandbox box("(" + facts + R"() >"$LOG")");
  REQUIRE(box.run_app("run: ./app").status == 0);
  // Whatever started the test may have left some open.
  const words inherited = split(trim(box.shell("(" + facts + ") </dev/null").out), '\n');
  CHECK(box.log().at(0) == inherited.at(0));
  for (const std::string& each : box.log()) CHECK(std::ranges::count(inherited, each) > 0);
}

TEST_CASE("gigabytes of output fill no memory, and the figure after them is found") {
  // The worker is the parent of the launcher, which is the program's.
  program_sandbox box(R"(head -c 2G /dev/zero; echo "t: 5 ms"
worker=$(awk '/^PPid/ { print $2 }' /proc/$PPID/status); grep VmHWM "/proc/$worker/status")");
  box.env["ASAN_OPTIONS"] = "quarantine_size_mb=1";
  REQUIRE(box.run_app("run: ./app, metrics: {t: {pattern: 't: (.) ms', unit: ms}, "
                      "worker: {pattern: 'VmHWM:\\s*(\\d+) kB'}}",
                      "", "rounds: 1, timeout: 5min")
              .status == 0);
  CHECK(box.number("SELECT value FROM results WHERE metric = 't'") == 5000);
  CHECK(box.number("SELECT value FROM results WHERE metric = 'worker'") < 200e3);
}

TEST_CASE("a variable reaches a script that the build's own script calls") {
  sandbox box;
  box.write("build", "sh generate.sh\n");
  box.write("generate.sh", "echo t=${TILE:-1} >out\n");
  box.sweep(program_experiment(
      "files: [build, generate.sh], build: [sh, build], run: [cat, out], parameters: tile, "
      "env: {TILE: '{tile}'}, metrics: {t: {pattern: 't=(.)'}}",
      "tile: [2, 3]"));
  CHECK(box.query("SELECT value FROM results WHERE decides ORDER BY 1") == words{"2.0", "3.0"});
}

TEST_CASE("commands that only read never start a program") {
  program_sandbox box(R"(echo started >>"$LOG")");
  REQUIRE(box.run_app("build: ./app, run: ./app").status == 0);
  fs::remove(box.path("log"));
  for (const words& command : std::vector<words>{{"plan", "sweep.yaml"},
                                                 {"show"},
                                                 {"explain"},
                                                 {"history"},
                                                 {"export", "-o", "run.json"},
                                                 {"import", "run.json", "--db", "other.db"},
                                                 {"show", "--db", "other.db"}})
    CHECK(box.run(command).status == 0);
  box.run({"report", "-o", "report.html"});
  CHECK(!fs::exists(box.path("log")));
}

TEST_CASE("a program's own names survive an export as CSV") {
  program_sandbox box(R"(echo "t: $1 ms")");
  REQUIRE(box.run_app(std::string("run: [./app, '{n}'], parameters: n, metrics: {t: {pattern: "
                                  "'t: (\\S+)', better: higher}}"),
                      "n: [1, 2.50]")
              .status == 0);
  REQUIRE(box.run({"export", "-o", "all.csv"}).status == 0);
  CHECK(box.run({"import", "all.csv", "--db", "other.db"}).status == 0);
  const std::string figures =
      "SELECT cell, metric, unit, better, decides FROM results ORDER BY 1, 2";
  CHECK(box.query(figures, "other.db") == box.query(figures));
  CHECK_THAT(box.run({"history", "--only", "n=2.50", "--format", "csv"}).out, has_text("n=2.50"));
}

TEST_CASE("an interrupted run ends its program, and resumes only with the same files") {
  program_sandbox box(R"(echo $$ >>"$LOG"; [ $(wc -l <"$LOG") != 2 ] || sleep 600)");
  box.write("sweep.yaml", program_experiment("files: app, run: ./app", "", "rounds: 3"));
  const pid_t running = box.start({"run", "sweep.yaml", "--target", "cpu"});
  REQUIRE(eventually([&] { return box.log().size() == 2; }));
  kill(running, GENERATE(SIGINT, SIGKILL));
  CHECK(box.finish(running).status != 0);
  CHECK(eventually([&] { return !is_running(std::stoi(box.log()[1])); }));
  CHECK(eventually([&] { return fs::is_empty(box.path("tmp")); }));

  const std::string script = read(box.path("app"));
  box.write("app", script + "# changed");
  CHECK_THAT(box.run({"run", "--resume", "1"}).err,
             has_text("app has changed since the run began"));
  box.write("app", script);
  CHECK(box.run({"run", "--resume", "1"}).status == 0);
  CHECK(box.query("SELECT DISTINCT rounds FROM results") == words{"3"});
}

TEST_CASE("nightly confirms that a program got slower, and diff names its changed file") {
  program_sandbox box("echo t: 10 ms");
  box.write("sweep.yaml", program_experiment(std::string("files: app, run: ./app, ") + printed_time,
                                             "", "rounds: 3"));
  REQUIRE(box.run({"nightly", "sweep.yaml", "--target", "cpu"}).status == 0);
  box.write_script("app", "echo t: 12 ms");
  CHECK(box.run({"nightly", "sweep.yaml", "--target", "cpu"}).status == 1);
  CHECK(box.query("SELECT metric, old_value, new_value, verdict FROM nightly_changes") ==
        words{"t|10000.0|12000.0|regressed"});
  CHECK_THAT(box.run({"diff", "1", "2"}).out, has_text("app of sweep"));
}

TEST_CASE("a program says which instruments it can't have, and keeps its figures") {
  program_sandbox box("echo t: 10 ms");
  box.write("sweep.yaml", program_experiment(std::string("files: app, run: ./app, ") + printed_time,
                                             "", "rounds: 1, timeline: true, counters: true"));
  const finished done = box.run({"run", "sweep.yaml", "--target", "cpu"});
  CHECK(done.status == 0);
  CHECK_THAT(done.err, has_text("no timeline: a program has none") &&
                           has_text("no counters: a program has none"));
  CHECK(box.number("SELECT value FROM results WHERE metric = 't'") == 10000);
}

TEST_CASE("the example program builds, and each tile gets its figures") {
  sandbox box;
  const finished done = box.run({"run", source_directory() / "examples/program/transpose.yaml",
                                 "--target", "cpu", "--rounds", "1", "--set", "size=256"});
  INFO(done.err);
  CHECK(done.status == 0);
  CHECK(box.query("SELECT count(*), min(samples) FROM results WHERE metric = 'latency'") ==
        words{"3|10"});
}

}  // namespace
}  // namespace gpusweep::test
