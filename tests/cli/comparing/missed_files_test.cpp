// A program that seeks a file in its private copy, and does without since `files` leaves it out.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

struct forgetful_project : repository {
  forgetful_project() {
    write(".gitignore",
          "/cache\n/gpusweep.*\n/.out*\n/.err*\n/out.csv\n/*.lock\n/machine\n/reports\n");
  }

  void use(const std::string& program) {
    write("src/app", program + "\necho t=100\n");
    commit("Seek a file");
  }

  finished against(const std::string& file = "app.yaml") {
    return run({"run", file, "--against", "HEAD", "--target", "cpu", "--rounds", "5"});
  }
};

void check_missed(const finished& change, const std::string& file) {
  INFO(change.err);
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("not_compared") && has_text("looks for " + file));
}

TEST_CASE("a changed file that a program seeks in its copy in vain leaves the cell not compared") {
  const auto [program, file] = GENERATE(table<std::string, std::string>({
      {"printf '%s\\n' '-include config.mk' all: | make -sf -", "config.mk"},
      {"[ ! -f config.json ] || cat config.json", "config.json"},
      {"cat flags/*.txt || true", "flags/fast.txt"},
      {"cat *.txt || true", "fast.txt"},
      {"find . -name '*.c' -exec cat {} +", "ops/slow.c"},
      {"python3 -c '\ntry:\n  import quick\nexcept ImportError: pass'", "quick.py"},
      {"python3 -c '\ntry:\n  from quick.a import b\nexcept ImportError: pass'", "quick/a.py"},
  }));
  CAPTURE(program);
  forgetful_project box;
  for (const char* other : {"tool.py", "tools/fast.txt", "config.ini"}) box.write(other, "");
  box.write(file, "");
  box.use(program);
  for (const char* other : {"tool.py", "tools/fast.txt", "config.ini"})
    box.write(other, "# more\n");
  CHECK(box.against().status == 0);
  box.write(file, "# more\n");
  check_missed(box.against(), file);
}

TEST_CASE("a file that the program would list but never open raises no alarm") {
  forgetful_project box;
  box.write("src/Makefile", "app:\ntest: $(wildcard tests/*.c)\n\tcat $^\n");
  box.write("tests/one.c", "");
  box.use("make -sf src/Makefile app");
  box.write("tests/one.c", "// more\n");
  CHECK(box.against().status == 0);
}

TEST_CASE("an untracked file that a program seeks counts, but its contents stay here") {
  forgetful_project box;
  box.write("conf/old.json", "");
  box.use("cat conf/.env conf/new.json || true");
  box.write("conf/.env", "private");
  CHECK(box.against().status == 0);
  box.write("conf/new.json", "private");
  check_missed(box.against(), "conf/new.json");
  CHECK(box.shell("grep -rl private cache").out.empty());
}

TEST_CASE("a file is missed also above the copy, and where only the change seeks it") {
  forgetful_project box;
  box.write("config.json", "1");
  box.write("bench/b.sh", "echo t=100\n");
  box.write("bench/b.yaml",
            program_experiment(
                "files: b.sh, run: [sh, b.sh], metrics: {t: {pattern: 't=([0-9]+)', unit: ms}}", "",
                "rounds: 3, min_samples: 1"));
  box.commit("Add a benchmark");
  box.write("bench/b.sh", "[ ! -f ../config.json ] || cat ../config.json\necho t=100\n");
  if (GENERATE(false, true)) box.commit("Seek a file");
  box.write("config.json", "2");
  check_missed(box.against("bench/b.yaml"), "config.json");
}

TEST_CASE("a night says once that its program has missed a changed file") {
  forgetful_project box;
  box.write("config.json", "1");
  box.use("[ ! -f config.json ] || cat config.json");
  const words night{"nightly", "app.yaml", "--target", "cpu"};
  REQUIRE(box.run(night).status == 0);
  box.write("config.json", "2");
  box.commit("Change a setting");
  const finished told = box.run(night);
  CHECK(told.status == 1);
  CHECK_THAT(told.out, has_text("looks for config.json"));
  CHECK(box.run(night).status == 0);
}

}  // namespace
}  // namespace gpusweep::test
