// What the build of an own kernel or a host function reads: for the cache, and for comparisons.
#include "support/own_kernels.hpp"
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

// The source compiles only while GOOD is 1, so a cell's status shows which header was read.
constexpr const char* checks_header = "\nstatic_assert(GOOD == 1, \"\");\n__global__ void k() {}\n";
constexpr const char* good_header = "#define GOOD 1\n";
constexpr const char* bad_header = "#define GOOD 0\n";

struct header_case {
  std::string compiler;
  std::string keys;  // of the kernel. @ stands for the sandbox's path, here and below
  std::string start = "#include <h.h>";
  std::string spoiled = "inc/h.h";  // gets the bad header
  // NOLINTBEGIN(readability-redundant-member-init): with it, a braced list may leave them out
  std::string variable = {};
  std::string value = {};
  // NOLINTEND(readability-redundant-member-init)
};

void write_kernel(sandbox& box, const header_case& given) {
  const auto placed = [&](const std::string& text) {
    return replace_all(text, "@", box.path().parent_path().string());
  };
  box.env["GPUSWEEP_COMPILER"] = given.compiler;
  if (!given.variable.empty()) box.env[given.variable] = placed(given.value);
  box.write("inc/h.h", good_header);
  box.write("first/other.h", "");
  box.write("flags.rsp", placed("-DX=1 \"-I@/inc\"\n"));
  box.write("k.cu", given.start + checks_header);
  box.write("k.yaml", placed(fmt::format("plugin: compiling\nkernels: {{k: {{source: k.cu, {}}}}}\n"
                                         "matrix: {{kernel: k}}\nmeasure: {{rounds: 1}}",
                                         given.keys)));
}

