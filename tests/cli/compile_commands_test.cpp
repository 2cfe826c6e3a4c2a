// An own kernel with the flags of its project's real build, and gpusweep within a CMake project.
#include "support/own_kernels.hpp"
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

constexpr const char* kernel_source = R"(#include <shape.h>
#include "made.h"
static_assert(SHAPE == 3 && MADE == 7 && sizeof(TEXT) == 4 && TILE == WANTED_TILE, "");
__global__ void k() { if constexpr (true) {} }
)";

constexpr const char* project_start = R"(cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CUDA)
set(MADE 7)
configure_file(made.h.in made/made.h)
add_library(app STATIC src/k.cu)
target_include_directories(app PRIVATE "the headers" ${CMAKE_BINARY_DIR}/made)
target_compile_definitions(app PRIVATE "TEXT=\"a b\"" TILE=16 WANTED_TILE=16)
target_compile_options(app PRIVATE --use_fast_math -Xcompiler=-Wall -maxrregcount=64)
set_target_properties(app PROPERTIES CUDA_STANDARD 17)
)";

// Its kernel compiles only with all of the build's flags.
struct cmake_project : repository {
  cmake_project() {
    write(".gitignore", "/build\n/cache\n/gpusweep.db*\n/.out*\n/.err*\n/out.csv\n/*.lock\n");
    write("CMakeLists.txt", project_start);
    write("made.h.in", "#define MADE @MADE@\n");
    write("the headers/shape.h", "#define SHAPE 3\n");
    write("src/k.cu", kernel_source);
    write("src/main.cpp", "");
    env["CUDAARCHS"] = "80";
    env["GPUSWEEP_BUILD"] = build_directory();
  }

  void describe_kernel(const std::string& keys, const std::string& source = "../src/k.cu") const {
    write("bench/k.yaml", fmt::format("plugin: compiling\nkernels: {{k: {{source: {}, {}}}}}\n"
                                      "matrix: {{kernel: k}}\nmeasure: {{rounds: 1}}",
                                      source, keys));
  }

  void configure_build(const std::string& options) {
    const finished done = shell("cmake -S . " + options);
    INFO(done.out << done.err);
    REQUIRE(done.status == 0);
  }

