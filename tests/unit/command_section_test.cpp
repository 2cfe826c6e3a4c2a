#include <fmt/format.h>

#include "experiment/subjects/program/own_program.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace gpusweep::test {
namespace {

std::string with_command(const std::string& command, const std::string& matrix = "") {
  return fmt::format("plugin: command\ncommand: {{{}}}\nmatrix: {{{}}}", command, matrix);
}

// A repository, with the experiment in bench/.
struct program_tree : temporary_directory {
  program_tree() {
    write("repository/.git/HEAD", "");
    write("repository/bench/run.sh", "");
    write("repository/src/a.c", "");
    write("secret", "");
  }

  [[nodiscard]] experiment carrying(const std::string& files) const {
    return parse_experiments(with_command("run: a, files: [" + files + "]"),
                             path("repository/bench/e.yaml"), plugins())
        .front();
  }
};

TEST_CASE("only a parameter's name in braces is replaced") {
  const experiment read = parse(with_command("run: a, parameters: n", "n: '{m}'")).front();
  CHECK(text_template(R"(-n={n}{n} {{n}} ${n} {} {"a":{"b":{n}}} {1,2})").filled(read.cells[0]) ==
        R"(-n={m}{m} {n} ${n} {} {"a":{"b":{m}}} {1,2})");
}

TEST_CASE("a program's values stay as they were written, unless they are typed or a power") {
  CHECK(keys(with_command("run: a, parameters: threads", "threads: [007, 3.10, 4k, 2^10]")) ==
        words{"threads=007", "threads=3.10", "threads=4k", "threads=1024"});
  CHECK(keys(with_command("run: a, parameters: {n: {type: count, default: 1}, m: x}", "n: 4k")) ==
        words{"m=x n=4000"});
  CHECK(keys(with_command("run: a, parameters: n", "n: {from: 1M, to: 2M, times: 2}")) ==
        words{"n=1000000", "n=2000000"});
}

TEST_CASE("a faulty command section is refused with its cause") {
  const auto [command, cause] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"build: make", "command needs the key \"run\""},
       {"run: ./a --fast", "never a shell line"},
       {"run: []", "the command is empty"},
       {"run: [a, {n}], parameters: n", "put the text in quotes"},
       {"run: [a, '{tiel}'], parameters: tile", "did you mean \"tile\"?"},
       {"run: [a, '{n}'], parameters: n", "n has no value in the cell default"},
       {"run: [a, \"x\\0y\"]", "NUL"},
       {"run: a, parameters: [n, n]", "the name \"n\" is already taken"},
       {"run: a, env: {A=B: 1}", "is no name of a variable"},
       {"run: a, results: ../out.json", "is not below the directory"},
       {"run: a, metrics: {wall_time: {pattern: (.)}}", "is already taken"},
       {"run: a, metrics: {t: {pattern: 't: .+'}}", "needs parentheses around the number"},
       {"run: a, metrics: {t: {pattern: '(a'}}", "a ) is missing"},
       {"run: a, metrics: {t: {pattern: '(a)\\1'}}", "\\1 isn't supported"},
       {"run: a, metrics: {t: {pattern: '((a{999}){999})'}}", "too long"}}));
  const std::string message = refusal(with_command(command));
  CHECK(message.starts_with("sweep.yaml:2:"));
  CHECK_THAT(message, has_text(cause));
}

TEST_CASE("a value that can't reach the program is pointed out") {
  CHECK_THAT(parse(with_command("run: a, parameters: n", "n: 1")).front().warnings.at(0),
             has_text("n never reaches the program"));
}

