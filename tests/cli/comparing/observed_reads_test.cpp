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

  // Any change may reach what can't be seen into, until its sources are declared.
  void check_unseen(const std::string& name, const std::string& settings = "") {
    write("notes/manual.md", "Words\n");
    git("add notes/manual.md");
    CHECK(against().status == 0);
    write("notes/other", "edited");
    const finished any = against();
    CHECK(any.status == 1);
    CHECK_THAT(any.out, has_text("1 cell not compared") && has_text(name) && has_text("made_from"));
    configure(fmt::format("{}\nmade_from: {{'{}': [notes/cost]}}", settings, name));
    check_only_blind_to("notes/cost");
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
  const auto [file, text] = GENERATE(Catch::Generators::table<std::string, std::string>(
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
  box.write("notes/k.c", "int k(void) { return 130; }\n");
  box.write("notes/cost", "edited");
  const finished change = box.against();
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("notes/k.c"));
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
  box.check_unseen("unfollowed");
}

TEST_CASE("a program that is observed from outside is compared in its own files, and no others") {
  roaming_project box;
  const bool reads_tree = GENERATE(false, true);
  box.use(fmt::format("grep -q 'TracerPid:.0' /proc/self/status && echo t=$(cat {}src/base.cost)",
                      reads_tree ? "\"$root\"/" : ""));
  box.configure(reads_tree ? "made_from: {unfollowed: []}" : "");
  box.write("src/base.cost", "50\n");
  CHECK_THAT(box.against().out, has_text(reads_tree ? "1 cell not compared" : "1 cell improved"));
}

TEST_CASE("a program is observed from outside on a system without ptrace") {
  roaming_project box;
  box.home.write("none.c", "#include <errno.h>\nlong ptrace() { errno = EPERM; return -1; }\n");
  box.prepare("cc -shared -fPIC ~/none.c -o ~/none.so");
  const std::string strict = fmt::format(
      "targets: {{strict: {{backend: cpu, env: {{LD_PRELOAD: none.so, LD_LIBRARY_PATH: {}, "
      "ASAN_OPTIONS: verify_asan_link_order=0}}}}}}",
      json_quote(box.home.path().string()));
  box.configure(strict);
  box.target = "strict";
  box.use("grep TracerPid /proc/self/status >~/tracer; echo t=$(cat \"$root/notes/cost\")");
  box.check_unseen("unfollowed", strict);
  CHECK(read(box.home.path("tracer")) == "TracerPid:\t0\n");
}

// It answers with the contents of a file, at an address that it makes up and writes into another.
constexpr const char* serving = R"py(import os, socket, sys
kind, source, where = sys.argv[1:]
if kind == 'pipe':
    os.mkfifo(where + '.pipe')
    address = where + '.pipe'
else:
    s = socket.socket(socket.AF_INET if kind in ('tcp', 'udp') else socket.AF_UNIX,
                      socket.SOCK_DGRAM if kind == 'udp' else socket.SOCK_STREAM)
    s.bind({'unix': where + '.socket', 'abstract': '\0' + where}.get(kind, ('127.0.0.1', 0)))
    if kind != 'udp': s.listen()
    address = s.getsockname()
open(where + '.new', 'w').write(repr(address))
os.rename(where + '.new', where)
while True:
    if kind == 'pipe':
        fd = os.open(address, os.O_WRONLY)
        try: os.write(fd, open(source, 'rb').read())
        except BrokenPipeError: pass
        os.close(fd)
    elif kind == 'udp':
        asker = s.recvfrom(9)[1]
        s.sendto(open(source, 'rb').read(), asker)
    else:
        s.accept()[0].send(open(source, 'rb').read())
)py";

constexpr const char* asking = R"py(import os, socket, sys, time
kind, where = sys.argv[1:]
while not os.path.exists(where): time.sleep(0.01)
address = eval(open(where).read())
if kind == 'pipe':
    answer = b''
    while not answer: answer = open(address, 'rb').readline()
else:
    s = socket.socket(socket.AF_INET if kind in ('tcp', 'udp') else socket.AF_UNIX,
                      socket.SOCK_DGRAM if kind == 'udp' else socket.SOCK_STREAM)
    s.sendto(b'?', address) if kind == 'udp' else s.connect(address)
    answer = s.recv(99)
