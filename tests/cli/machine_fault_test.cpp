// A fault of the machine stops a job, and is never a cell's result.
#include <csignal>

#include "support/own_kernels.hpp"
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

// Its figure is test data, and least at x = 30. `build` and `run` come first in those two scripts.
void write_built_program(sandbox& box, const std::string& build, const std::string& run = "") {
  box.write_script("make", build + "\necho t=$(( 100 + ($1 - 30) * ($1 - 30) )) >built");
  box.write_script("app", run + "\ncat built");
  box.write("data", std::string(std::size_t{1} << 20U, 'x'));
  box.write(
      "app.yaml",
      program_experiment("files: [make, app, data], build: [./make, '{x}'], run: [./app, '{x}'], "
                         "parameters: x, metrics: {t: {pattern: 't=([0-9]+)'}}",
                         "x: {from: 1, to: 32, step: 1}", "rounds: 2, min_samples: 1") +
          "tune: {over: x, minimise: t}\n");
}

// With a file system of its own at ./disk, which goes when the command ends.
finished with_small_disk(sandbox& box, const std::string& options, const std::string& command) {
  box.write("on-disk",
            fmt::format("mkdir -p disk && mount -t tmpfs -o {} none disk && {}", options, command));
  return box.shell("unshare -rm sh on-disk");
}

#define SKIP_WITHOUT_MOUNTS(box) \
  SKIP_UNLESS(with_small_disk(box, "size=1m", "true").status == 0, "no user namespaces")

const char* const tune_app = R"("$GPUSWEEP" tune app.yaml --target cpu --seed 1)";

words failed_cells(const sandbox& box) {
  return box.query("SELECT cell, detail FROM cells WHERE status NOT IN ('ok', 'pending')");
}

TEST_CASE("a search keeps only a few copies of a program's files") {
  sandbox box;
  write_built_program(box, "",
                      fmt::format("ls -d ../*/ | wc -l >>'{}'", box.path("copies").string()));
  REQUIRE(box.shell(tune_app).status == 0);
  CHECK(box.query("SELECT cell, tried FROM winners") == words{"x=30|32"});
  CHECK(std::stoi(box.shell("sort -n copies | tail -1").out) <= 12);
}

TEST_CASE("a search keeps the written files of only a few cells") {
  sandbox box;
  write_built_program(box, "",
                      fmt::format("[ -e input ] || ./make $1; touch input; "
                                  "ls -d ../cells/*/ | wc -l >>'{}'",
                                  box.path("kept").string()));
  box.write("app.yaml", replace_all(read(box.path("app.yaml")), "build: [./make, '{x}'], ", ""));
  REQUIRE(box.shell(tune_app).status == 0);
  CHECK(box.query("SELECT cell, tried FROM winners") == words{"x=30|32"});
  const int most = std::stoi(box.shell("sort -n kept | tail -1").out);
  CHECK(most > 0);
  CHECK(most <= 12);
}

TEST_CASE("a disk with room for a few copies is enough for any number of builds") {
  sandbox box;
  SKIP_WITHOUT_MOUNTS(box);
  write_built_program(box, "");
  const finished done = with_small_disk(
      box, "size=5m",
      fmt::format(R"(export TMPDIR="$PWD/disk" && {} && )"
                  R"("$GPUSWEEP" run app.yaml --target cpu --set x=1,2,3,4,5,6,7,8)",
                  tune_app));
  INFO(done.err);
  CHECK(done.status == 0);
  CHECK(box.query("SELECT cell FROM winners") == words{"x=30"});
  CHECK(failed_cells(box).empty());
}

TEST_CASE("a full disk stops a search, which finds the winner when it is resumed") {
  sandbox box;
  SKIP_WITHOUT_MOUNTS(box);
  // The second says nothing of the cause, and the third tidies up after itself.
  const std::string fill = GENERATE("cat /dev/zero >big", "cat /dev/zero >big 2>/dev/null",
                                    "cat /dev/zero >big || ! rm big");
  write_built_program(box, fmt::format(R"([ $1 != 30 ] || [ -z "$FULL" ] || {} || exit 1)", fill));
  const finished stopped =
      with_small_disk(box, "size=32m", fmt::format(R"(FULL=1 TMPDIR="$PWD/disk" {})", tune_app));
  CHECK(stopped.status == 3);
  CHECK_THAT(stopped.err, has_text("No space left on device"));
  CHECK(failed_cells(box).empty());
  CHECK(box.query("SELECT cell FROM winners").empty());

  CHECK(box.run({"tune", "--resume", "1"}).status == 0);
  CHECK(box.query("SELECT cell, tried FROM winners") == words{"x=30|32"});
}

