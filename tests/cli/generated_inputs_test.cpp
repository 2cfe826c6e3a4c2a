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
    write("notes/plot.py", "plot(open('data.bin', 'rb'))\n");
  }

  finished against_after_editing(const words& files) {
    for (const std::string& each : files) write(each, read(path(each)) + "\n");
    return run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu"});
  }
};

TEST_CASE("an ignored input is not compared if a changed file evidently makes it") {
  const auto [file, text, source] = GENERATE(table<std::string, std::string, std::string>(
      {{"synth.py", "OUT = 'data.bin'\n", "synth.py"},
       {"synth.py", "import sizes\nopen('data.bin', 'w').write(sizes.T)\n", "sizes.py"},
       {"Makefile", "../data.bin: synth.py\n\tpython3 $< >$@\napp: main.c ../data.bin\n",
        "synth.py"},
       {"Makefile", "OUT := ../data.bin\nall: main.c $(OUT)\n$(OUT): synth\n\t./synth >$@\n",
        "sizes.h"},
       {"CMakeLists.txt",
        "add_executable(app main.c)\nadd_custom_command(OUTPUT data.bin\n  COMMAND synth.py)\n",
        "synth.py"},
       {"all.sh", "cc main.c -o app\ncc synth.c -o tool\n./tool > ../data.bin\n./app data.bin\n",
        "synth.c"},
       {"all.sh", "python3 synth.py \\\n  data.bin\ncc main.c\n", "synth.py"}}));
  CAPTURE(text);
  generating_project box;
  box.write("notes/synth.c", "#include \"sizes.h\"\n");
  box.write("notes/" + file, text);
  box.commit("Make the data by hand");
  const finished unrelated = box.against_after_editing({"notes/main.c", "notes/plot.py"});
  CHECK(unrelated.status == 0);
  CHECK_THAT(unrelated.out, has_text("1 cell inconclusive"));
  const finished change = box.against_after_editing({"notes/" + source});
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("made from notes/" + source));
}

TEST_CASE("a change fails nothing where it only reads an ignored input, or lies beside its rule") {
  // OTHER has no part in making the data, and SIZE has.
  const auto [file, text] = GENERATE(table<std::string, std::string>(
      {{"stats.py",
        "p.add_argument('--in', default='data.bin')\nprint(open(a.in).read(), OTHER)\n"},
       {"stats.py", "PATH = 'data.bin'\nrows = np.load(PATH)\nnp.save('OTHER.npy', rows)\n"},
       {"plot_all.py", "draw('data.bin', OTHER)\nplt.savefig('all.png')\n"},
       {"all.sh", "wc data.bin\npython3 plot.py data.bin OTHER\n"},
       {"synth.py", "PATH = 'data.bin'\nopen(PATH, 'w').write(SIZE)\nprint(open(PATH).read())\n"},
       {"synth.py", "def put(p): np.save(p, SIZE)\nPATH = 'data.bin'\nput(PATH)\nnp.load(PATH)\n"},
       {"Makefile", ".PHONY: lint OTHER\ndata.bin:\n\tseq SIZE >$@\nlint:\n\truff OTHER\n"},
       {"Makefile", "A = $(B)\nB = SIZE\nC = OTHER\ndata.bin:\n\tseq $(A) >$@\n# OTHER\n"},
       {"Makefile", "data.bin: a.raw\n\tcp $< $@\n%.raw:\n\tseq SIZE >$@\n%.o: %.c\n\tcc OTHER\n"},
       {"Makefile", "export N = SIZE\ndata.bin:\n\tsynth >$@\nbench: data.bin\n\tapp OTHER\n"},
       {"CMakeLists.txt",
        "add_executable(app OTHER.c)\nadd_executable(tool SIZE.c)\n"
        "add_custom_command(OUTPUT data.bin COMMAND tool)\n"}}));
  CAPTURE(text);
  generating_project box;
  box.write("notes/" + file, text);
  box.commit("Use the data");
  for (const auto& [word, status] : {std::pair{"OTHER", 0}, {"SIZE", 1}}) {
    if (text.find(word) == std::string::npos) continue;
    box.write("notes/" + file, replace_all(text, word, "EDITED"));
    const finished change = box.against_after_editing({});
    CHECK(change.status == status);
    CHECK_THAT(change.out, has_text(status == 0 ? "No regression" : "made from notes/" + file));
  }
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
  box.write("notes/main.c", "#include \"table.h\"\n");
  box.write("notes/synth.py", "open('src/table.h', 'w').write('#define SCALE 2')\n");
  box.write(
      "app.yaml",
      "kernels: {k: {source: src/k.cu, args: [{name: y, type: 'float*', count: 1, role: out}]}}\n"
      "matrix: {kernel: k}\n");
  box.commit("Add a kernel");
  const finished unrelated = box.against_after_editing({"notes/main.c"});
  INFO(unrelated.err);
  CHECK(unrelated.status == 0);
  const finished change = box.against_after_editing({"notes/synth.py"});
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("made from notes/synth.py"));
}

}  // namespace
}  // namespace gpusweep::test