finished run_kernel(sandbox& box, const words& options = {}) {
  words arguments{"run", "k.yaml", "--target", "cpu"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return box.run(arguments);
}

std::string cached_builds(sandbox& box) {
  return box.shell("stat -c '%n %i %y' cache/kernels/*").out;
}

const char* const computed_include = "#define S(x) #x\n#define H(x) S(x.h)\n#include H(h)";
const char* const optional_include =
    "#if __has_include(<sub/new.h>)\n#include <sub/new.h>\n#else\n#include <h.h>\n#endif";
const char* const mere_test = "#if __has_include(<new.h>)\n#error\n#endif\n#include <h.h>";

TEST_CASE("the cache sees every header of the target's that a build read or sought") {
  SKIP_WITHOUT_COMPILERS();
  const header_case given = GENERATE(values<header_case>({
      {"nvrtc", "options: [-I@/inc]"},
      {"nvrtc", "options: [-I@/first, -I@/inc]", "#include <h.h>", "first/h.h"},
      {"nvrtc", "options: [-I@/inc]", computed_include},
      {"nvrtc", "options: [-I@/inc]", optional_include, "inc/sub/new.h"},
      {"nvrtc", "options: [--pre-include=@/inc/h.h]", ""},
      {"nvcc", "options: [-isystem=@/inc]"},
      {"nvcc", "options: [-I@/none, -I@/inc]", computed_include, "none/h.h"},
      {"nvcc", "options: [-I@/inc]", mere_test, "inc/new.h"},
      {"nvcc", "options: [--options-file=@/flags.rsp]"},
      {"nvcc", "", "#include <h.h>", "inc/h.h", "CPATH", "@/inc"},
      {"nvcc", "", "#include <h.h>", "inc/h.h", "NVCC_APPEND_FLAGS", "\"-I@/inc\""},
  }));
  CAPTURE(given.compiler, given.keys, given.start, given.variable);
  sandbox box;
  write_kernel(box, given);
  const finished first = run_kernel(box);
  INFO(first.err);
  REQUIRE(first.status == 0);
  const std::string builds = cached_builds(box);
  CHECK(!builds.empty());
  CHECK(run_kernel(box).status == 0);
  CHECK(cached_builds(box) == builds);

  box.write(given.spoiled, bad_header);
  CHECK(run_kernel(box).status == 1);
}

// With all of it tracked but what gpusweep writes.
void commit_kernel(repository& box) {
  box.write(".gitignore", "/cache\n/gpusweep.db*\n/.out*\n/.err*\n/out.csv\n/*.lock\n");
  const std::string yaml = replace_all(read(box.path("k.yaml")), ", probe: true", "");
  box.write("shipped.yaml", replace_all(yaml, "compiling", "throughput"));
  box.commit("Add a kernel");
}

words verdicts_against_head(repository& box) {
  const finished done = run_kernel(box, {"--against", "HEAD", "--format", "csv"});
  UNSCOPED_INFO(done.err);
  return box.columns(done, "SELECT DISTINCT verdict FROM t WHERE decides != 'false'");
}

// A plugin from elsewhere is always measured, so this asks of one that gpusweep ships.
bool is_called_unchanged(repository& box) {
  const finished done = box.run({"run", "shipped.yaml", "--target", "cpu", "--against", "HEAD",
                                 "--db", "gpusweep.db.shipped", "--format", "csv"});
  REQUIRE(done.status <= 1);
  return box.columns(done, "SELECT DISTINCT verdict FROM t") == words{"unchanged"};
}

TEST_CASE("each side of a comparison is built with its own headers, however they are found") {
  SKIP_WITHOUT_COMPILERS();
  const header_case given = GENERATE(values<header_case>({
      {"nvrtc", "options: [-Iinc]"},
      {"nvrtc", "options: [-I@/inc/]"},
      {"nvrtc", "include_dirs: [@/inc]"},
      {"nvrtc", "options: [--include-path, 'first,inc']", "#include <h.h>", "first/h.h"},
      {"nvrtc", "options: ['-isystem inc']"},
      {"nvrtc", "options: [-include, inc/h.h]", ""},
      {"nvrtc", "options: [-Xcompiler, '-fPIC,-Iinc']"},
      {"nvrtc", "options: [-optf, flags.rsp]"},
      {"nvrtc", "options: [-Iinc, '-DH=<h.h>']", "#include H"},
      {"nvrtc", "options: ['-Ii{D}'], parameters: {D: nc}"},
      {"nvrtc", "options: [-Iinc]", mere_test, "inc/new.h"},
      {"nvcc", "options: '-Wp,-DUNUSED,-Iinc'"},
      {"nvrtc", "options: ['-Xcompiler=-Wp,-Iinc']"},
      {"nvcc", "options: [-Xcompiler=-isystem, -Xcompiler=inc]"},
      {"nvcc", "", "#include <h.h>", "inc/h.h", "CPATH", "@/inc"},
      {"nvcc", "", "#include <h.h>", "inc/h.h", "NVCC_PREPEND_FLAGS", "-Iinc"},
  }));
  CAPTURE(given.compiler, given.keys, given.start, given.variable);
  repository box;
  write_kernel(box, given);
  commit_kernel(box);
  box.write("inc/unused.h", "");
  CHECK(is_called_unchanged(box));

  box.write(given.spoiled, bad_header);
  CHECK(!is_called_unchanged(box));
  CHECK(verdicts_against_head(box) == words{"broken"});
  CHECK(box.query("SELECT DISTINCT experiment, status FROM cells ORDER BY 1") ==
        words{"k|error", "k (base)|ok"});
}

TEST_CASE("a header under -I makes a run dirty until git has it, and a resumed run keeps it") {
  SKIP_WITHOUT_COMPILERS();
  repository box;
  write_kernel(box, {"nvrtc", "options: [-I@/first, -I@/inc]"});
  commit_kernel(box);
  CHECK(run_kernel(box).status == 0);
  box.write("first/h.h", good_header);
  CHECK(run_kernel(box).status == 0);
  CHECK(box.query("SELECT git_dirty FROM runs ORDER BY id") == words{"0", "1"});

  box.configure("targets: {t: {backend: cpu, env: {GPUSWEEP_CACHE: /dev/null/cache}}}");
  REQUIRE(box.run({"run", "k.yaml", "--target", "t"}).status == 3);
  box.configure("targets: {t: {backend: cpu}}");
  box.write("first/h.h", bad_header);
  CHECK(box.run({"run", "--resume", "3"}).status == 0);
}

TEST_CASE("a target's own CPATH leads each side to its own headers") {
  SKIP_WITHOUT_COMPILERS();
  repository box;
  write_kernel(box, {"nvcc", ""});
  box.configure(fmt::format("targets: {{t: {{backend: cpu, env: {{CPATH: {}}}}}}}",
                            json_quote(box.path("inc").string())));
  commit_kernel(box);
  box.write("inc/h.h", bad_header);
  CHECK(box.run({"run", "k.yaml", "--target", "t", "--against", "HEAD"}).status == 1);
  CHECK(box.query("SELECT DISTINCT experiment, status FROM cells ORDER BY 1") ==
        words{"k|error", "k (base)|ok"});
}

TEST_CASE("a header under a target's own CPATH makes a run dirty") {
  repository box;
  write_kernel(box, {"nvcc", ""});
  box.configure(fmt::format("targets: {{t: {{backend: cpu, env: {{CPATH: {}}}}}}}",
                            json_quote(box.path("inc").string())));
  commit_kernel(box);
  // With a plugin from elsewhere, any changed file would do so.
  box.run({"run", "shipped.yaml", "--target", "t"});
  box.write("inc/h.h", bad_header);
  box.run({"run", "shipped.yaml", "--target", "t"});
  CHECK(box.query("SELECT git_dirty FROM runs ORDER BY id") == words{"0", "1"});
}

TEST_CASE("a cell is measured if its build may read more than is listed") {
  SKIP_WITHOUT_COMPILERS();
  const temporary_directory outside;
  outside.write("h.h", good_header);
  repository box;
  write_kernel(box, GENERATE(true, false)
                        ? header_case{"nvrtc", "options: [-Iinc]", computed_include}
                        : header_case{"nvrtc", "options: -I" + outside.path().string()});
  commit_kernel(box);
  CHECK(!is_called_unchanged(box));
  run_kernel(box, {"--against", "HEAD"});
  CHECK(box.query("SELECT status FROM cells") == words{"ok", "ok"});
}

TEST_CASE("a link from outside never gives both sides the working tree's header") {
  SKIP_WITHOUT_COMPILERS();
  const temporary_directory outside;
  repository box;
  fs::create_directory_symlink(box.path("inc"), outside.path("linked"));
  write_kernel(box, {"nvrtc", "options: -I" + outside.path().string(), "#include <linked/h.h>"});
  commit_kernel(box);
  box.write("inc/h.h", "#define GOOD (1)\n");
  const finished done = run_kernel(box, {"--against", "HEAD"});
  CHECK(done.status != 0);
  CHECK_THAT(done.err + done.out, has_text("would read the working tree's version"));
}

// lib/libv.a, lib/libv.so or lib/v.o, whose function gives `value`.
void make_library(sandbox& box, const std::string& file, int value) {
  box.write("lib/v.c", fmt::format("int value(void) {{ return {}; }}", value));
  std::string command = "cd lib && gcc -fPIC -c v.c";
  if (file.ends_with(".a")) command += " && rm -f libv.a && ar rc libv.a v.o";
  if (file.ends_with(".so"))
    command += " && gcc -shared -Wl,-soname,libv.so.1 v.o -o libv.so.1 && ln -sf libv.so.1 libv.so";
  REQUIRE(box.shell(command).status == 0);
}

void write_host_function(sandbox& box, const std::string& keys) {
  write_kernel(box, {"nvcc", "call: f, " + keys});
  box.write("k.cu", R"(extern "C" int value();
extern "C" __attribute__((visibility("default"))) int probe() { return value(); }
void f() { value(); })");
  box.write("k.yaml", replace_all(read(box.path("k.yaml")), "kernel: k", "kernel: k, probe: true"));
}

TEST_CASE("a kernel is not compared where it uses an installed copy of what has changed") {
  SKIP_WITHOUT_COMPILERS();
  const temporary_directory outside;
  const std::string prefix = outside.path().string();
  const bool is_library = GENERATE(false, true);
  CAPTURE(is_library);
  repository box;
  if (is_library) {
    make_library(box, "libv.a", 1);
    fs::copy(box.path("lib/libv.a"), outside.path("libv.a"));
    box.write("lib/Makefile", "libv.a: v.o\n");
    write_host_function(box, fmt::format("options: [{}, -lv]", json_quote("-L" + prefix)));
  } else {
    outside.write("h.h", good_header);
    box.write("lib/h.h", good_header);
    write_kernel(box, {"nvrtc", fmt::format("options: [{}]", json_quote("-I" + prefix))});
  }
  commit_kernel(box);
  box.write("notes.py", "");
  box.git("add notes.py");
  CHECK(run_kernel(box, {"--against", "HEAD"}).status == 0);
  const std::string source = is_library ? "lib/v.c" : "lib/h.h";
  box.write(source, read(box.path(source)) + "// Slower\n");
  const finished change = run_kernel(box, {"--against", "HEAD"});
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("not compared") && has_text("made from " + source));
}

