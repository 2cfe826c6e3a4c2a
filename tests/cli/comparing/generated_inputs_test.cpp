// Inputs that git ignores, and the tracked files that make them.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

struct generating_project : repository {
  generating_project() {
    write("data.bin", "t=100\n");
    write("src/app", "cat data.bin\n");
    write("app.yaml", program_experiment("files: [src, data.bin], build: [sh, src/build], "
                                         "run: [sh, src/app], metrics: {t: {pattern: 't=(\\d+)'}}",
                                         "", "rounds: 3, min_samples: 1"));
    for (const char* name : {"synth.py", "synth.c", "sizes.py", "sizes.h", "main.c"})
      write(std::string("notes/") + name, "\n");
    write("notes/plot.py", "plot(data)\n");
  }

  finished against_after_editing(const words& files) {
    for (const std::string& each : files) write(each, read(path(each)) + "\n");
    return run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu"});
  }
};

TEST_CASE("the note on an ignored input names the changed file that leads to it") {
  const auto [file, text, source] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>(
          {{"synth.py", "OUT = 'data.bin'\n", "synth.py"},
           {"synth.py", "import sizes\nopen('data.bin', 'w').write(sizes.T)\n", "sizes.py"},
           {"Makefile", "../data.bin: synth.py\n\tpython3 $< >$@\napp: main.c ../data.bin\n",
            "synth.py"},
           {"Makefile", "OUT := ../data.bin\nall: main.c $(OUT)\n$(OUT): synth\n\t./synth >$@\n",
            "sizes.h"},
           {"CMakeLists.txt",
            "add_executable(app main.c)\nadd_custom_command(OUTPUT data.bin\n  COMMAND synth.py)\n",
            "synth.py"},
           {"all.sh",
            "cc main.c -o app\ncc synth.c -o tool\n./tool > ../data.bin\n./app data.bin\n",
            "synth.c"},
           {"all.sh", "python3 synth.py \\\n  data.bin\ncc main.c\n", "synth.py"}}));
  CAPTURE(text);
  generating_project box;
  box.write("notes/synth.c", "#include \"sizes.h\"\n");
  box.write("notes/" + file, text);
  box.commit("Make the data by hand");
  const finished change = box.against_after_editing({"notes/plot.py", "notes/" + source});
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("made from notes/" + source));
}

TEST_CASE("an ignored input is not compared beside any change that its cell doesn't read") {
  const std::string file = GENERATE("notes/synth.py", "notes/sizes.txt", "notes/sizes.yaml",
                                    "notes/.config", "src/unread");
  CAPTURE(file);
  generating_project box;
  box.write(file, "size: 1\n");
  box.commit("Use the data");
  CHECK(box.against_after_editing({}).out.starts_with("No regression: 1 cell unchanged\n"));
  const finished change = box.against_after_editing({file});
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("made from " + file) &&
                             has_text("`made_from: {data.bin: []}`"));
}

TEST_CASE("the line that a note gives lets a data set pass") {
  const auto [name, line] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"set", "made_from: {set: []}"}, {"a set [1]", R"(made_from: {"a set \\[1]": []})"}}));
  generating_project box;
  for (const char* file : {"/a", "/more/b"}) box.write(name + file, "t=100\n");
  box.write("src/app", fmt::format("cd '{}'; cat a more/b\n", box.path(name).string()));
  box.commit("Use a data set");
  CHECK_THAT(box.against_after_editing({"notes/plot.py"}).out, has_text('`' + line + '`'));
  box.configure(line);
  CHECK(box.against_after_editing({}).out.starts_with("No regression: 1 cell unchanged\n"));
}

