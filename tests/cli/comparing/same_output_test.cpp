// What the orchestrator does with a plugin's baselines, memos, risks and sanitizer.
#include <csignal>

#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

std::string audited_experiment(const std::string& axes, const std::string& rest = "",
                               const std::string& check = "") {
  return fmt::format(
      "plugin: auditing\nkernels: {{k: {{source: src/k.cu, parameters: {{gives: 1, cost: "
      "10}}{}}}}}\n"
      "matrix: {{kernel: k{}}}\n{}",
      check, axes, rest);
}

struct audited_repository : repository {
  audited_repository() {
    write("app.yaml", audited_experiment("", "measure: {rounds: 3}"));
    write("src/k.cu", "// sums\n__global__ void k() {}\n// a long way to do it\n");
    first = commit("Add a kernel");
  }

  finished on_cpu(words arguments) {
    arguments.insert(arguments.end(), {"app.yaml", "--target", "cpu"});
    return run(arguments);
  }

  // It reports a race where the cost is 2.
  void install_sanitizer() {
    write("sanitizer", R"sh(#!/bin/sh
tool=$2 log=$4
eval "worker=\${$#}"
"$worker" 2>"$log.seen"
if [ -e "$0.stalls" ] && grep -qx cost=2 "$log.seen"; then mv "$0.stalls" "$0.stalled"; exec sleep 20; fi
echo "========= COMPUTE-SANITIZER" >"$log"
if [ "$tool" = racecheck ] && grep -qx cost=2 "$log.seen"; then
  echo "========= Error: Race reported between Write access at k()+0x10 in /tmp/x/sources/k.cu:3"
  echo "=========     and Read access at k()+0x20 in /tmp/x/sources/k.cu:4 [8 hazards]"
  echo "========= "
  echo "========= RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)"
else
  echo "========= ERROR SUMMARY: 0 errors"
fi >>"$log"
)sh");
    fs::permissions(path("sanitizer"), fs::perms::owner_all);
    env["GPUSWEEP_SANITIZER"] = path("sanitizer");
  }

  // While the sanitizer has the cell whose cost is 2.
  void interrupt(const std::string& command, int signal) {
    write("sanitizer.stalls", "");
    const pid_t process = start({command, "app.yaml", "--target", "cpu"});
    REQUIRE(eventually([&] { return fs::exists(path("sanitizer.stalled")); }));
    kill(process, signal);
    REQUIRE(finish(process).status != 0);
  }
};

TEST_CASE("a faster kernel with another output is no improvement, unless that is allowed") {
  audited_repository box;
  box.write("src/k.cu", "// sums\n__global__ void k() {}\n");
  const finished same = box.on_cpu({"run", "--against=HEAD"});
  CHECK(same.status == 0);
  CHECK(same.out.starts_with("No regression: 1 cell improved\n"));

  box.write("src/k.cu", "// half\n__global__ void k() {}\n");
  const finished other = box.on_cpu({"run", "--against=HEAD", "--format=csv", "--junit=j.xml"});
  CHECK(other.status == 1);
  CHECK(box.columns(other, "SELECT verdict, note FROM t") ==
        words{"output_changed|y differs from that of the base"});
  CHECK_THAT(box.shell("xmllint --xpath 'string(//testcase/failure)' j.xml").out,
             has_text("output_changed: y differs"));
  CHECK(box.on_cpu({"run", "--against=HEAD"}).out.starts_with("The output has changed: 1 cell"));

  const finished meant = box.on_cpu({"run", "--against=HEAD", "--allow-output-change"});
  CHECK(meant.status == 0);
  CHECK(meant.out.starts_with("No regression: 1 cell improved (1 unverified)\n"));
}

TEST_CASE("outputs that can't be held against the base's are not compared") {
  audited_repository box;
  const auto link = [&](const std::string& folder) {
    box.write("app.yaml", audited_experiment("", "measure: {rounds: 3}",
                                             ", call: k, options: [-L" + folder + ']'));
  };
  link("/opt/first");
  box.commit("Call a library");
  link("/opt/second");
  box.write("src/k.cu", "// half\n__global__ void k() {}\n");
  const finished blind = box.on_cpu({"run", "--against=HEAD", "--format=csv"});
  CHECK(blind.status == 1);
  CHECK_THAT(box.columns(blind, "SELECT verdict, note FROM t WHERE metric = 'reading'").at(0),
             has_text("not_compared|its outputs can't be compared, since it has other shared"));
  CHECK(box.on_cpu({"run", "--against=HEAD", "--allow-output-change"}).status == 0);
}

