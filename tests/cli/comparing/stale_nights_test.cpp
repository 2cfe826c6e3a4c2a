// Nights on which a program uses something that is older than a change of its sources.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

struct nightly_project : repository {
  nightly_project() {
    env["HOME"] = home.path();
    env["STORE"] = home.path("store");
    home.write("store/other", "");
    write("src/make", "echo t=100\n");
    write("notes/k.c", "int k(void) { return 100; }\n");
    write("notes/m.c",
          "#include <stdio.h>\nint k(void);\nint main() { printf(\"t=%d\\n\", k()); }\n");
    write("notes/other.c", "");
  }

  void prepare(const std::string& command) {
    const finished done = shell(command);
    INFO(done.err);
    REQUIRE(done.status == 0);
  }

  // The sandbox's paths have spaces.
  void begin_with(const std::string& program) {
    write("src/app", "IFS=\n" + program + '\n');
    commit("Describe the program");
    check_quiet();
  }

  void edit(const std::string& file) {
    write(file, read(path(file)) + "\n");
    commit("Edit " + file);
  }

  finished night() { return run({"nightly", "app.yaml", "--target", "cpu"}); }

  void check_quiet() {
    const finished done = night();
    INFO(done.out + done.err);
    CHECK(done.status == 0);
  }

  void check_alert_once(const std::string& shared, const std::string& source) {
    const finished done = night();
    INFO(done.out + done.err);
    CHECK(done.status == 1);
    CHECK_THAT(join(query("SELECT verdict, note FROM nightly_changes"), "\n"),
               has_text("not_compared|") && has_text(shared) && has_text(source));
    check_quiet();
    CHECK(query("SELECT count(*) FROM nightly_changes") == words{"1"});
  }

  temporary_directory home;
};

// It reads its generator only while the file is missing.
constexpr const char* keeping_index = "f=$STORE/index.dat\n[ -f $f ] || sh src/make >$f; cat $f";

TEST_CASE("a night that measures a cache from before a change doesn't pass, and says so once") {
  nightly_project box;
  box.begin_with(keeping_index);
  box.edit("notes/other.c");
  box.check_quiet();
  box.write("src/make", "echo t=300\n");
  if (GENERATE(false, true)) box.commit("Slow it");
  box.check_alert_once("/index.dat", "made from src/make");
}

TEST_CASE("a cache doesn't seem new because the program touches it") {
  nightly_project box;
  box.begin_with(std::string(keeping_index) + "; touch $f");
  box.write("src/make", "echo t=300\n");
  box.commit("Slow it");
  box.check_alert_once("/index.dat", "made from src/make");
}

TEST_CASE("a night in a clone that lacks the last night's commit takes every file for changed") {
  nightly_project box;
  const bool keeps_cache = GENERATE(false, true);
  CAPTURE(keeps_cache);
  box.begin_with(keeps_cache ? keeping_index : "sh src/make");
  box.edit("src/make");
  box.prepare("git clone -q --depth 1 \"file://$PWD\" ~/clone; rm -rf .git; mv ~/clone/.git .");
  if (keeps_cache) {
    box.check_alert_once("/index.dat", "which this clone lacks");
  } else {
    box.check_quiet();
  }
}

TEST_CASE("a night doubts a program that it can't follow, until its sources are declared") {
  nightly_project box;
  box.begin_with("grep -q 'TracerPid:.0' /proc/self/status && sh src/make");
  box.edit("src/make");
  box.check_quiet();
  box.edit("notes/k.c");
  box.check_alert_once("couldn't be followed", "notes/k.c");
  box.configure("made_from: {unfollowed: []}");
  box.edit("notes/k.c");
  box.check_quiet();
}

TEST_CASE("a night passes with a cache that was made again, is declared, or is named by content") {
  nightly_project box;
  SECTION("made again") {
    box.begin_with(keeping_index);
    box.edit("src/make");
    fs::remove(box.home.path("store/index.dat"));
  }
  SECTION("declared") {
    box.configure("made_from: {'*/index.dat': []}");
    box.begin_with(keeping_index);
    box.edit("src/make");
  }
  SECTION("named by content") {
    box.begin_with(replace_all(keeping_index, "index", "$(cksum <src/make | tr -d ' ')"));
    box.edit("src/make");
  }
  box.check_quiet();
}

TEST_CASE("a night may read a data set and the working tree, whatever has changed") {
  nightly_project box;
  box.home.write("store/set.dat", "t=100\n");
  box.env["TREE"] = box.path();
  box.begin_with("cat src/make $TREE/notes/k.c >/dev/null; ls $TREE/notes; cat $STORE/set.dat");
  box.write("notes/new.c", "");
  box.edit("notes/k.c");
  box.edit("src/make");
  box.check_quiet();
}

TEST_CASE("a night passes with an installed program only if that is newer than its sources") {
  const std::string install = "cc notes/m.c notes/k.c -o \"$STORE/tool\"";
  nightly_project box;
  box.prepare(install);
  box.begin_with("$STORE/tool");
  box.edit("notes/other.c");
  box.check_quiet();
  box.edit("notes/k.c");
  box.prepare(install);
  box.check_quiet();
  box.edit("notes/k.c");
  box.check_alert_once("/tool", "made from notes/k.c");
}

TEST_CASE("a night passes with an installed module or an ignored program only if that is newer") {
  const auto [install, program, source] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>(
          {{"mkdir -p \"$STORE/site-packages\"; cp -r notes/lib \"$STORE/site-packages\"",
            "PYTHONPATH=$STORE/site-packages python3 -c 'import lib'", "notes/lib/__init__.py"},
           {"cc notes/m.c notes/k.c -o tool", "$TREE/tool", "notes/k.c"}}));
  CAPTURE(program);
  nightly_project box;
  box.env["TREE"] = box.path();
  box.write("notes/lib/__init__.py", "print('t=100')\n");
  box.prepare(install);
  box.begin_with(program);
  box.edit("notes/other.c");
  box.edit(source);
  box.prepare(install);
  box.check_quiet();
  box.edit(source);
  box.check_alert_once("both sides", source);
}

TEST_CASE("a night passes with a generated input only if that is newer than its rule's sources") {
  nightly_project box;
  box.write("notes/Makefile", "../data.bin: table.txt\n\tcp table.txt ../data.bin\n");
  box.write("notes/table.txt", "t=100\n");
  box.prepare("make -C notes");
  box.write("app.yaml",
            replace_all(read(box.path("app.yaml")), "files: src", "files: [src, data.bin]"));
  box.begin_with("cat data.bin");
  box.edit("notes/k.c");
  box.check_quiet();
  box.edit("notes/table.txt");
  box.check_alert_once("data.bin", "notes/table.txt");
}

TEST_CASE("a night passes with a declared input only if that is newer than its sources") {
  nightly_project box;
  box.write("data.bin", "t=100\n");
  box.write("app.yaml",
            replace_all(read(box.path("app.yaml")), "files: src", "files: [src, data.bin]"));
  box.configure("made_from: {data.bin: [notes/k.c]}");
  box.begin_with("cat data.bin");
  box.edit("notes/k.c");
  box.write("data.bin", "t=100\n");
  box.check_quiet();
  box.edit("notes/k.c");
  box.check_alert_once("data.bin", "is made from notes/k.c");
}

}  // namespace
}  // namespace gpusweep::test
