// What git ignores among a program's files.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

struct c_project : repository {
  c_project() {
    write(".gitignore",
          "/*\n!/.git?*\n!/app.yaml\n!/src\n*.o\n/src/p\n/src/local.h\n/src/gen/\n"
          "__pycache__/\n.env\n*.bin\n");
    write("src/p.c", "#include <stdio.h>\nint main() { printf(\"t=%d\\n\", N); }\n");
    write("src/Makefile", "p: p.o\n");
    use("files: src, build: [make, -C, src, 'CFLAGS=-DN={n}'], run: [src/p]");
  }

  void use(const std::string& command) const {
    write("app.yaml",
          program_experiment(command + ", parameters: n, metrics: {t: {pattern: 't=(\\d+)'}}",
                             "n: [10, 80]", "rounds: 3"));
  }

  words measure(const words& options = {}) {
    words arguments{"run", "app.yaml", "--target", "cpu"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const finished done = run(arguments);
    INFO(done.err);
    CHECK(done.status == 0);
    return query("SELECT value FROM latest WHERE metric = 't' ORDER BY 1");
  }

  words verdicts() {
    return columns(
        run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu", "--format", "csv"}),
        "SELECT DISTINCT verdict FROM t WHERE metric = 't'");
  }
};

TEST_CASE("what a build by hand has left doesn't travel, and makes no run dirty") {
  c_project box;
  box.commit("Add a program");
  REQUIRE(box.shell("make -C src CFLAGS=-DN=10").status == 0);
  box.write("src/__pycache__/x.pyc", "cached");
  box.write("src/.env", "TOKEN=not-a-real-one");
  box.write("notes", "no input");
  box.write(".gitignore", read(box.path(".gitignore")) + "# edited\n");
  CHECK(box.measure() == words{"10.0", "80.0"});
  CHECK(box.query("SELECT git_dirty FROM runs") == words{"0"});
  CHECK(box.query("SELECT path FROM sources WHERE path NOT LIKE '%.cost' ORDER BY 1") ==
        words{"src/Makefile", "src/app", "src/build", "src/p.c"});
  CHECK(box.shell("grep -rl not-a-real-one cache").out.empty());
  CHECK(box.verdicts() == words{"unchanged"});

  fs::remove(box.path("src/app"));
  box.measure();
  CHECK(box.query("SELECT git_dirty FROM runs") == words{"0", "1"});
}

TEST_CASE("an ignored file that is included or named comes from the working tree, for both sides") {
  c_project box;
  box.write("src/local.h", "#include \"gen/scale.h\"\n");
  box.write("src/gen/scale.h", "#define SCALE 2\n");
  box.write("src/gen/unused.h", "");
  box.write("src/data.bin", "3");
  const auto write_program = [&](int more) {
    box.write("src/p.c", fmt::format(R"(#include <stdio.h>
#include "local.h"
int main() {{ printf("t=%d\n", N * SCALE * (fgetc(fopen("src/data.bin", "r")) - '0') * {}); }})",
                                     more));
  };
  box.use(std::string("build: [make, -C, src, 'CFLAGS=-DN={n}'], ") +
          GENERATE("files: [src, src/data.bin], run: [src/p]",
                   "files: src, run: [src/p, --input=src/data.bin]"));
  write_program(1);
  box.commit("Add a program");
  CHECK(box.measure() == words{"60.0", "480.0"});
  CHECK(box.query("SELECT git_dirty FROM runs") == words{"0"});
  CHECK(box.query("SELECT * FROM sources WHERE path LIKE '%unused%'").empty());
  CHECK(box.verdicts() == words{"unchanged"});
  write_program(2);
  CHECK(box.verdicts() == words{"regressed"});
}

TEST_CASE("an argument brings an ignored file only from a directory that `files` lists") {
  c_project box;
  box.write("src/.env", "TOKEN=not-a-real-one");
  box.write("src/app", "test -e $1 && echo t=1 || echo t=2\n");
  const bool is_listed = GENERATE(false, true);
  box.use(fmt::format("files: {}, run: [sh, src/app, src/.env, '{{n}}']",
                      is_listed ? "src" : "src/app"));
  CHECK(box.measure() == words(2, is_listed ? "1.0" : "2.0"));
}

