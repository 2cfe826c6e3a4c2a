// Files of the working tree that a program finds by itself, as it runs.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

// Its program learns the repository's path from a file outside of it.
struct roaming_project : repository {
  roaming_project() {
    env["HOME"] = home.path();
    home.write("where", path().string());
    write("notes/cost", "100\n");
    write("notes/k.c", "int k(void) { return 100; }\n");
    write("notes/other", "");
  }

  void use(const std::string& program, const std::string& build = "true") {
    write("src/app", "root=$(cat ~/where)\n" + program + '\n');
    write("src/build", "root=$(cat ~/where)\n" + build + '\n');
    first = commit("Roam");
  }

  void prepare(const std::string& command) {
    const finished done = shell(command);
    INFO(done.err);
    REQUIRE(done.status == 0);
  }

  finished against() { return run({"run", "app.yaml", "--against", "HEAD", "--target", target}); }

  void check_only_blind_to(const std::string& source) {
    write("notes/other", "edited");
    const finished unrelated = against();
    INFO(unrelated.out + unrelated.err);
    CHECK(unrelated.status == 0);
    CHECK_THAT(unrelated.out, has_text("No regression: 1 cell unchanged"));
    prepare("sed -i s/100/1300/ " + source);
    const finished change = against();
    CHECK(change.status == 1);
    CHECK_THAT(change.out, has_text("1 cell not compared") && has_text(source));
  }

  temporary_directory home;
  std::string target = "cpu";
};

constexpr const char* printing_k =
    "#include <stdio.h>\nint k(void);\nint main() { printf(\"t=%d\\n\", k()); }\n";

TEST_CASE("a changed file that a program finds as it runs leaves the cell not compared") {
  const std::string program = GENERATE(
      "echo t=$(cat \"$root/notes/cost\")", "cd \"$root/src\"; read t <../notes/cost; echo t=$t",
      "ln -sfn \"$root/notes\" way; echo t=$(cat way/cost)",
      "python3 -c 'import os, sys, threading; d = os.open(sys.argv[1], 0); threading.Thread(target="
      "lambda: print(\"t=%d\" % int(os.read(os.open(\"notes/cost\", 0, dir_fd=d), 9)))).start()' "
      "\"$root\"");
  CAPTURE(program);
  roaming_project box;
  box.use(program);
  box.check_only_blind_to("notes/cost");
}

TEST_CASE("a file that a program reads counts although its ending is that of documentation") {
  const std::string file = GENERATE("notes/prompt.md", "notes/prompt.rst");
  roaming_project box;
  box.write(file, "100\n");
  box.write("notes/manual.md", "Words\n");
  box.use("echo t=$(cat \"$root/" + file + "\")");
  box.write("notes/manual.md", "More words\n");
  CHECK_THAT(box.against().out, has_text("No regression: 1 cell unchanged"));
  box.write(file, "130\n");
  const finished change = box.against();
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text(file));
}

TEST_CASE("a changed dependency that the program uses and no build installs is not compared") {
  // Each has a package that the program uses at 1.0, and one that it doesn't at 7.0.
  const auto [file, text] = GENERATE(table<std::string, std::string>(
      {{"src/requirements.txt", "fastlib==1.0  # since 7.0\nruff==7.0\n"},
       {"notes/requirements.txt", "Py-Fast>=0.5,<1.0\nruff==7.0\n"},
       {"notes/pyproject.toml",
        "[project]\ndependencies = [\"fastlib==1.0\", \"ruff==7.0\"]\n[tool.x]\nfastlib = 7.0\n"},
       {"notes/uv.lock",
        "[[package]]\nname = \"fastlib\"\nversion = \"1.0\"\n\n[[package]]\nname = "
        "\"ruff\"\nversion = \"7.0\"\n"},
       {"notes/environment.yml", "dependencies:\n  - fastlib=1.0\n  - ruff=7.0\n"}}));
  CAPTURE(text);
  roaming_project box;
  box.write("venv/pyvenv.cfg", "");
  box.write("venv/site-packages/fastlib/cost", "100\n");
  box.write("venv/site-packages/py_fast-0.9.dist-info/RECORD", "fastlib/cost,,\n");
  box.write(file, text);
  box.use("echo t=$(cat \"$root/venv/site-packages/fastlib/cost\")");
  box.write(file, replace_all(text, "7.0", "8.0"));
  CHECK(box.against().status == 0);
  box.write(file, replace_all(text, "1.0", "2.0"));
  const finished change = box.against();
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text(file));
}