  finished run_kernel(const words& options = {}) {
    words arguments{"run", "bench/k.yaml", "--target", "cpu", "--format", "csv"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return run(arguments);
  }

  words verdicts() {
    const finished done = run_kernel({"--against", "HEAD"});
    UNSCOPED_INFO(done.out << done.err);
    return columns(done, "SELECT DISTINCT verdict FROM t WHERE decides != 'false'");
  }

  // Writes a database by hand, from the words after the compiler in each of its commands.
  void write_commands(const words& lines, const std::string& compiler = "ccache /bin/nvcc") const {
    const auto entry = [&](const std::string& line) {
      return fmt::format(R"({{"directory": {}, "file": "../src/k.cu", "command": {}}})",
                         json_quote(path("build").string()),
                         json_quote(fmt::format("{} {} -c ../src/k.cu", compiler, line)));
    };
    write("build/compile_commands.json", '[' + join(transformed(lines, entry), ",") + ']');
    write("src/k.cu", "static_assert(N == 2, \"\");\n__global__ void k() {}\n");
  }
};

constexpr const char* exporting = "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON ";

TEST_CASE("a kernel is built with its CMake project's flags and generated headers") {
  SKIP_WITHOUT_COMPILERS();
  const std::string generator = GENERATE("Ninja", "Unix Makefiles");
  cmake_project box;
  box.configure_build(fmt::format("{} -B build -G '{}'", exporting, generator));
  box.describe_kernel("compile_commands: ../build");
  for (const char* compiler : {"nvrtc", "nvcc"}) {
    box.env["GPUSWEEP_COMPILER"] = compiler;
    box.run_kernel();
    CHECK(outcome_of(box, "k") == "ok");
  }

  box.env["GPUSWEEP_COMPILER"] = "nvrtc";
  box.describe_kernel(
      "compile_commands: ../build/compile_commands.json, defines: {TILE: 8}, "
      "options: [-DWANTED_TILE=8, -maxrregcount=32]");
  box.run_kernel();
  CHECK(outcome_of(box, "k") == "ok");
  CHECK_THAT(detail_of(box, "k"), !has_text("redefin"));

  box.describe_kernel("compile_commands: false");
  CHECK(box.run_kernel().status == 1);
}

TEST_CASE("a comparison builds each side's sources, and passes no change of the real build") {
  SKIP_WITHOUT_COMPILERS();
  const temporary_directory outside;
  cmake_project box;
  const std::string build = GENERATE(true, false) ? box.path("build") : outside.path();
  const std::string again = fmt::format("{} -B '{}' -G 'Unix Makefiles'", exporting, build);
  box.configure_build(again);
  box.describe_kernel("compile_commands: " + json_quote(build));
  box.commit("Add a kernel");

  box.write("the headers/shape.h", "#define SHAPE 4\n");
  CHECK(box.verdicts() == words{"broken"});
  box.git("checkout -q .");

  box.write("CMakeLists.txt", replace_all(project_start, "--use_fast_math", ""));
  CHECK_THAT(box.run_kernel().err, has_text("is older than ../CMakeLists.txt"));
  box.configure_build(again);
  CHECK(box.verdicts() == words{"not_compared"});
  box.git("checkout -q .");
  box.configure_build(again);

  // Nothing says that it doesn't make made.h.
  box.write("src/main.cpp", "int main() {}");
  CHECK(box.verdicts() == words{"not_compared"});
  box.configure(fmt::format("made_from: {{{}: [made.h.in]}}", json_quote(build)));
  const finished declared = box.run_kernel({"--against", "HEAD"});
  INFO(declared.out);
  CHECK(declared.status == 0);
  box.write("CMakeLists.txt", replace_all(project_start, "--use_fast_math", ""));
  box.configure_build(again);
  CHECK(box.verdicts() == words{"not_compared"});
  box.configure(fmt::format("made_from: {{{}: [], {}: []}}", json_quote(build + "/made"),
                            json_quote(build + "/compile_commands.json")));
  CHECK(box.run_kernel({"--against", "HEAD"}).status == 0);
}

TEST_CASE("a comparison passes no change of a file from which the real build may take a flag") {
  SKIP_WITHOUT_COMPILERS();
  cmake_project box;
  box.write_commands({"-DN=2"});
  box.describe_kernel("compile_commands: ../build");
  box.write("CMakeLists.txt", "file(STRINGS src/tile.h tile)\nadd_library(app src/main.cpp)\n");
  for (const char* file : {"tuning.json", "src/tile.h"}) box.write(file, "16");
  box.commit("Add a kernel");
  const auto [file, status] = GENERATE(
      table<std::string, int>({{"tuning.json", 1}, {"src/tile.h", 1}, {"src/main.cpp", 0}}));
  box.write(file, "64");
  CHECK(box.run_kernel({"--against", "HEAD"}).status == status);
}

TEST_CASE("a build's link to the sources leads each side to its own") {
  SKIP_WITHOUT_COMPILERS();
  cmake_project box;
  box.write_commands({"-Iinclude -include app/n.h"});
  box.write("src/n.h", "#define N 2\n");
  fs::create_directories(box.path("build/include"));
  fs::create_directory_symlink(box.path("src"), box.path("build/include/app"));
  box.describe_kernel("compile_commands: ../build");
  box.commit("Add a kernel");
  box.write("src/n.h", "#define N 3\n");
  CHECK(box.verdicts() == words{"broken"});
  CHECK(box.query("SELECT DISTINCT experiment, status FROM cells ORDER BY 1") ==
        words{"k|error", "k (base)|ok"});
}

TEST_CASE("a real build's line means what it means to nvcc") {
  SKIP_WITHOUT_COMPILERS();
  cmake_project box;
  box.write_commands({"-DN=2,FAST"});
  box.write("src/k.cu", "#ifndef FAST\n#warning slow\n#endif\n__global__ void k() {}\n");
  box.describe_kernel("compile_commands: ../build");
  CHECK(box.run_kernel().status == 0);
  CHECK_THAT(detail_of(box, "k"), has_text("nvcc") && !has_text("slow"));
}

TEST_CASE("compile_commands says what is missing or ambiguous, and how to choose") {
  SKIP_WITHOUT_COMPILERS();
  cmake_project box;
  const auto refusal = [&] {
    const finished done = box.run_kernel();
    CHECK(done.status == 2);
    return done.err;
  };
  box.describe_kernel("compile_commands: ../build");
  CHECK_THAT(refusal(), has_text("bench/k.yaml:2:") && has_text("CMAKE_EXPORT_COMPILE_COMMANDS"));
  for (const char* text :
       {"", "{}", "[1]", R"([{"file": "k.cu"}])", R"([{"file": "a.cu"}, {"fi)"}) {
    box.write("build/compile_commands.json", text);
    CHECK_THAT(refusal(), has_text("../build/compile_commands.json: "));
  }
  box.write_commands({"-DN=2"}, "clang++");
  CHECK_THAT(refusal(), has_text("with nvcc"));
  box.write_commands({""}, "env NVCC_APPEND_FLAGS=-DN=2 nvcc");
  CHECK_THAT(refusal(), has_text("with nvcc"));

  box.write_commands({"-DN=2 -o a.o", "-DN=2 -Dapp_EXPORTS -Xcompiler=-fPIC -o b.o"});
  CHECK(box.run_kernel().status == 0);
  box.write_commands({"-DN=1 -o slow.dir/k.o", "-DN=2 -o fast.dir/k.o"});
  CHECK_THAT(refusal(), has_text(R"("slow.dir/k.o" and "fast.dir/k.o")"));
  box.describe_kernel("compile_commands: {in: ../build, output: fast}");
  CHECK(box.run_kernel().status == 0);

  box.write("bench/own.cu", read(box.path("src/k.cu")));
  box.describe_kernel("compile_commands: ../build", "own.cu");
  CHECK_THAT(refusal(), has_text("like: SOURCE"));
  box.describe_kernel("compile_commands: {in: ../build, like: ../src/k.cu, output: fast}",
                      "own.cu");
  CHECK(box.run_kernel().status == 0);
}

TEST_CASE("a resumed run keeps the real build that it began with") {
  SKIP_WITHOUT_COMPILERS();
  cmake_project box;
  box.write_commands({"-DN=2"});
  box.describe_kernel("description: none");
  box.env["GPUSWEEP_COMPILE_COMMANDS"] = "build";
  box.configure("targets: {t: {backend: cpu, env: {GPUSWEEP_CACHE: /dev/null/cache}}}");
  REQUIRE(box.run({"run", "bench/k.yaml", "--target", "t"}).status == 3);
  box.configure("targets: {t: {backend: cpu}}");
  box.env.erase("GPUSWEEP_COMPILE_COMMANDS");
  CHECK(box.run({"run", "--resume", "1"}).status == 0);
  CHECK(outcome_of(box, "k") == "ok");
}

TEST_CASE("a kernel never takes the real build that another kernel names") {
  SKIP_WITHOUT_COMPILERS();
  cmake_project box;
  box.write_commands({"-DN=2"});
  box.write("bench/k.yaml", R"(plugin: compiling
kernels:
  k: {source: ../src/k.cu, compile_commands: ../build}
  bare: {source: ../src/k.cu, function: k}
matrix: {kernel: [k, bare]}
measure: {rounds: 1})");
  if (GENERATE(false, true)) box.env["GPUSWEEP_COMPILE_COMMANDS"] = "build";
  box.configure("targets: {t: {backend: cpu, env: {GPUSWEEP_CACHE: /dev/null/cache}}}");
  REQUIRE(box.run({"run", "bench/k.yaml", "--target", "t"}).status == 3);
  box.configure("targets: {t: {backend: cpu}}");
  CHECK(box.run({"run", "--resume", "1"}).status == 1);
  CHECK(outcome_of(box, "k") == "ok");
  CHECK_THAT(outcome_of(box, "bare"), has_text("identifier \"N\" is undefined"));
}

TEST_CASE("one call makes an experiment a CTest test, with the project's flags") {
  SKIP_WITHOUT_COMPILERS();
  cmake_project box;
  const std::string finding =
      std::string(project_start) +
      "enable_testing()\nfind_package(gpusweep REQUIRED COMPONENTS ctest)\n";
  box.write(
      "CMakeLists.txt",
      finding +
          "gpusweep_add_test(NAME speed EXPERIMENT bench/k.yaml TARGET cpu AGAINST ${BASE})\n");
  box.describe_kernel("description: none");
  box.commit("Add a kernel");
  box.env["CMAKE_GENERATOR"] = GENERATE("Unix Makefiles", "Ninja Multi-Config");
  const std::string options = R"(-B build -DCMAKE_PREFIX_PATH="$GPUSWEEP_BUILD")";
  CHECK_THAT(box.shell("cmake -S . " + options).err, has_text("AGAINST needs a value"));
  box.configure_build(options + " -DBASE=HEAD");
  CHECK_THAT(read(box.path("build/CMakeCache.txt")), !has_text("CMAKE_BUILD_TYPE:STRING=R"));

  const finished passed =
      box.shell("ctest --test-dir build -C Debug --output-on-failure --no-tests=error");
  INFO(passed.out);
  CHECK(passed.status == 0);
  CHECK(box.query("SELECT status FROM cells", "build/gpusweep.db") == words{"ok", "ok"});
  box.write("the headers/shape.h", "#define SHAPE 4\n");
  CHECK_THAT(box.shell("ctest --test-dir build -C Debug --output-on-failure").out,
             has_text("broken") && has_text("1 tests failed"));
}

}  // namespace
}  // namespace gpusweep::test