TEST_CASE("bisect names the commit that changed an output, and a slowdown behind it") {
  audited_repository box;
  box.tinker(2, "src/k.cu");
  box.write("src/k.cu", replace_all(read(box.path("src/k.cu")), "sums", "half"));
  const std::string changed = box.commit("Halve it");
  box.write("src/k.cu", read(box.path("src/k.cu")) + std::string(200, '\n'));
  const std::string slowed = box.commit("Slow it");
  const auto culprits = [&](const words& more) {
    words arguments{"bisect", "--good", box.first, "--margin=50%", "--format=csv"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return box.columns(box.on_cpu(arguments),
                       "SELECT [commit] FROM t WHERE first_bad = 'true' ORDER BY subject");
  };
  CHECK(culprits({}) == words{changed, slowed});
  CHECK(culprits({"--allow-output-change"}) == words{slowed});
}

TEST_CASE("a variant without a check must have the default cell's output") {
  audited_repository box;
  const std::string axes =
      ", both: [{gives: 1, cost: 10}, {gives: 1, cost: 5}, {gives: 2, cost: 1}]";
  const std::string search = "measure: {rounds: 3}\ntune: {over: both}";
  box.env["GPUSWEEP_SANITIZER"] = "none";
  box.write("app.yaml", audited_experiment(axes, search));
  CHECK(box.on_cpu({"tune"}).status == 0);
  CHECK(box.query("SELECT cell FROM winners") == words{"cost=5 gives=1 kernel=k"});
  CHECK(box.query("SELECT status, coalesce(detail, '') FROM cells ORDER BY cell") ==
        words{"wrong_result|y differs from that of the default cell cost=10 gives=1 kernel=k",
              "ok|", "ok|"});

  box.write("app.yaml", audited_experiment(axes, search, ", check: false"));
  CHECK(box.on_cpu({"tune", "--db=other.db"}).status == 0);
  CHECK(box.query("SELECT cell FROM winners", "other.db") == words{"cost=1 gives=2 kernel=k"});
}

TEST_CASE("a crash in a risky step isn't the cell's, and a memo reaches each later round") {
  audited_repository box;
  box.write("src/k.cu", "// fragile\n__global__ void k() {}\n");
  CHECK(box.on_cpu({"run"}).status == 0);
  CHECK(box.query("SELECT value FROM rounds WHERE metric = 'rounds_seen' ORDER BY round") ==
        words{"1.0", "2.0", "3.0"});
}

TEST_CASE("a cell that the sanitizer faults, or can't check, has no time") {
  audited_repository box;
  box.install_sanitizer();
  const std::string rounds = GENERATE("1", "3");
  box.write("app.yaml", audited_experiment(", cost: [2, 3]",
                                           "measure: {sanitize: true, rounds: " + rounds + "}"));
  CHECK(box.on_cpu({"run", "--only=cost=3"}).status == 0);
  CHECK(box.on_cpu({"run", "--only=cost=2"}).status == 1);
  CHECK(
      box.query("SELECT status, coalesce(detail, '') FROM cells ORDER BY cell") ==
      words{"wrong_result|compute-sanitizer's racecheck found: Error: Race reported between Write "
            "access at k()+0x10 in k.cu:3 and Read access at k()+0x20 in k.cu:4 [8 hazards]",
            "ok|"});
  for (const std::string view : {"results", "rounds"}) {
    CHECK(box.query("SELECT DISTINCT cell FROM " + view + " WHERE value IS NOT NULL") ==
          words{"cost=3 gives=1 kernel=k"});
  }
  box.write("app.yaml",
            audited_experiment(", cost: 2", "measure: {sanitize: true, rounds: " + rounds + "}"));
  CHECK(box.on_cpu({"run"}).status == 1);
  CHECK(box.query("SELECT cell FROM latest WHERE value IS NULL AND metric = 'reading'").size() ==
        1);
  for (const char* tool : {"none", "/bin/true"}) {
    box.env["GPUSWEEP_SANITIZER"] = tool;
    const finished unchecked = box.on_cpu({"run", "--set=cost=3"});
    CHECK(unchecked.status == 1);
    CHECK_THAT(unchecked.err, has_text("compute-sanitizer"));
  }
}

TEST_CASE("a finalist that the sanitizer faults doesn't win") {
  audited_repository box;
  box.install_sanitizer();
  const auto [measure, winner] =
      GENERATE(table<std::string, std::string>({{"", "cost=3"}, {", sanitize: false", "cost=2"}}));
  box.write("app.yaml", audited_experiment(", cost: [2, 3, 10]", "measure: {rounds: 3" + measure +
                                                                     "}\ntune: {over: cost}"));
  CHECK(box.on_cpu({"tune"}).status == 0);
  CHECK(box.query("SELECT cell FROM winners") == words{winner + " gives=1 kernel=k"});
}

TEST_CASE("a resumed run gives the sanitizer the cells that it hadn't judged") {
  audited_repository box;
  box.install_sanitizer();
  const auto [rounds, signal, is_recorded] = GENERATE(table<std::string, int, bool>(
      {{"1", SIGINT, true}, {"3", SIGKILL, true}, {"3", SIGINT, false}}));
  CAPTURE(rounds, signal, is_recorded);
  box.write("app.yaml", audited_experiment(", cost: [2, 3]",
                                           "measure: {sanitize: true, rounds: " + rounds + "}"));
  box.interrupt("run", signal);
  CHECK(box.query("SELECT status FROM cells WHERE cell LIKE 'cost=2%'") == words{"pending"});
  if (!is_recorded) {
    REQUIRE(box.run({"export", "1", "-o", "run.json"}).status == 0);
    REQUIRE(box.run({"remove", "1"}).status == 0);
    REQUIRE(box.run({"import", "run.json"}).status == 0);
  }
  CHECK(box.run({"run", "--resume", "latest"}).status == 1);
  CHECK(box.query("SELECT status, rounds_done FROM cells ORDER BY cell") ==
        words{"wrong_result|0", "ok|" + rounds});
  CHECK(box.query("SELECT cell, rounds FROM results WHERE metric = 'reading'") ==
        words{"cost=3 gives=1 kernel=k|" + rounds});
}

TEST_CASE("a resumed run takes an instrument's missing pass, with its round's memos") {
  audited_repository box;
  box.install_sanitizer();
  box.write("app.yaml",
            audited_experiment(", cost: [2, 3, 4]", "measure: {sanitize: true, rounds: 1}"));
  box.interrupt("run", SIGKILL);
  REQUIRE(box.query("SELECT value FROM rounds WHERE metric = 'rounds_at_end'").empty());
  CHECK(box.run({"run", "--resume", "1"}).status == 1);
  CHECK(box.query("SELECT value, rounds FROM results WHERE metric = 'rounds_at_end'") ==
        words{"1.0|1", "1.0|1"});
}

TEST_CASE("a finalist that the sanitizer faults doesn't win a resumed search") {
  audited_repository box;
  box.install_sanitizer();
  const std::string rounds = GENERATE("1", "3");
  box.write("app.yaml", audited_experiment(", cost: [2, 3, 10]", "measure: {rounds: " + rounds +
                                                                     "}\ntune: {over: cost}"));
  box.interrupt("tune", SIGKILL);
  CHECK(box.run({"tune", "--resume", "1"}).status == 0);
  CHECK(box.query("SELECT cell FROM winners") == words{"cost=3 gives=1 kernel=k"});
}

TEST_CASE("a winner that gave a wrong result is out of the view until it is right again") {
  audited_repository box;
  box.write("app.yaml", audited_experiment(", cost: [2, 3]",
                                           "measure: {rounds: 3, sanitize: false}\n"
                                           "tune: {over: cost}"));
  REQUIRE(box.on_cpu({"tune"}).status == 0);
  const std::string unchecked = read(box.path("app.yaml"));
  const words winner{"cost=2 gives=1 kernel=k"};
  box.write("app.yaml", replace_all(unchecked, "false", "true"));
  box.install_sanitizer();
  REQUIRE(box.on_cpu({"run"}).status == 1);
  CHECK(box.query("SELECT cell FROM winners").empty());

  // An error says nothing about the result.
  box.env["GPUSWEEP_SANITIZER"] = "none";
  REQUIRE(box.on_cpu({"run"}).status == 1);
  CHECK(box.query("SELECT refuted_by FROM newest_winners") == words{"2"});
  CHECK(box.run({"tune", "--emit", "w.json"}).status == 2);

  box.write("app.yaml", unchecked);
  REQUIRE(box.on_cpu({"run"}).status == 0);
  CHECK(box.query("SELECT cell FROM winners") == winner);
}

}  // namespace
}  // namespace gpusweep::test