TEST_CASE("a changed dependency is compared where the build installs it") {
  roaming_project box;
  box.write("src/requirements.txt", "fastlib==100\n");
  box.use("echo t=$(cat ~/site-packages/fastlib/cost)",
          "mkdir -p ~/site-packages/fastlib; cut -d= -f3 src/requirements.txt "
          ">~/site-packages/fastlib/cost");
  box.write("src/requirements.txt", "fastlib==50\n");
  const finished change = box.against();
  CHECK(change.status == 0);
  CHECK_THAT(change.out, has_text("1 cell improved"));
}

TEST_CASE("a script that is kept with the CI's settings counts like any other") {
  roaming_project box;
  box.write(".github/cost.sh", "echo t=100\n");
  box.use(R"(sh "$root/.github/cost.sh")");
  box.write(".github/cost.sh", "echo t=130\n");
  CHECK_THAT(box.against().out, has_text("1 cell not compared") && has_text(".github/cost.sh"));
}

TEST_CASE("a changed file that only the build finds leaves the cell not compared") {
  roaming_project box;
  box.write("src/m.c", printing_k);
  box.use("./m", "cc src/m.c \"$root/notes/k.c\" -o m");
  box.check_only_blind_to("notes/k.c");
}

TEST_CASE("a product of a changed source is seen, whether it is static or loaded with dlopen") {
  roaming_project box;
  box.write("notes/m.c", printing_k);
  box.prepare("mkdir out && cc -static notes/[km].c -o out/m && cc -shared notes/k.c -o out/k.so");
  box.use(GENERATE(R"("$root/out/m")",
                   "python3 -c 'import ctypes, sys; print(\"t=%d\" % "
                   "ctypes.CDLL(sys.argv[1] + \"/out/k.so\").k())' \"$root\""));
  box.check_only_blind_to("notes/k.c");
}

TEST_CASE("a changed module is seen although Python opens only its compiled form") {
  roaming_project box;
  box.write("notes/cost.py", "T = 100\n");
  box.write(".gitignore", read(box.path(".gitignore")) + "__pycache__/\n");
  box.use(R"sh(PYTHONPATH="$root/notes" python3 -c 'import cost; print("t=%d" % cost.T)')sh");
  box.write("notes/cost.py", "T = 130\n");
  box.prepare("python3 -m compileall -q notes");
  const finished change = box.against();
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("notes/cost.py"));
}

TEST_CASE("a copy of a changed file is seen among installed packages, and in another clone") {
  const bool is_clone = GENERATE(false, true);
  roaming_project box;
  const std::string copy = is_clone ? fs::canonical(box.path()).filename().string() + "/notes/cost"
                                    : "lib/site-packages/notes/cost";
  box.home.write(copy, "100\n");
  box.use("echo t=$(cat ~/'" + copy + "')");
  box.check_only_blind_to("notes/cost");
}

TEST_CASE("a file that only one version has leaves a program that seeks it not compared") {
  roaming_project box;
  box.use(R"(t=100; cat "$root/notes/cost" || t=130; sh "$root/notes/new.sh" && t=130; echo t=$t)");
  const std::string file = GENERATE("notes/cost", "notes/new.sh");
  if (!fs::remove(box.path(file))) box.write(file, "true\n");
  const finished change = box.against();
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text(file));
}