TEST_CASE("a header that the build makes is made again, although an old one travels") {
  c_project box;
  box.write(
      "src/p.c",
      "#include <stdio.h>\n#include \"local.h\"\nint main() { printf(\"t=%d\\n\", N * K); }\n");
  box.write("src/Makefile", "p: p.o\np.o: local.h\nlocal.h: local.in\n\tcp $< $@\n");
  box.write("src/local.h", "#define K 1\n");
  box.write("src/local.in", "#define K 2\n");
  CHECK(box.measure() == words{"20.0", "160.0"});
}

// Its figure is N times K, from two ignored headers. The one with N is left from a build by hand.
struct header_project : c_project {
  explicit header_project(const std::string& rules) {
    write("src/p.c",
          "#include <stdio.h>\n#include \"gen/n.h\"\n#if __has_include(\"local.h\")\n"
          "#include \"local.h\"\n#else\n#define K 1\n#endif\n"
          "int main() { printf(\"t=%d\\n\", N * K); }\n");
    write("src/gen/n.h", "#define N 7\n");
    write_rules(rules, "$(N)");
    use("files: src, build: [make, -C, src, 'N={n}'], run: [src/p]");
  }

  void write_rules(const std::string& rules, const std::string& value) const {
    write("src/Makefile",
          rules + "\n\tcc -o p p.c\ngen/n.h:\n\tmkdir gen\n\techo '#define N " + value + "' >$@\n");
  }
};

TEST_CASE("an old header stands in for none that the build makes, and any other arrives") {
  const auto [rules, has_local] = GENERATE(Catch::Generators::table<std::string, bool>(
      {{"p: gen/n.h", false}, {"p: gen/n.h", true}, {"p: local.h gen/n.h", true}}));
  CAPTURE(rules, has_local);
  header_project box(rules);
  if (has_local) box.write("src/local.h", "#define K 2\n");
  CHECK(box.measure() == (has_local ? words{"20.0", "160.0"} : words{"10.0", "80.0"}));
}

TEST_CASE("each side of a comparison makes its own header, which is then no shared input") {
  header_project box("p: gen/n.h");
  box.write("src/tool.py", "");
  box.commit("Add a program");
  box.write("src/tool.py", "print(1)\n");
  CHECK(box.verdicts() == words{"equivalent"});
  box.write_rules("p: gen/n.h", "(3 * $(N))");
  CHECK(box.verdicts() == words{"regressed"});
}

TEST_CASE("an old header hides no failure to make it") {
  header_project box("");
  box.write("src/Makefile", "p: gen/n.h\n\tcc -o p p.c\ngen/n.h:\n\tfalse\n");
  CHECK(box.run({"run", "app.yaml", "--target", "cpu"}).status == 1);
  CHECK_THAT(box.query("SELECT detail FROM cells").at(0), has_text("in making src/gen/n.h"));
  box.use("files: [src, src/gen/n.h], build: [make, -C, src, 'N={n}'], run: [src/p]");
  CHECK(box.measure() == words{"7.0", "7.0"});
}

TEST_CASE("an old header hides no failure of a script that is to make it") {
  const std::string step = GENERATE("[ -f src/gen/n.h ] || sh src/gen.sh", "sh src/gen.sh");
  CAPTURE(step);
  header_project box("");
  box.write("src/gen.sh", "echo no such module; exit 1\necho >src/gen/n.h\n");
  box.write("src/build", step + "\ncc -o src/p src/p.c\n");
  box.use("files: src, build: [sh, src/build, '{n}'], run: [src/p]");
  CHECK(box.run({"run", "app.yaml", "--target", "cpu"}).status == 1);
  CHECK_THAT(box.query("SELECT detail FROM cells").at(0),
             has_text("gen.sh, which failed in making src/gen/n.h") && has_text("no such module"));
  box.write("src/gen.sh", "test -f src/gen/n.h\n");  // it only needs the file
  box.write("src/build", "sh src/gen.sh && ! grep -q DEBUG src/gen/n.h && cc -o src/p src/p.c\n");
  CHECK(box.measure() == words{"7.0", "7.0"});
}