words probed_in_last_run(const sandbox& box) {
  return box.query(
      "SELECT experiment, CAST(value AS INT) FROM results WHERE metric = 'probed' AND "
      "run_id = (SELECT max(id) FROM runs) ORDER BY 1");
}

TEST_CASE("the cache sees the libraries of the target's that were linked") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.env["CCACHE_DISABLE"] = "1";  // behind ccache, this build is made again although it is cached
  write_host_function(box, "libraries: v, options: [-L@/first, -L@/lib]");
  make_library(box, "libv.a", 10);
  REQUIRE(run_kernel(box).status == 0);
  const std::string builds = cached_builds(box);
  CHECK(run_kernel(box).status == 0);
  CHECK((!builds.empty() && cached_builds(box) == builds));

  fs::copy(box.path("lib/libv.a"), box.path("old.a"));
  make_library(box, "libv.a", 80);
  CHECK(run_kernel(box).status == 0);
  CHECK(probed_in_last_run(box) == words{"k|80"});

  fs::rename(box.path("old.a"), box.path("first/libv.a"));
  CHECK(run_kernel(box).status == 0);
  CHECK(probed_in_last_run(box) == words{"k|10"});
}

TEST_CASE("each side of a comparison links and loads its own library") {
  SKIP_WITHOUT_COMPILERS();
  const auto [file, keys] = GENERATE(table<std::string, std::string>({
      {"libv.a", "options: [-Llib, -lv]"},
      {"libv.so", "libraries: v, options: [-L@/lib]"},
      {"v.o", "options: [lib/v.o]"},
  }));
  CAPTURE(keys);
  repository box;
  box.env["LD_LIBRARY_PATH"] = box.path("lib").string();
  write_host_function(box, keys);
  make_library(box, file, 10);
  commit_kernel(box);
  CHECK(is_called_unchanged(box));
  make_library(box, file, 80);
  CHECK(!is_called_unchanged(box));
  run_kernel(box, {"--against", "HEAD"});
  CHECK(probed_in_last_run(box) == words{"k|80", "k (base)|10"});
}

