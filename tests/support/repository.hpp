#pragma once

#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/programs.hpp"

namespace gpusweep::test {

// A git repository with a program that prints the product of the numbers in src/*.cost, and of the
// one in `machine`, which leads out of the repository. That is test data, not a measurement.
struct repository : sandbox {
  repository() {
    for (const char* role : {"AUTHOR", "COMMITTER"}) {
      env[fmt::format("GIT_{}_NAME", role)] = "test";
      env[fmt::format("GIT_{}_EMAIL", role)] = "test@example.org";
    }
    env["GIT_CONFIG_GLOBAL"] = "/dev/null";
    write(".gitignore", "/*\n!/.git?*\n!/*.yaml\n/gpusweep.yaml\n!/src\n!/notes\n!/plugin\n");
    host.write("machine", "1\n");
    fs::create_symlink(host.path("machine"), path("machine"));
    write("src/base.cost", "100\n");
    write("src/build", "true\n");
    write(
        "src/app",
        fmt::format(R"(cat src/*.cost '{}' | awk -v p="$1" '{{ p *= $1 }} END {{ print "t=" p }}')",
                    host.path("machine").string()));
    describe("n: 1");
    git("init -q -b main");
    first = commit("Begin");
  }

  void describe(const std::string& matrix, const std::string& measure = "rounds: 3") const {
    write("app.yaml", program_experiment(
                          "files: src, build: [sh, src/build], run: [sh, src/app, '{n}'], "
                          "parameters: n, metrics: {latency: {pattern: 't=([0-9.]+)', unit: ms}}",
                          matrix, measure + ", min_samples: 1"));
  }

  std::string git(const std::string& arguments) {
    const finished done = shell("git " + arguments);
    INFO(done.err);
    REQUIRE(done.status == 0);
    return std::string(trim(done.out));
  }

  // Gives its hash.
  std::string commit(const std::string& subject) {
    return git(fmt::format("add -A && git commit -q --allow-empty -m '{}' && git rev-parse HEAD",
                           subject));
  }

  std::string slow_down(const std::string& name, double factor) {
    write("src/" + name + ".cost", fmt::format("{}\n", factor));
    return commit("Add " + name);
  }

  // Commits that change the program, but not its figure.
  void tinker(int count, const std::string& file = "src/comment") {
    for (int i = 0; i < count; ++i) {
      write(file, read(path(file)) + "more\n");
      commit("Edit " + file);
    }
  }

  // Everything of git's and of the working tree.
  std::string state() { return shell("find .git src app.yaml -type f | sort | xargs cksum").out; }

  // Some columns of CSV output, joined with "|".
  words columns(const finished& done, const std::string& selection) {
    write("out.csv", done.out);
    const std::string rows =
        shell(fmt::format(R"(sqlite3 :memory: '.import --csv out.csv t' "{}")", selection)).out;
    return rows.empty() ? words() : split(trim(rows), '\n');
  }

  temporary_directory host;
  std::string first;
};

// The working tree is 10% slower than its commit.
inline void check_comparison_on(repository& box, const std::string& target) {
  box.write("src/more.cost", "1.1\n");
  const finished done =
      box.run({"run", "app.yaml", "--against", "HEAD", "--target", target, "--format", "csv"});
  INFO(done.err);
  CHECK(done.status == 1);
  CHECK(box.columns(done,
                    "SELECT verdict, round(a), round(ratio, 3) FROM t WHERE decides = 'true'") ==
        words{"regressed|100000.0|1.1"});
}

}  // namespace gpusweep::test
