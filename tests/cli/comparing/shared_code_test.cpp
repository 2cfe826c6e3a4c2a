// Ways by which both sides of a comparison would run the working tree's code.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

struct built_project : repository {
  built_project() {
    write(".gitignore",
          "/*\n!/.git?*\n!/app.yaml\n!/src\n!/notes\n!/bench\n*.a\n*.o\n*.so\n/src/k.h\n*.bin\n");
    env["PYTHONDONTWRITEBYTECODE"] = "1";
    write("src/k.c", "int k(void) { return 10; }\n");
    write("src/m.c",
          "#include <stdio.h>\nint k(void);\nint main() { printf(\"t=%d\\n\", k()); }\n");
    write("src/lib/__init__.py", "from lib.cost import T\n");
    write("src/lib/cost.py", "T = 10\n");
    write("bench/b.py", "import lib\nprint('t=%d' % lib.T)\n");
    write("notes/plot.py", "");
    write("notes/todo.md", "");
  }

  void use(const std::string& command) {
    write("app.yaml",
          program_experiment(command + ", metrics: {t: {pattern: 't=(\\d+)', unit: ms}}", "",
                             "rounds: 3, min_samples: 1"));
    commit("Describe the program");
  }

  void make(const std::string& command) {
    const finished done = shell(command);
    INFO(done.err);
    REQUIRE(done.status == 0);
  }

  // Gives its directory of packages.
  std::string activate_environment() {
    make("python3 -m venv --without-pip .venv");
    put_on_path(".venv/bin");
    return std::string(trim(shell("echo .venv/lib/*/site-packages").out));
  }

  finished against() { return run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu"}); }

  // The other file may change, but not the source.
  void check_blind_to(const std::string& source, const std::string& other = "notes/todo.md") {
    make("echo '#' >>" + other);
    const finished unrelated = against();
    INFO(unrelated.out + unrelated.err);
    CHECK(unrelated.status == 0);
    make("sed -i s/10/20/ " + source);
    const finished change = against();
    CHECK(change.status == 1);
    CHECK_THAT(change.out, has_text("1 cell not compared") && has_text(source));
  }
};

TEST_CASE("a program or a library that a search path finds in a build directory is not compared") {
  built_project box;
  box.make(
      "mkdir build && cc src/m.c src/k.c -o build/tool && cc -shared src/k.c -o build/libk.so");
  if (GENERATE(false, true)) {
    box.put_on_path("build");
    box.write("src/app", "tool");
    box.use("files: src/app, run: [sh, src/app]");
  } else {
    box.env["LIBRARY_PATH"] = box.env["LD_LIBRARY_PATH"] = box.path("build");
    box.use("files: src, build: [cc, src/m.c, -lk, -o, m], run: [./m]");
  }
  box.check_blind_to("src/k.c");
}

TEST_CASE("a module that Python finds outside the cell's own copy is not compared") {
  const std::string way = GENERATE("pth", "finder", "installed", "build");
  CAPTURE(way);
  built_project box;
  const std::string packages = box.activate_environment();
  if (way == "pth") box.write(packages + "/__editable__.lib.pth", box.path("src").string() + "\n");
  if (way == "finder") {
    box.write(packages + "/__editable__.lib.pth", "import __editable___lib_finder\n");
    box.write(packages + "/__editable___lib_finder.py",
              fmt::format("import os, sys\nMAPPING = {{'lib': '{}'}}\n"
                          "sys.path.append(os.path.dirname(MAPPING['lib']))\n",
                          box.path("src/lib").string()));
  }
  if (way == "installed") box.make("cp -r src/lib " + packages);
  if (way == "build") {
    box.make("mkdir build && cp -r src build/lib");
    box.env["PYTHONPATH"] = box.path("build/lib");
  }
  box.use("files: [bench, src], run: [python3, bench/b.py]");
  box.check_blind_to("src/lib/cost.py", way == "build" ? "notes/todo.md" : "notes/plot.py");
}

TEST_CASE("a module that is imported by way of the checkout's parent is not compared") {
  built_project box;
  box.write("src/lib/__init__.py", "from .cost import T\n");
  box.write("b.py", "from clone.src import lib\nprint('t=%d' % lib.T)\n");
  box.git("add -f b.py");
  box.use("files: [b.py, src], run: [python3, b.py]");
  box.git("clone -q . clone");
  box.env["PYTHONPATH"] = box.path();
  const words against{"run", "clone/app.yaml", "--against", "HEAD", "--target", "cpu"};
  box.write("clone/notes/plot.py", "#\n");
  CHECK(box.run(against).status == 0);
  box.write("clone/src/lib/cost.py", "T = 20\n");
  const finished change = box.run(against);
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("src/lib/cost.py"));
}

TEST_CASE("a cell that imports its own copy is compared, whatever is installed") {
  built_project box;
  box.write(box.activate_environment() + "/lib.pth", box.path("src").string() + "\n");
  box.use("files: [bench, src], run: [python3, bench/b.py], env: {PYTHONPATH: src}");
  box.write("src/lib/cost.py", "T = 5\n");
  const finished change = box.against();
  CHECK(change.status == 0);
  CHECK_THAT(change.out, has_text("1 cell improved"));
}

TEST_CASE("an ignored product whose source travels but isn't built is not compared") {
  const std::string product = GENERATE("library", "target by hand", "header", "makefile");
  CAPTURE(product);
  built_project box;
  if (product == "library") {
    box.make("cc -c src/k.c && ar rc libk.a k.o");
    box.use("files: [src, libk.a], build: [cc, src/m.c, libk.a, -o, m], run: [./m]");
  } else if (product == "target by hand") {
    box.write("src/Makefile", "m: m.c libk.a\nlibrary: k.o\n\tar rc libk.a k.o\n");
    box.make("make -C src library");
    box.use("files: [src, src/libk.a], build: [make, -C, src], run: [src/m]");
  } else if (product == "header") {
    box.write("src/k.h.in", "int k(void) { return 10; }\n");
    box.write("src/k.h", "// Made from k.h.in\nint k(void) { return 10; }\n");
    box.write("src/m.c", "#include \"k.h\"\n" + read(box.path("src/m.c")));
    box.use("files: src, build: [cc, src/m.c, -o, m], run: [./m]");
  } else {
    box.write("build/Makefile", fmt::format("m:\n\tcc {0}/m.c {0}/k.c -o m\n",
                                            replace_all(box.path("src"), " ", "\\ ")));
    box.use("files: [src, build], build: [make, -C, build], run: [build/m]");
  }
  box.check_blind_to(product == "header" ? "src/k.h.in" : "src/k.c");
}

TEST_CASE("a data set, an environment and a build directory on PATH don't fail a change") {
  built_project box;
  box.write(box.activate_environment() + "/lib.pth", box.path("src").string() + "\n");
  box.make("mkdir build && cc src/m.c src/k.c -o build/tool");
  box.put_on_path("build");
  box.write("src/data.bin", "t=10\n");
  box.write("bench/b.py", "print(open('src/data.bin').read())\n");
  box.use("files: [bench, src, src/data.bin], run: [python3, bench/b.py]");
  box.configure("made_from: {src/data.bin: []}");
  box.make("sed -i s/10/20/ src/k.c src/lib/cost.py; echo '#' | tee -a bench/b.py notes/plot.py");
  const finished change = box.against();
  CHECK(change.status == 0);
  CHECK_THAT(change.out, has_text("1 cell equivalent"));
}

}  // namespace
}  // namespace gpusweep::test