print('t=%d' % int(answer))
)py";

struct served_project : roaming_project {
  served_project() {
    write("src/serve.py", serving);
    write("src/ask.py", asking);
  }

  served_project(const served_project&) = delete;
  served_project& operator=(const served_project&) = delete;
  ~served_project() { shell("[ -f ~/server ] && kill $(cat ~/server)"); }

  void serve(const std::string& kind) {
    prepare(fmt::format(
        "timeout 300 python3 src/serve.py {} notes/cost ~/at >/dev/null 2>&1 & echo $! >~/server",
        kind));
    // A file that appears during a comparison is taken for the program's own.
    prepare("timeout 60 sh -c 'until [ -f ~/at ]; do sleep 0.05; done'");
    use(fmt::format("python3 src/ask.py {} ~/at", kind));
  }
};

TEST_CASE("a program that a server works for is not compared beside a change that may reach it") {
  const auto [kind, name] =
      GENERATE(Catch::Generators::table<std::string, std::string>({{"tcp", "localhost:*"},
                                                                   {"udp", "localhost:*"},
                                                                   {"unix", "*/at.socket"},
                                                                   {"abstract", "@*/at"},
                                                                   {"pipe", "*/at.pipe"}}));
  CAPTURE(kind);
  served_project box;
  box.serve(kind);
  box.write("notes/cost", "130\n");
  const finished change = box.against();
  CHECK(change.status == 1);
  CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("it hands work to"));
  box.write("notes/cost", "100\n");
  box.configure(fmt::format("made_from: {{'{}': notes/cost}}", name));
  box.check_only_blind_to("notes/cost");
}

TEST_CASE("a server may run a file that its client reads too, unless its sources are known") {
  served_project box;
  box.serve("unix");
  box.prepare("echo '# edited' >>src/ask.py");
  CHECK_THAT(box.against().out, has_text("1 cell not compared") && has_text("src/ask.py"));
  box.configure("made_from: {'*/at.socket': notes/cost}");
  CHECK(box.against().status == 0);
}

TEST_CASE("a bisection doesn't pass a change of what a server reads") {
  served_project box;
  box.serve("tcp");
  box.write("notes/cost", "130\n");
  box.commit("Slow it");
  const finished search = box.run({"bisect", "app.yaml", "--good", box.first, "--target", "cpu"});
  CHECK(search.status == 1);
  CHECK_THAT(search.out, has_text("notes/cost") && !has_text("don't differ"));
}

TEST_CASE("a night passes with a server only if that was started after the change") {
  const std::string kind = GENERATE("tcp", "unix");
  CAPTURE(kind);
  const words night{"nightly", "app.yaml", "--target", "cpu"};
  served_project box;
  box.serve(kind);
  REQUIRE(box.run(night).status == 0);
  box.tinker(1, "notes/other");
  box.prepare("kill $(cat ~/server); rm ~/at*; sleep 0.1");
  box.serve(kind);
  CHECK(box.run(night).status == 0);
  box.tinker(1, "notes/other");
  const finished alert = box.run(night);
  CHECK(alert.status == 1);
  CHECK_THAT(alert.out, has_text("it hands work to") && has_text("notes/other"));
}

TEST_CASE("a server that the program starts itself is part of it") {
  const std::string kind = GENERATE("tcp", "udp", "unix", "abstract", "pipe");
  CAPTURE(kind);
  served_project box;
  box.use(fmt::format(R"(python3 src/serve.py {0} src/base.cost "$PWD/at$$" &)"
                      R"( python3 src/ask.py {0} "$PWD/at$$")",
                      kind));
  box.write("notes/other", "edited");
  CHECK_THAT(box.against().out, has_text("No regression: 1 cell unchanged"));
}

TEST_CASE("a socket that nobody serves, and that of CUDA's MPS, fail no change") {
  served_project box;
  box.env["CUDA_MPS_PIPE_DIRECTORY"] = fs::canonical(box.home.path());
  box.serve("unix");
  box.use(
      "python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect_ex(\"none\")'\n"
      "python3 src/ask.py unix ~/at");
  box.write("notes/other", "edited");
  CHECK_THAT(box.against().out, has_text("No regression: 1 cell unchanged"));
}

