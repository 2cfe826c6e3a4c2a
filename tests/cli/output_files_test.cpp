#include <sys/wait.h>
#include <unistd.h>
#include <csignal>

#include "base/system/interrupt.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

struct with_results : sandbox {
  with_results() {
    env["G"] = build_directory() / "gpusweep";
    sweep(one_cell);
  }
};

TEST_CASE("no command writes over a database, also through a link") {
  with_results box;
  box.run({"import", "gpusweep.db", "--db", "new/folder/other.db"});
  fs::create_symlink("new/folder/other.db", box.path("link"));
  const std::string before = read(box.path("link"));
  REQUIRE(!before.empty());
  for (const char* command : {"report", "export"}) {
    for (const char* file : {"new/folder/other.db", "link", "gpusweep.db-wal"})
      CHECK_THAT(box.run({command, "-o", file}).err, has_text("is a database"));
  }
  CHECK(read(box.path("link")) == before);
}

TEST_CASE("a written file keeps its mode, and a failure names its cause and leaves the old one") {
  with_results box;
  REQUIRE(box.run({"export", "-o", "out/all.json"}).status == 0);
  CHECK(box.shell("chmod 600 out/all.json; \"$G\" export -o out/all.json; stat -c %a out/all.json")
            .out == "600\n");
  CHECK_THAT(box.run({"export", "-o", "/dev/full"}).err, has_text("No space left"));
  CHECK_THAT(box.shell("\"$G\" export >/dev/full").err, has_text("No space left"));
  const std::string before = read(box.path("out/all.json"));
  CHECK_THAT(box.shell("ulimit -f 100; \"$G\" report -o out/all.json").err,
             has_text("File too large"));
  CHECK(read(box.path("out/all.json")) == before);
  CHECK(box.shell("ls out").out == "all.json\n");
  CHECK_THAT(box.shell("ulimit -f 100; \"$G\" import out/all.json --db small.db").err,
             has_text("File too large"));
}

TEST_CASE("Ctrl-C leaves no part of a file") {
  const temporary_directory folder;
  const pid_t child = fork();
  if (child == 0) {
    exit_on_interrupt();
    write_whole(folder.path("file"), [](std::ostream& /*out*/) { kill(getpid(), SIGINT); });
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("a number with commas is pointed out, and a plain list isn't") {
  sandbox box;
  box.write("a.yaml", "matrix: {elements: [1,024, 65,536], threads: [128,256,512]}");
  const finished planned = box.run({"plan", "a.yaml"});
  CHECK_THAT(planned.err, has_text("a.yaml:1:21: 1,024 is read as 2 values") &&
                              has_text("65,536") && !has_text("128"));
  CHECK_THAT(box.run({"plan", "a.yaml", "--set", "elements=4,096"}).err,
             has_text("4,096 is read as 2"));
}

TEST_CASE("a kernel's source that git doesn't track makes the run dirty") {
  sandbox box;
  const std::string yaml =
      "kernels: {k: {source: k.cu}}\nmatrix: {kernel: k}\nmeasure: {rounds: 1}";
  box.write("k.cu", "__global__ void k() {}");
  box.write("sweep.yaml", yaml);
  for (const char* added : {"sweep.yaml", "k.cu"}) {
    REQUIRE(
        box.shell(std::string("git init -q && git add ") + added + " && " + commit_all).status ==
        0);
    box.sweep(yaml);
  }
  CHECK(box.query("SELECT git_dirty FROM runs ORDER BY id") == words{"1", "0"});
}

}  // namespace
}  // namespace gpusweep::test