TEST_CASE("bisect finds a commit that changed only a header under -I") {
  SKIP_WITHOUT_COMPILERS();
  repository box;
  write_host_function(box, "options: [-I@/inc, -include, h.h]");
  box.write("inc/h.h", "extern \"C\" int value() { return 10; }");
  commit_kernel(box);
  const std::string good = box.git("rev-parse HEAD");
  box.tinker(1, "notes");
  box.write("inc/h.h", "extern \"C\" int value() { return 80; }");
  const std::string guilty = box.commit("Raise the value");
  box.tinker(1, "notes");
  const finished done =
      box.run({"bisect", "k.yaml", "--good", good, "--metric", "probed", "--target", "cpu"});
  INFO(done.err);
  CHECK_THAT(done.out, has_text(guilty.substr(0, 7)));
}

TEST_CASE("the options of a real build's nvcc line are taken") {
  SKIP_WITHOUT_COMPILERS();
  const std::string compiler = GENERATE("nvrtc", "nvcc", "call");
  const std::string options = GENERATE(
      "[-gencode, 'arch=compute_80,code=sm_80', -gencode=arch=compute_90,code=sm_90, "
      "'--generate-code=arch=compute_90a,code=[compute_90a,sm_90a]', -DN=3]",
      "'-forward-unknown-to-host-compiler -ccbin g++ -O2 -g -D N=3 -std c++17 -arch native "
      "-Xcompiler -fPIC,-Wall -Xptxas -O3 -Wextra --expt-relaxed-constexpr -rdc=true -lineinfo "
      "--maxrregcount 64 -Werror all-warnings -t 2 -MD -MT k.o -MF k.d -x cu -c -o k.o -lm'");
  CAPTURE(compiler, options);
  sandbox box;
  box.env["GPUSWEEP_COMPILER"] = compiler == "call" ? "nvcc" : compiler;
  box.write("k.cu", R"(#if N != 3 || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 750)
#error
#endif
__global__ void k() {}
#ifndef __CUDACC_RTC__
void f() { k<<<1, 1>>>(); }
#endif)");
  compile(box, fmt::format("kernels: {{k: {{source: k.cu, {}options: {}}}}}\nmatrix: {{kernel: k}}",
                           compiler == "call" ? "call: f, " : "", options));
  CHECK(outcome_of(box, "k") == "ok");
}

TEST_CASE("the option -gencode chooses a device's own instructions, and only on that device") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.env["GPUSWEEP_COMPILER"] = GENERATE("nvrtc", "nvcc");
  box.write("k.cu", R"(__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); })");
  box.write("k.yaml",
            "kernels: {k: {source: k.cu, options: '-gencode arch=compute_90a,code=sm_90a'}}\n"
            "matrix: {kernel: k}");
  const finished own = box.run({"plan", "k.yaml", "--compile", "--arch", "90"});
  CHECK(own.status == 0);
  CHECK_THAT(own.err, !has_text("unsupported"));
  CHECK_THAT(box.run({"plan", "k.yaml", "--compile", "--arch", "87"}).err,
             has_text("is for another kind of device than sm_87"));
}

}  // namespace
}  // namespace gpusweep::test