TEST_CASE("a program that uses docker is not compared until the sources of its image are known") {
  roaming_project box;
  box.write_script("notes/mocks/docker", "echo t=100");
  box.put_on_path("notes/mocks");
  box.use("docker run image");
  box.write("src/base.cost", "50\n");
  CHECK_THAT(box.against().out, has_text("1 cell not compared") && has_text("src/base.cost"));
  box.git("checkout src");
  box.check_unseen("docker");
}

TEST_CASE("a source under made_from that doesn't exist is an error") {
  roaming_project box;
  box.configure("made_from: {docker: [notes/cots]}");
  const finished done = box.against();
  CHECK(done.status == 2);
  CHECK_THAT(done.err, has_text("gpusweep.yaml:2:") && has_text("\"notes/cots\" doesn't exist"));
}

TEST_CASE("a file that a program only lists or tests for counts") {
  const auto [program, change, path] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>(
          {{R"(stat -c t=%s "$root/notes/cost")", "echo more >>notes/cost", "notes/cost"},
           {R"([ -r "$root/notes/cost" ] && echo t=1 || echo t=2)", "rm notes/cost", "notes/cost"},
           {R"([ -d "$root/notes/new" ] && echo t=2 || echo t=1)",
            "mkdir notes/new; touch notes/new/a; git add notes", "notes/new"},
           {R"(echo t=$(readlink "$root/notes/link"))", "ln -sfn 2 notes/link", "notes/link"},
           {R"(cd "$root/notes"; set -- *; echo t=$#)", "touch notes/new", "notes/new"},
           {R"(cd "$root/notes"; set -- *; echo t=$#)", "git rm -q notes/k.c", "notes/k.c"}}));
  CAPTURE(program, change);
  roaming_project box;
  fs::create_symlink("1", box.path("notes/link"));
  box.use(program);
  box.write("notes/other", "edited");
  CHECK_THAT(box.against().out, has_text("No regression: 1 cell unchanged"));
  box.prepare(change);
  const finished done = box.against();
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("1 cell not compared") && has_text(path));
}

TEST_CASE("a new file fails nothing merely by lying on Python's search path") {
  roaming_project box;
  box.env["PYTHONPATH"] = fs::canonical(box.path("notes"));
  box.use("python3 -c 'import json; print(\"t=1\")'");
  box.write("notes/new.py", "");
  CHECK_THAT(box.against().out, has_text("No regression: 1 cell unchanged"));
}

TEST_CASE("what was built from the repository and installed elsewhere is no part of the machine") {
  const auto [install, program, build, source] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string, std::string>(
          {{"cc -shared notes/k.c -o ~/libany.so", "./m", "cc src/m.c ~/libany.so -o m", "k.c"},
           {"cc -s -shared notes/k.c -o ~/libfast.so", "./m", "cc src/m.c ~/libfast.so -o m",
            "k.c"},
           // These are the names that nvcc leaves.
           {"cp notes/k.c tmpxft_01_00-6_k.cudafe1.cpp; touch cudart_tls.cpp cuos_once.cpp; "
            "cc -shared -x c *.cpp -o ~/any.so; cp notes/k.c notes/k.cu",
            "./m", "cc src/m.c ~/any.so -o m", "k.cu"},
           {"cc -c notes/k.c && ar rc ~/any.a k.o", "./m", "cc src/m.c ~/any.a -o m", "k.c"},
           {"cc -static src/m.c notes/k.c -o ~/any", "~/any", "true", "k.c"},
           {"cp notes/k.c ~/k.h", "./m", "cc -include ~/k.h src/m.c -o m", "k.c"},
           {"install notes/tool.sh ~/any", "~/any", "true", "tool.sh"}}));
  CAPTURE(install);
  roaming_project box;
  box.write("src/m.c", printing_k);
  box.write("notes/tool.sh", "#!/bin/sh\necho t=100\n");
  box.write("notes/CMakeLists.txt", "add_library(fast SHARED k.c)\n");
  box.prepare(install);
  box.use(program, build);
  box.check_only_blind_to("notes/" + source);
}