TEST_CASE("a measured cell, and the ends of a bisection, are held to what the program reads") {
  roaming_project box;
  box.use("echo t=$(cat \"$root/notes/cost\")");
  box.write("notes/cost", "130\n");
  if (GENERATE(false, true)) box.write("src/comment", "so that it is measured");
  CHECK_THAT(box.against().out, has_text("1 cell not compared") && has_text("notes/cost"));
  box.commit("Slow it");
  const finished search = box.run({"bisect", "app.yaml", "--good", box.first, "--target", "cpu"});
  CHECK(search.status == 1);
  CHECK_THAT(search.out, has_text("notes/cost") && !has_text("don't differ"));
}

TEST_CASE("a night doesn't blame the machine for a file that both sides found by themselves") {
  roaming_project box;
  box.use("echo t=$(cat \"$root/notes/cost\")");
  const words night{"nightly", "app.yaml", "--target", "cpu"};
  REQUIRE(box.run(night).status == 0);
  box.write("notes/cost", "130\n");
  box.commit("Slow it");
  CHECK(box.run(night).status == 1);
  CHECK(box.query("SELECT verdict, cause FROM nightly_changes") == words{"regressed|unknown"});
}

TEST_CASE("a program is observed once, and in no timed execution") {
  roaming_project box;
  box.use("grep -c 'TracerPid:.0' /proc/self/status >>~/untraced; echo t=100");
  const auto executions = [&] { return split(trim(read(box.home.path("untraced"))), '\n'); };
  box.write("notes/manual.md", "More words");
  box.git("add notes");
  CHECK(box.against().status == 0);
  CHECK(executions() == words{"0"});
  fs::remove(box.home.path("untraced"));
  box.write("src/comment", "so that it is measured");
  CHECK_THAT(box.against().out, has_text("No regression: 1 cell equivalent"));
  CHECK(std::ranges::count(executions(), "0") == 1);
  CHECK(executions().back() == "0");
  CHECK(executions().size() > 6);
}

TEST_CASE("a program that only writes to a changed file is compared") {
  roaming_project box;
  box.use("echo ran >>\"$root/notes/other\"; echo t=100");
  box.write("notes/other", "edited");
  CHECK(box.against().status == 0);
}

TEST_CASE("a program with LeakSanitizer is observed") {
  roaming_project box;
  box.write("src/m.c", printing_k);
  box.use("./m", "cc -fsanitize=address src/m.c \"$root/notes/k.c\" -o m");
  box.check_only_blind_to("notes/k.c");
}

TEST_CASE("a program that won't be traced is observed from outside") {
  roaming_project box;
  box.use("grep -q 'TracerPid:.0' /proc/self/status && echo t=$(cat \"$root/notes/cost\")");
  box.check_only_blind_to("notes/cost");
}

TEST_CASE("a program is observed from outside on a system without ptrace") {
  roaming_project box;
  box.home.write("none.c", "#include <errno.h>\nlong ptrace() { errno = EPERM; return -1; }\n");
  box.prepare("cc -shared -fPIC ~/none.c -o ~/none.so");
  box.configure(fmt::format(
      "targets: {{strict: {{backend: cpu, env: {{LD_PRELOAD: none.so, LD_LIBRARY_PATH: {}, "
      "ASAN_OPTIONS: verify_asan_link_order=0}}}}}}",
      json_quote(box.home.path().string())));
  box.target = "strict";
  box.use("grep TracerPid /proc/self/status >~/tracer; echo t=$(cat \"$root/notes/cost\")");
  box.check_only_blind_to("notes/cost");
  CHECK(read(box.home.path("tracer")) == "TracerPid:\t0\n");
}

TEST_CASE("a cell whose program fails, or whose target is off, isn't unchanged beside a change") {
  const auto [target, status, cause] = GENERATE(
      table<std::string, int, std::string>({{"cpu", 1, "no licence"}, {"off", 3, "no power"}}));
  roaming_project box;
  box.configure("targets: {off: {backend: cpu, before: echo no power; false}}");
  box.use("echo no licence; false");
  box.write("notes/other", "edited");
  const finished done = box.run({"run", "app.yaml", "--against", "HEAD", "--target", target});
  CHECK(done.status == status);
  CHECK_THAT(done.out, has_text("1 cell not compared") && has_text(cause));
}

}  // namespace
}  // namespace gpusweep::test
