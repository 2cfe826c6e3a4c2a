#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/server.hpp"
#include "support/tegra_trees.hpp"

namespace gpusweep::test {
namespace {

void write_plugin(const sandbox& box, const std::string& reading) {
  box.write("my plugins/mine/plugin.yaml", "name: mine\nmetrics: {reading: {decides: true}}\n");
  box.write("my plugins/mine/inner/reading.hpp", "const double reading = " + reading + ";\n");
  box.write("my plugins/mine/cpu.cpp", R"(#include "inner/reading.hpp"
#include "sdk/plugin.hpp"
void gpusweep::sdk::measure(const cell&, recorder& out) { out.record("reading", reading); }
)");
}

TEST_CASE("deploy builds the shipped plugins and the user's own over ssh, and keeps them current") {
  sandbox box;
  const server sshd(box, "sshd");
  const std::string odd = "-it's a \"dir\" $(touch pwned) 100%";
  box.write("gpusweep.yaml",
            "plugin_paths: [my plugins]\nexperiments: [sweep.yaml]\ntargets:\n" +
                cpu_target(box, "board", "ssh: board1, directory: " + json_quote("~/" + odd)));
  box.write("sweep.yaml",
            "name: a\nplugin: mine\nmatrix: {}\nmeasure: {rounds: 1}\n---\n"
            "name: b\nmatrix: {kernel: copy, elements: 1000}\nmeasure: {rounds: 1}\n---\n"
            "name: c\nplugin: command\ncommand: {run: 'true'}\nmeasure: {rounds: 1}\n");
  write_plugin(box, "7");
  const auto newest = [&] {
    return box.query("SELECT value FROM latest WHERE metric = 'reading'");
  };
  const words run{"run", "--target", "board"};

  CHECK_THAT(box.run(run).err, has_text("nothing is deployed there; run `gpusweep deploy board`"));
  const finished deployed = box.run({"deploy", "board"});
  INFO(deployed.err);
  REQUIRE(deployed.status == 0);
  CHECK(box.run(run).status == 0);
  CHECK(newest() == words{"7.0"});
  CHECK(box.query("SELECT DISTINCT status FROM cells") == words{"ok"});
  CHECK(box.shell("ls sshd/home/*/cpu/lib/gpusweep-injection.so").status == 0);
  CHECK(box.shell("find . -name pwned").out.empty());

  write_plugin(box, "oops");
  const finished stale = box.run(run);
  CHECK(stale.status == 3);
  CHECK_THAT(stale.err, has_text("its deployment is stale; run `gpusweep deploy board`"));
  const finished failed = box.run({"deploy", "board"});
  CHECK(failed.status == 3);
  CHECK_THAT(failed.err, has_text("reading.hpp:1:") && has_text("oops") && has_text("build.log"));

  // The failed build left the deployment before it whole.
  write_plugin(box, "7");
  CHECK(box.run(run).status == 0);

  write_plugin(box, "8");
  const std::string worker = "ls -i sshd/home/*/cpu/obj/core-*/gpusweep-worker";
  const std::string built = box.shell(worker).out;
  CHECK(box.run({"nightly", "--deploy"}).status == 0);
  CHECK(newest() == words{"8.0"});
  CHECK_FALSE(built.empty());
  CHECK(box.shell(worker).out == built);
}

TEST_CASE("deploy leaves a directory that isn't its own untouched") {
  sandbox box;
  box.write("usr/cpu/lib/precious", "mine");
  box.configure("targets:\n" + cpu_target(box, "here", "directory: usr"));
  const finished refused = box.run({"deploy", "here"});
  CHECK(refused.status == 3);
  CHECK_THAT(refused.err, has_text("holds files that aren't gpusweep's"));
  CHECK(box.shell("find usr -type f").out == "usr/cpu/lib/precious\n");
  CHECK(box.run({"deploy", "cpu"}).status == 2);
}

TEST_CASE("deploy upgrades a target that holds an earlier release's layout") {
  sandbox box;
  box.write("gpusweep.yaml", "targets:\n" + cpu_target(box, "here", "directory: old"));
  for (const char* file : {".gpusweep-deployment", "src/bundle.mk", "src/core/sdk/no_trace.cpp",
                           "obj/core-0-0/libsdk.a", "lib/worker.stamp"})
    box.write(std::string("old/cpu/") + file, "#error of an earlier release");
  REQUIRE(box.run({"deploy", "here"}).status == 0);
  CHECK(box.run({"run", "quickstart", "--target", "here", "--rounds", "1"}).status == 0);
  CHECK(box.shell("grep -rl 'error of an earlier' old/cpu/*").out.empty());
}

TEST_CASE("a source that make can't name, or that isn't there, is refused") {
  sandbox box;
  box.write("gpusweep.yaml", "plugin_paths: [mine]");
  box.write("mine/plugin.yaml", "name: mine\nmetrics: {reading: {}}\n");
  box.write("mine/$(shell touch pwned).cu", "");
  CHECK_THAT(box.run({"deploy", "--sources", "out"}).err, has_text("make can't take the name"));
  box.write("mine/plugin.yaml",
            "name: mine\nmetrics: {reading: {}}\nbuild: {cuda: [../other.cu]}\n");
  const finished refused = box.run({"deploy", "--sources", "out"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has_text("mine/plugin.yaml: `build` names \"../other.cu\""));
}

TEST_CASE("a board's nvcc is found off PATH, and its architecture in the device tree") {
  sandbox box;
  REQUIRE(box.run({"deploy", "--sources", "out"}).status == 0);
  write_tk1(box, "tk1");
  write_tx2(box, "tx2");
  write_orin(box, "orin");
  for (const char* toolkit : {"tk1/usr/local/cuda-6.5", "tx2/usr/local/cuda-9.0",
                              "tx2/usr/local/cuda-10.2", "orin/usr/local/cuda"}) {
    box.write_script(std::string(toolkit) + "/bin/nvcc",
                     fmt::format("echo release {}; exit 1", toolkit));
  }
  const auto described = [&](const std::string& board) {
    box.env["GPUSWEEP_SYSROOT"] = box.path(board);
    return box
        .shell("env -u CUDACXX -u CUDAARCHS -u CUDA_HOME -u CUDA_PATH make -s -C out describe")
        .out;
  };
  CHECK_THAT(described("tk1"), has_text("cuda-6.5, for sm_32\n"));
  CHECK_THAT(described("tx2"), has_text("cuda-10.2, for sm_62\n"));
  CHECK_THAT(described("orin"), has_text("local/cuda, for sm_87\n"));
}

TEST_CASE("the toolkit is CUDA_HOME's, and else the newest") {
  sandbox box;
  for (const std::string name : {"usr/local/cuda-9.0", "usr/local/cuda-10.2", "opt/cuda", "mine"})
    box.write_script(name + "/bin/nvcc", "echo 'Cuda compilation tools, release 9.2, V9.2.148'");
  fs::create_directory_symlink("cuda-9.0", box.path("usr/local/cuda"));
  box.env.insert({{"GPUSWEEP_SYSROOT", box.path()}, {"CUDA_HOME", ""}, {"CUDA_PATH", ""}});
  const auto found = [&] {
    const std::string script = source_directory() / "runtime/support/find_toolkit.sh";
    return replace_all(box.shell("sh '" + script + "' | uniq").out, box.path().string(), "");
  };
  CHECK(found() == "usr/local/cuda-10.2\nopt/cuda\nusr/local/cuda-9.0\n");
  box.env["CUDA_HOME"] = box.path("mine");
  CHECK(found().starts_with("mine\nusr/local/cuda-10.2\n"));
}

}  // namespace
}  // namespace gpusweep::test