TEST_CASE("a package that is installed in any folder, or zipped, stands for its sources") {
  const auto [install, place] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"mkdir ~/any && cp -r notes/pkg ~/any && python3 -m compileall -q ~/any", "any"},
       {"python3 -m zipapp notes -m pkg:main -p python3 -o ~/any.pyz", "any.pyz"}}));
  CAPTURE(install);
  roaming_project box;
  box.write("notes/pkg/__init__.py", "from .core import T\n");
  box.write("notes/pkg/core.py", "T = 100\n");
  fs::remove(box.path("notes/other"));
  box.prepare(install + " && touch notes/other");
  box.use("PYTHONPATH=~/" + place + R"sh( python3 -c 'import pkg; print("t=%d" % pkg.T)')sh");
  box.check_only_blind_to("notes/pkg/core.py");
}

TEST_CASE("a package that the build moves into a folder outside its copy is its own") {
  roaming_project box;
  box.write("src/pkg/__init__.py", "T = 100\n");
  box.use(R"sh(PYTHONPATH=~/any python3 -c 'import pkg; print("t=%d" % pkg.T)')sh",
          "rm -rf ~/any; mkdir ~/new; cp -r src/pkg ~/new; python3 -m compileall -q ~/new; "
          "mv ~/new ~/any");
  box.write("src/pkg/__init__.py", "T = 100\n# edited\n");
  CHECK_THAT(box.against().out, has_text("No regression: 1 cell equivalent"));
}

TEST_CASE("the settings of its build count for an installed library") {
  const std::string file =
      GENERATE("CMakePresets.json", "meson_options.txt", "pyproject.toml", "configure.ac",
               "BUILD.bazel", "arm-toolchain.ini", "build.sh", "k.h.in");
  CAPTURE(file);
  roaming_project box;
  box.write("src/m.c", printing_k);
  box.write("notes/" + file, "100\n");
  box.prepare("cc -shared notes/k.c -o ~/libany.so");
  box.use("./m", "cc src/m.c ~/libany.so -o m");
  box.check_only_blind_to("notes/" + file);
}

TEST_CASE("data outside the repository is not compared if what names it leads to a changed file") {
  const auto [file, text, is_named] =
      GENERATE(Catch::Generators::table<std::string, std::string, bool>(
          {{"Makefile", "$(MODELS)/model.txt: synth.py\n\tpython3 $< $@\n", true},
           {"all.py", "import synth\nsynth.write(home / 'models' / 'model.txt')\n", true},
           {"all.py", "import synth\nsynth.write('results/model.txt')\n", false},
           {"all.sh", "/bin/cat /etc/passwd | python3 synth.py\n", false}}));
  CAPTURE(text);
  roaming_project box;
  box.home.write("models/model.txt", "t=100\n");
  box.write("notes/synth.py", "T = 100\n");
  box.write("notes/" + file, text);
  box.use("id -un; cat ~/models/model.txt");
  if (is_named) {
    box.check_only_blind_to("notes/synth.py");
    box.configure("made_from: {'*/model.txt': []}");
  }
  box.write("notes/synth.py", "T = 130\n");
  CHECK_THAT(box.against().out, has_text("No regression: 1 cell unchanged"));
}

TEST_CASE("a library of another project is the machine's, unless it is declared to be ours") {
  roaming_project box;
  box.write("src/m.c", printing_k);
  box.write("notes/CMakeLists.txt", "add_executable(app k.c)\ntarget_link_libraries(app theirs)\n");
  box.home.write("theirs.c", "int k(void) { return 7; }\n");
  box.prepare("cc -shared ~/theirs.c -o ~/libtheirs.so");
  box.use("./m", "cc src/m.c ~/libtheirs.so -o m");
  box.write("notes/k.c", "int k(void) { return 130; }\n");
  CHECK_THAT(box.against().out, has_text("No regression: 1 cell unchanged"));
  box.configure("made_from: {'*/libtheirs.so': notes}");
  CHECK_THAT(box.against().out, has_text("1 cell not compared") && has_text("made from notes/k.c"));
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