TEST_CASE("one line declares the ignored inputs of all cells, and keeps what was declared") {
  generating_project box;
  for (const char* file : {"one/a", "one/b", "two", "1.npy", "2.npy", "3.npy", "4.npy"})
    box.write(file, "\n");
  box.write("src/app", "cat data.bin $1\n");
  box.write("app.yaml",
            program_experiment("files: [src, data.bin, one, two, 1.npy, 2.npy, 3.npy, 4.npy], "
                               "run: [sh, src/app, '{set}'], parameters: set, "
                               "metrics: {t: {pattern: 't=(\\d+)'}}",
                               "set: ['one/* two', '*.npy']", "rounds: 3, min_samples: 1"));
  box.commit("Use several data sets");
  box.configure("made_from:\n  data.bin: ['notes/*.c']\n");
  const std::string line = R"(made_from: {data.bin: ["notes/*.c"], "*.npy": [], one: [], two: []})";
  CHECK_THAT(box.against_after_editing({"notes/plot.py"}).out,
             has_text('`' + line + "` in gpusweep.yaml, in place of the old one"));
  box.configure(line);
  CHECK(box.against_after_editing({}).out.starts_with("No regression: 2 cells unchanged\n"));
  box.git("rm -q notes/synth.c");
  CHECK_THAT(box.against_after_editing({}).out, has_text("is made from notes/synth.c"));
  box.configure("made_from: {data.bin: ['notes/*.cc']}");
  CHECK_THAT(box.against_after_editing({}).err, has_text("\"notes/*.cc\" matches no file"));
}

TEST_CASE("a night doesn't blame the machine where an ignored input has changed") {
  generating_project box;
  box.commit("Use the data");
  const words night{"nightly", "app.yaml", "--target", "cpu"};
  REQUIRE(box.run(night).status == 0);
  box.write("data.bin", "t=300\n");
  const finished alert = box.run(night);
  CHECK(alert.status == 1);
  CHECK_THAT(alert.out,
             has_text("the ignored input data.bin has changed") && !has_text("cause: machine"));
}

TEST_CASE("a file that the cell reads counts for an ignored input only where that is said") {
  const auto [file, text, source, counts] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string, bool>(
          {{"src/Makefile", "table:\n\tsh synth.sh $(N) >../data.bin\n", "Makefile", true},
           {"src/Makefile", "OUT := ../data.bin\n$(OUT):\n\tseq $(N) >$@\n", "Makefile", true},
           {"src/Makefile", "table:\n\tpython3 synth.py $(N) data.bin\n", "Makefile", true},
           {"src/Makefile", "table:\n\tpython3 writer.py $(N)\n", "Makefile", true},
           {"src/Makefile", "IN = k.c\ndata.bin: $(IN)\n\tcc -shared $^ -o $@\n", "k.c", true},
           {"notes/a.py", "n = load('config.json')\nopen('data.bin', 'w').write(n)\n",
            "config.json", true},
           {"notes/a.py", "import own\nout = d + '/data.bin'\nnp.save(out, own.T)\n", "own.py",
            true},
           {"src/Makefile", "k: k.c data.bin\n\tcc -o $@ k.c\nclean:\n\trm data.bin\n", "Makefile",
            false},
           {"src/Makefile", "k: k.c\n\tcc -o $@ k.c\ndata.bin:\n\tseq 9 >$@\n", "k.c", false},
           {"src/Makefile", "$(D)/k: k.c\n\tcc k.c\n$(D)/data.bin:\n\tmkdir $(D)\n", "k.c", false},
           {"notes/all.sh", "seq 9 >data.bin\nsh src/app data.bin >log\n", "app", false},
           {"notes/a.py", "import own\nx = open('data.bin').read()\nopen('log', 'w').write(x)\n",
            "own.py", false}}));
  CAPTURE(text);
  generating_project box;
  for (const char* name : {"Makefile", "k.c", "config.json", "own.py"})
    box.write(std::string("src/") + name, "\n");
  box.write("src/build", "cat src/* >/dev/null\n");
  if (text.find("writer.py") != std::string::npos)
    box.write("notes/writer.py", "open('data.bin', 'wb').write(sys.argv[1])\n");
  box.write(file, text);
  box.commit("Make the data by hand");
  const finished change = box.against_after_editing({"src/" + source});
  CHECK(change.status == (counts ? 1 : 0));
  CHECK_THAT(change.out, has_text(counts ? "made from src/" + source : "1 cell equivalent"));
}

TEST_CASE("documentation, tools' settings and other experiments make no ignored input") {
  generating_project box;
  const words files{"README.md",           "LICENSE.txt",   "docs/conf.py",
                    "notes/plot.png",      ".clang-format", ".github/workflows/ci.yml",
                    "notes/.editorconfig", "gpusweep.yaml", "other.yaml"};
  for (const std::string& each : files) box.write(each, read(box.path(each)) + "\n");
  box.write("other.yaml", one_cell);
  box.git("add -f " + join(files, " "));
  box.commit("Use the data");
  const finished change = box.against_after_editing(files);
  CHECK(change.status == 0);
  CHECK(change.out.starts_with("No regression: 1 cell unchanged\n"));
}

TEST_CASE("a source that only one side reads is the cell's own beside an ignored input") {
  generating_project box;
  box.write("src/old", "true\n");
  box.write("src/app", ". src/old; cat data.bin\n");
  box.first = box.commit("Use the data");
  box.git("mv src/old src/new");
  box.write("src/app", ". src/new; cat data.bin\n");
  CHECK(box.against_after_editing({}).out.starts_with("No regression: 1 cell equivalent\n"));
  box.commit("Rename a part");
  CHECK(box.run({"bisect", "app.yaml", "--good", box.first, "--target", "cpu"}).status == 0);
  box.write("src/synth.c", "");
  box.git("add src");
  CHECK_THAT(box.against_after_editing({}).out, has_text("made from src/synth.c"));
}

TEST_CASE("an ignored file that is unread, made again or kept by a tool fails no change") {
  generating_project box;
  const words kept{"venv/lib/a", ".pytest_cache/a", "node_modules/a/b", "app.egg-info/a"};
  for (const std::string& each : kept) box.write(each, "\n");
  box.write("venv/pyvenv.cfg", "");
  box.write_script("tool", "echo t=1");
  box.write("src/build", "echo echo t=100 >tool\n");
  box.write("src/app",
            fmt::format("sh tool; cd '{}'; cat {}\n", box.path().string(), join(kept, " ")));
  box.write("app.yaml", replace_all(read(box.path("app.yaml")), "data.bin", "data.bin, tool"));
  box.commit("Leave the data alone");
  const finished change = box.against_after_editing({"notes/synth.py", "notes/synth.c"});
  CHECK(change.status == 0);
  CHECK(change.out.starts_with("No regression: 1 cell unchanged\n"));
}

TEST_CASE("an ignored input keeps no slowdown from being found, and alerts no night") {
  generating_project box;
  box.write("src/app", "cat data.bin >/dev/null; echo t=$(cat src/base.cost)\n");
  box.first = box.commit("Use the data");
  const words night{"nightly", "app.yaml", "--target", "cpu"};
  REQUIRE(box.run(night).status == 0);
  box.tinker(2, "notes/synth.py");
  box.write("app.yaml", "name: renamed\n" + read(box.path("app.yaml")));
  box.tinker(1, "src/unread");
  CHECK(box.run(night).status == 0);
  box.write("src/base.cost", "130\n");
  const std::string slow = box.commit("Slow it");
  box.tinker(1, "src/unread");
  box.tinker(1, "notes/synth.py");
  const finished search =
      box.run({"bisect", "app.yaml", "--good", box.first, "--target", "cpu", "--format", "csv"});
  CHECK(box.columns(search, "SELECT [commit] FROM t WHERE first_bad = 'true'") == words{slow});
}

TEST_CASE("only the declared sources of an ignored input count") {
  generating_project box;
  box.write("notes/plot.py", "plot(open('data.bin', 'rb'))\n");
  box.commit("Use the data");
  CHECK(box.against_after_editing({"notes/plot.py"}).status == 1);
  box.configure("made_from: {data.bin: []}");
  const finished unrelated = box.against_after_editing({"notes/synth.c"});
  CHECK(unrelated.status == 0);
  CHECK(unrelated.out.starts_with("No regression: 1 cell unchanged\n"));
  box.configure("made_from: {'*.bin': [notes/synth.c]}");
  const finished change = box.against_after_editing({});
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("is made from notes/synth.c"));
}

TEST_CASE("a changed generator fails a measured cell and a bisection, unless the build runs it") {
  generating_project box;
  box.write("src/synth", "echo t=100 >data.bin\n");
  const bool is_built = GENERATE(false, true);
  if (is_built) box.write("src/build", "sh src/synth\n");
  box.first = box.commit("Make the data");
  CHECK(box.against_after_editing({"src/app"}).status == 0);
  const finished change = box.against_after_editing({"src/synth"});
  CHECK(change.status == (is_built ? 0 : 1));
  CHECK_THAT(change.out, has_text(is_built ? "1 cell equivalent" : "made from src/synth"));
  box.commit("Edit the generator");
  CHECK(box.run({"bisect", "app.yaml", "--good", box.first, "--target", "cpu"}).status ==
        (is_built ? 0 : 1));
}

TEST_CASE("a kernel's ignored header is not compared if its generator has changed") {
  generating_project box;
  box.write(".gitignore", read(box.path(".gitignore")) + "table.h\n");
  box.write("src/table.h", "#define SCALE 2\n");
  box.write("src/k.cu", "#include \"table.h\"\n__global__ void k(float* y) { *y = SCALE; }\n");
  box.write("notes/synth.py", "open('src/table.h', 'w').write('#define SCALE 2')\n");
  box.write("app.yaml",
            "kernels:\n  k: {source: src/k.cu, args: &y [{name: y, type: 'float*', count: 1, role: "
            "out}]}\n"
            "  j: {source: src/j.cu, args: *y}\nmatrix: {kernel: [j, k]}\n");
  box.write("src/j.cu", "__global__ void j(float* y) { *y = 1; }\n");
  box.commit("Add a kernel");
  const finished change = box.against_after_editing({"notes/main.c", "notes/synth.py"});
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell unchanged"));
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("made from notes/synth.py"));
}

}  // namespace
}  // namespace gpusweep::test