TEST_CASE("only an experiment's first builds find out that an ignored file isn't made") {
  c_project box;
  box.write("src/data.bin", "3");
  box.write("src/build", "echo >>\"$LOG\"; echo t=$(($1 * $(cat src/*.bin))) >out\n");
  box.env["LOG"] = box.path("log");
  box.write("app.yaml",
            program_experiment("files: src, build: [sh, src/build, '{n}'], run: [cat, out, "
                               "src/data.bin], parameters: n, metrics: {t: {pattern: 't=(\\d+)'}}",
                               "n: {from: 1, to: 20, step: 1}"));
  CHECK(box.measure().back() == "60.0");
  CHECK(read(box.path("log")).size() <= 20 + 8);  // so many may be made side by side
}

TEST_CASE("an ignored program travels if it is run without a build, as does a directory by name") {
  c_project box;
  box.write_script("src/p", "echo t=$(($1 * $(cat src/gen/scale)))");
  box.write("src/gen/scale", "2");
  box.use("files: [src, src/gen], run: [src/p, '{n}']");
  CHECK(box.measure() == words{"20.0", "160.0"});
  box.commit("Add a program");
  CHECK(box.verdicts() == words{"unchanged"});
  box.write("src/p.c", "// The program was built from this by hand.\n");
  CHECK(box.verdicts() == words{"not_compared"});
}

TEST_CASE("a program that was built by hand is built again, although `files` names it") {
  c_project box;
  box.use("files: [src, src/p], build: [make, -C, src, 'CFLAGS=-DN={n}'], run: [src/p]");
  box.write("src/Makefile", "p: p.c\n");
  REQUIRE(box.shell("make -C src CFLAGS=-DN=10").status == 0);
  CHECK(box.measure() == words{"10.0", "80.0"});
}

TEST_CASE("a variable that the build reads gives each value its own build") {
  c_project box;
  const auto [makefile, env] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"", "CFLAGS: '-DN={n}'"}, {"CFLAGS = -DN=$(SIZE)\n", "SIZE: '{n}'"}}));
  box.write("src/Makefile", makefile + "p: p.o\n");
  box.use("files: src, build: [make, -C, src], run: [src/p], env: {" + env + "}");
  CHECK(box.measure() == words{"10.0", "80.0"});
}

TEST_CASE("a variable reaches a generator that the build compiles, and a tool from elsewhere") {
  c_project box;
  box.write("src/size.c",
            "#include <stdio.h>\n#include <stdlib.h>\n"
            "int main() { printf(\"%s\", getenv(\"N\") ? getenv(\"N\") : \"1\"); }\n");
  box.write("src/p.c", replace_all(read(box.path("src/p.c")), " N)", " SIZE)"));
  box.write_script("tools/size", "echo ${N:-1}");
  box.put_on_path("tools");
  const bool is_compiled = GENERATE(false, true);
  if (!is_compiled) fs::remove(box.path("src/size.c"));
  box.write("src/Makefile", is_compiled ? "p: size\n\tcc -DSIZE=$$(./size) p.c -o p\n"
                                        : "p:\n\tcc -DSIZE=$$(size) p.c -o p\n");
  box.use("files: src, build: [make, -C, src], run: [src/p], env: {N: '{n}'}");
  CHECK(box.measure() == words{"10.0", "80.0"});
}

TEST_CASE("a database stays behind under any name") {
  sandbox box;
  box.write("app.yaml", program_experiment("files: [.], run: ['true']"));
  CHECK(box.query("CREATE TABLE input (x)", "input.db").empty());
  for (int i = 0; i < 2; ++i)
    REQUIRE(box.run({"nightly", "app.yaml", "--target", "cpu", "--db", "team.sqlite"}).status <= 1);
  CHECK(box.query("SELECT DISTINCT path FROM sources WHERE path GLOB 'team*' OR path GLOB '*.db'",
                  "team.sqlite") == words{"input.db"});
}

}  // namespace
}  // namespace gpusweep::test
