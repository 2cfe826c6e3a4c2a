#include <fmt/format.h>

#include "experiment/selection.hpp"
#include "experiment/subjects/kernel/own_kernels.hpp"
#include "support/experiments.hpp"
#include "support/own_kernels.hpp"

namespace gpusweep::test {
namespace {

class project_directory : public temporary_directory {
 public:
  project_directory() { write("k.cu", "int uses = V + THREADS;"); }

  [[nodiscard]] std::vector<experiment> load(const std::string& yaml) const {
    return parse_experiments(yaml, path("e.yaml").string(), plugins());
  }

  // Without the directory.
  [[nodiscard]] std::string refusal(const std::string& yaml) const {
    try {
      return "accepted " + load(yaml).front().info.name;
    } catch (const input_error& error) {
      return replace_all(error.what(), path().string(), "");
    }
  }
};

TEST_CASE("a kernel says what its build depends on, and whether it may make streams") {
  const experiment made = project_directory()
                              .load(R"(
kernels:
  k: {source: k.cu, function: "k<T>", defines: V, options: "-maxrregcount={R}",
      parameters: {T: int, V: 1, R: 32, n: 64}, extent: n}
  f: {source: k.cu, call: f}
matrix: {kernel: [k, f, copy], streams: [default, 1, 2]})")
                              .front();
  const std::set<std::string>& names =
      dynamic_cast<const own_kernels&>(*made.plugin->subject).by_name.at("k").compiled_in;
  for (const char* each : {"T", "V", "R"}) CHECK(names.contains(each));
  CHECK_FALSE(names.contains("n"));
  for (const cell& each : made.cells) {
    CAPTURE(each.key);
    CHECK(has_one_stream(*made.plugin, each) ==
          (each.find("kernel")->text != "f" && each.find("streams")->text != "2"));
  }
}

TEST_CASE("the example kernels plan") {
  const auto all = load_experiments({source_directory() / "examples/kernels"}, plugins());
  CHECK(keys_of(all).size() == 6 + 1 + 3 + 12 + 4);
  CHECK(all.front().cells.front().key ==
        "RADIUS=1 height=720 kernel=filter threads=32,8 width=1280");
}

TEST_CASE("a declared parameter is in the key of each kernel that uses it, default or not") {
  CHECK(keys_of(project_directory().load(R"(
kernels:
  a: {source: k.cu, parameters: {side: 1Ki}, defines: [FAST], extent: side}
  b: {source: k.cu, extent: side * elements}
  c: {source: k.cu, threads: 32}
matrix: {kernel: [a, b, c, copy], elements: 7, threads: 64})")) ==
        words{"kernel=a side=1024 threads=64", "elements=7 kernel=b side=1024 threads=64",
              "kernel=c", "elements=7 kernel=copy threads=64"});
}

TEST_CASE("declared values have one spelling, and a real number keeps its point") {
  const auto keys = [](const std::string& values) {
    return keys_of(project_directory().load(
        "kernels: {k: {source: k.cu, defines: V}}\nmatrix: {kernel: k, V: " + values + "}"));
  };
  CHECK(keys("[2^10, 1024, 1Ki]") == words{"V=1024 kernel=k"});
  CHECK(keys("[1.0, 1.00, 1, .50, -3, 0.1f]") == words{"V=1.0 kernel=k", "V=1 kernel=k",
                                                       "V=0.5 kernel=k", "V=-3 kernel=k",
                                                       "V=0.1f kernel=k"});
  CHECK(keys("{from: 2, to: 8, times: 2}") ==
        words{"V=2 kernel=k", "V=4 kernel=k", "V=8 kernel=k"});
}

TEST_CASE("a file's names shadow built-in ones") {
  const project_directory home;
  const auto shadowing = home.load(R"(
plugin: roundtrip
kernels: {spin: {source: k.cu, parameters: {dispatch: mine}}}
matrix: {kernel: spin, dispatch: [mine, yours], wait: block})");
  CHECK(keys_of(shadowing) ==
        words{"dispatch=mine kernel=spin wait=block", "dispatch=yours kernel=spin wait=block"});
  CHECK(shadowing.front().cells.front().find("duration") == nullptr);
  CHECK(shadowing.front().plugin->subject->shadowed().front()->text == "launch");
}

TEST_CASE("THREADS and threads are two axes") {
  auto both = project_directory().load(R"(
kernels: {k: {source: k.cu, defines: [THREADS]}}
matrix: {kernel: k, THREADS: [1, 2], threads: [32, 64], exclude: {THREADS: 1, threads: 64}})");
  CHECK(both.front().cells.size() == 3);
  apply_set(both, {"THREADS=5"});
  apply_only(both, {"THREADS=5", "threads=64"});
  CHECK(keys_of(both) == words{"THREADS=5 kernel=k threads=64"});
}

TEST_CASE("a source brings what it includes") {
  const project_directory home;
  home.write("src/a.cu",
             "\xEF\xBB\xBF#include \"../common/b.h\"\r\n # include <lib/c.h>\n#include <cmath>\n");
  home.write("common/b.h", "#include \"b.h\"\n#include \"missing.h\"\n");
  home.write("vendor/lib/c.h", "#include \"d.h\"");
  home.write("vendor/lib/d.h", "");
  home.write("vendor/lib/unused.h", "");
  const auto loaded =
      home.load("kernels: {k: {source: src/a.cu, include_dirs: vendor}}\nmatrix: {kernel: k}");
  words paths;
  for (const kernel_file& each : loaded.front().info.files) paths.push_back(each.path);
  CHECK(paths == words{"common/b.h", "src/a.cu", "vendor/lib/c.h", "vendor/lib/d.h"});
}

TEST_CASE("a faulty kernel entry is refused with its place and cause") {
  const project_directory home;
  home.write("three.npy", npy("<f4", "(3,)", bytes_of<float>({1, 2, 3})));
  home.write("wide.npy", npy("<f8", "(1,)", bytes_of<double>({1})));
  const auto [entry, message] = GENERATE(Catch::Generators::table<std::string, std::string>({
      {"source: gone.cu", "e.yaml:2:15: can't read gone.cu: No such file"},
      {"source: k.cu, extnt: 5", R"(unknown key "extnt" in a kernel; did you mean "extent"?)"},
      {"source: k.cu, extent: elemnts",
       R"(e.yaml:2:29: unknown name "elemnts" in extent; did you mean "elements"?)"},
      {"source: k.cu, extent: picture_width", "declare it under the kernel's `parameters`"},
      {"source: k.cu, extent: 2 * (3", "e.yaml:2:29: "},
      {"source: k.cu, parameters: [w], extent: w", "w has no value; give it one in the matrix"},
      {"source: k.cu, defines: [threads]", "threads already has a meaning"},
      {"source: k.cu, args: [{name: x, type: flaot, value: 1}]", R"(unknown type "flaot")"},
      {"source: k.cu, args: [{name: n, type: int, value: 2^31}]",
       "argument n: 2147483648 doesn't fit its type"},
      {"source: k.cu, args: [{name: x, type: float*, count: 4}]", R"(needs the key "role")"},
      {"source: k.cu, args: [{name: x, type: float*, count: 4, role: out, fill: 0}]",
       "has the role inout"},
      {"source: k.cu, args: [{name: x, type: const float*, count: 4, file: three.npy}]",
       "three.npy holds 3 items, not 4"},
      {"source: k.cu, args: [{name: x, type: const float*, file: wide.npy}]", "it holds <f8"},
      {"source: k.cu, args: [{name: x, type: float*, count: 3, role: inout}], check: {against: "
       "three.npy}",
       "while x is random"},
      {"source: k.cu, check: {against: k}", "can't check itself"},
      {"source: k.cu, check: {against: othr}", R"(did you mean "other"?)"},
      {"source: k.cu, check: {against: other}", "has no output of the same name"},
      {"source: k.cu, args: [{name: y, type: float*, count: 8, role: out}], check: {against: "
       "other}",
       "add `compare: sum`"},
      {"sequence: [k]", "this sequence contains itself"},
      {"sequence: [other, wider]", "it has 20 bytes here, but 16"},
  }));
  CHECK_THAT(home.refusal(fmt::format(R"(kernels:
  k: {{{}}}
  other: {{source: k.cu, args: [{{name: y, type: float*, count: 4, role: out}}]}}
  wider: {{source: k.cu, args: [{{name: y, type: float*, count: 5, role: in}}]}}
matrix: {{kernel: k}})",
                                      entry)),
             has_text(message));
}

TEST_CASE("a matrix that forgets the file's kernels is refused") {
  CHECK_THAT(project_directory().refusal("kernels: {k: {source: k.cu}}\nmatrix: {memory: pinned}"),
             has_text("add `kernel: k`"));
}

TEST_CASE("a stored experiment gives its own parameters' roles, without its files") {
  experiment_info stored;
  stored.name = "e";
  stored.plugin = "roundtrip";
  stored.files.emplace_back();
  stored.text = std::make_shared<const std::string>(
      "name: e\nkernels: {k: {source: gone.cu, defines: [TILE], parameters: {chain: {type: count, "
      "default: 1, role: setting}}}}");
  const manifest declared = stored_manifest(stored, plugins());
  CHECK(declared.parameter_named("chain").role == parameter_role::setting);
  CHECK(declared.parameter_named("period").role == parameter_role::size);
  CHECK(declared.parameter_named("TILE").is_define);
}

}  // namespace
}  // namespace gpusweep::test