TEST_CASE("what a program reports of the machine is no result of its cell") {
  sandbox box;
  const auto [command, is_of_machine] = GENERATE(Catch::Generators::table<std::string, bool>({
      {"echo 1 | cat >/dev/full", true},
      {"ulimit -n 3; cat built", true},
      {"ulimit -f 1; cat data >copy", true},
      {"echo 'cp: Disk quota exceeded' >&2", true},
      {"echo 'OSError: [Errno 30] Read-only file system' >&2", true},
      {"echo 'cc1plus: out of memory allocating 65536 bytes' >&2", true},
      {"echo 'sh: fork: retry: Resource temporarily unavailable' >&2", true},
      {"echo 'no CUDA-capable device is detected'", true},
      {"echo 'oom_kill 8' >\"$GPUSWEEP_SYSROOT/proc/vmstat\"; kill -9 $$", true},
      {"kill -9 $$", false},
      {"echo 'CUDA error: out of memory' >&2", false},
      {"echo '    3 | puts(\"No space left on device\")' >&2", false},
  }));
  CAPTURE(command);
  box.write("root/proc/vmstat", "pgfault 1\noom_kill 7\n");
  box.env["GPUSWEEP_SYSROOT"] = box.path("root").string();
  box.env["FAULT"] = "1";
  write_built_program(box, "", fmt::format("[ -z \"$FAULT\" ] || {{ {}; exit 1; }}", command));
  CHECK(box.run({"run", "app.yaml", "--target", "cpu", "--set", "x=1"}).status ==
        (is_of_machine ? 3 : 1));
  CHECK(box.query("SELECT status FROM cells") == words{is_of_machine ? "pending" : "error"});
  box.env["FAULT"] = "";
  CHECK(box.run({"run", "--resume", "1"}).status == (is_of_machine ? 0 : 1));
}

TEST_CASE("a full disk is no broken cell, in a comparison or at night") {
  repository box;
  box.configure("experiments: [app.yaml]\nnightly: {targets: [cpu]}");
  REQUIRE(box.run({"nightly"}).status == 0);
  box.write("src/build", "echo 1 | cat >/dev/full\n");
  for (const words& command :
       {words{"run", "--against", "HEAD", "--target", "cpu"}, words{"nightly"}}) {
    const finished done = box.run(command);
    CHECK(done.status == 3);
    CHECK_THAT(done.err, has_text("No space left on device"));
    CHECK_THAT(done.out, !has_text("broken"));
  }
  CHECK(failed_cells(box).empty());
}

TEST_CASE("a cell that fails as its target is lost has no result") {
  sandbox box;
  fs::create_directory(box.path("plugins"));
  fs::copy(build_directory() / "tests/plugins/scripted", box.path("plugins/scripted"));
  box.write("gpusweep.yaml", "plugin_paths: [plugins]");
  box.write("sweep.yaml", "plugin: scripted\nmatrix: {behaviour: hang}\nmeasure: {rounds: 1}");
  const pid_t process = box.start({"run", "sweep.yaml", "--target", "cpu"});
  REQUIRE(eventually([&] { return !box.calls().empty(); }));
  fs::remove(box.path("plugins/scripted/cpu.so"));
  kill(box.calls().back().worker, SIGKILL);
  CHECK(box.finish(process).status == 3);
  CHECK(box.query("SELECT status FROM cells") == words{"pending"});
}

TEST_CASE("a compiler that runs out of disk fails no kernel") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  SKIP_WITHOUT_MOUNTS(box);
  box.env["GPUSWEEP_COMPILER"] = "nvcc";
  box.write("k.cu", "__global__ void k() {}");
  box.write("k.yaml", "plugin: compiling\nkernels: {k: {source: k.cu}}\nmatrix: {kernel: k}");
  const finished stopped = with_small_disk(
      box, "size=400k",
      R"(GPUSWEEP_CACHE="$PWD/disk" TMPDIR="$PWD/disk" "$GPUSWEEP" run k.yaml --target cpu)");
  INFO(stopped.err);
  CHECK(stopped.status == 3);
  CHECK(failed_cells(box).empty());
  CHECK(box.run({"run", "--resume", "1"}).status == 0);
}

}  // namespace
}  // namespace gpusweep::test