TEST_CASE("values share a build only where their variable is shown to be for the program alone") {
  const auto [variable, build, file, text, is_shared] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string, std::string, bool>(
          {{"OMP_NUM_THREADS", "make", "Makefile", "app: app.c", true},
           {"CUDA_VISIBLE_DEVICES", "make", "Makefile", "app: app.c", true},
           {"OMP_NUM_THREADS", "make", "Makefile", "CFLAGS = -DT=$(OMP_NUM_THREADS)", false},
           {"OMP_NUM_THREADS", "make", "Makefile", "CFLAGS = -DT=$(shell nproc)", false},
           {"OMP_NUM_THREADS", "sh, -c, 'cc -DT=$(nproc) a.c'", "a.c", "", false},
           {"OMP_NUM_THREADS", "make", "generate.c", "getenv(name)", true},
           {"CUDA_VISIBLE_DEVICES", "make", "Makefile", "JOBS = $(shell nproc)", true},
           {"TILE", "make", "Makefile", "app: app.c", true},
           {"TILE", "./compile", "compile", "#!/usr/bin/env sh\ncc app.c", true},
           {"TILE", "make", "options.py", "os.environ.get(name.upper())", false},
           {"TILE", "make", "generate.c", "getenv(name)", false},
           {"TILE", "make", "Makefile", "CFLAGS = -DT=$($(NAME))", false},
           {"TILE", "cmake, .", "CMakeLists.txt", "set(T $ENV{${name}})", false},
           {"TILE", "bash, compile", "compile", "cc -DT=${!name} app.c", false},
           {"TILE", "sh, -c, 'printenv >settings'", "Makefile", "", false},
           {"TILE", "cmake, .", "a/b/flags.txt", "add_definitions(-DT=$ENV{TILE})", false},
           {"TILE", "pip, install, .", "options.py", "os.environ['TILE']", false},
           {"TILE", "pip, install, .", "setup.py", "import bench", false},
           {"TILE", "make", "generate.c", "getenv(\"TILE\")", false},
           {"TILE", "python3, bench.py, --build", "Makefile", "", false},
           {"TILE", "/opt/app/build", "Makefile", "", false},
           {"TILE", "make", "bench.py", "print(1)", false},
           {"TORCH_CUDA_ARCH_LIST", "pip, install, .", "setup.py", "", false},
           {"GOAMD64", "go, build", "go.mod", "", false}}));
  CAPTURE(variable, build, text);
  const program_tree tree;
  tree.write("repository/bench/bench.py", fmt::format("print(os.environ['{}'])", variable));
  tree.write("repository/bench/" + file, text);
  const std::string command = fmt::format(
      "files: [.], build: [{}], run: [python3, bench.py], parameters: tile, env: {{{}: "
      "'{{tile}}'}}",
      build, variable);
  const experiment read = parse_experiments(with_command(command, "tile: [1, 2]"),
                                            tree.path("repository/bench/e.yaml"), plugins())
                              .front();
  const subject_spec& subject = *read.plugin->subject;
  CHECK((subject.build_name(read.cells[0]) == subject.build_name(read.cells[1])) == is_shared);
}

TEST_CASE("a directory travels whole, less git's files, the database and dangling links") {
  const program_tree tree;
  tree.write("repository/gpusweep.db", "");
  fs::create_symlink("nowhere", tree.path("repository/src/.#a.c"));
  fs::create_symlink("../src/a.c", tree.path("repository/bench/link.c"));
  const experiment read = tree.carrying("..");
  CHECK(transformed(read.info.files, &kernel_file::path) ==
        words{"../src/a.c", "link.c", "run.sh"});
  CHECK(dynamic_cast<const own_program&>(*read.plugin->subject).carried.start_directory == "bench");
  CHECK(read.warnings.empty());
}

TEST_CASE("files can't reach outside the repository unnoticed") {
  const program_tree tree;
  CHECK_THROWS_WITH(tree.carrying("../../secret"), has_text("outside the repository"));
  CHECK_THROWS_WITH(tree.carrying(tree.path("secret")), has_text("no path relative to this file"));
  fs::create_symlink(tree.path("secret"), tree.path("repository/src/b.c"));
  CHECK_THROWS_WITH(tree.carrying("../src"), has_text("../src/b.c leads to"));

  fs::remove_all(tree.path("repository/.git"));
  CHECK_THAT(tree.carrying("../../secret").warnings.at(0), has_text("../../secret is outside"));
  CHECK_THROWS_WITH(tree.carrying("../src"), has_text("../src/b.c leads to"));
}

TEST_CASE("files that are missing, endless or too large are refused") {
  const program_tree tree;
  CHECK_THROWS_WITH(tree.carrying("'*.sh'"), has_text("takes no wildcards"));
  fs::create_directory_symlink(".", tree.path("repository/src/again"));
  CHECK_THROWS_WITH(tree.carrying("../src"), has_text("a link to a directory that holds it"));
  fs::resize_file(tree.path("repository/bench/run.sh"), (std::uintmax_t{1} << 30U) + 1);
  CHECK_THROWS_WITH(tree.carrying("."),
                    has_text("with run.sh, `files` is over its limit of 1 GiB"));
}

}  // namespace
}  // namespace gpusweep::test
