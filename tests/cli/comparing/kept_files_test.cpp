// Files that a program keeps outside its private copy, from one execution to the next.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

struct caching_project : repository {
  caching_project() {
    env["HOME"] = home.path();
    env["STORE"] = home.path("store");
    home.write("store/other", "");
    write("src/make", "echo t=100\n");
  }

  void use(const std::string& program, const std::string& build = "true") {
    // The sandbox's paths have spaces.
    write("src/app", "IFS=\n" + program + '\n');
    write("src/build", "IFS=\n" + build + '\n');
    commit("Keep a file");
    write("src/make", "echo t=100 # edited\n");
  }

  finished against() {
    return run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu", "--rounds", "5"});
  }

  void check_not_compared() {
    const finished change = against();
    CHECK(change.status == 1);
    CHECK_THAT(change.out, has_text("1 cell not compared") && has_text("/index.dat`") &&
                               has_text("made from src/make") && has_text("made_from"));
  }

  temporary_directory home;
};

TEST_CASE("a file that one side makes for both leaves the cell not compared, also the next time") {
  // No source spells the file's name, so only its age shows whose it is. The target learns of the
  // comparison's age with a delay, which the pause outlasts.
  const std::string once =
      "cat src/make >/dev/null; n=index; set -- \"$STORE/$n\".dat; "
      "[ -f $1 ] || { sleep 2; sh src/make >$1; }; cat $1";
  caching_project box;
  if (GENERATE(false, true)) {
    box.use("cat table", once + " >table");
  } else {
    box.use(once);
  }
  box.write("src/make", "echo t=300\n");
  box.check_not_compared();
  box.check_not_compared();
  box.configure("made_from: {'*/index.dat': []}");
  CHECK(box.against().status == 0);
}

TEST_CASE("a cache from before the comparison is known by the code that makes it") {
  const std::string program =
      GENERATE("f=$STORE/index.dat\n[ -f $f ] || sh src/make >$f; cat $f", "python3 src/keep.py",
               "f=$APP_CACHE/$(echo index).dat; t=$(cat $f); echo $t | tee $f");
  CAPTURE(program);
  caching_project box;
  box.env["APP_CACHE"] = box.home.path("app");
  for (const char* folder : {"store", "app"})
    box.home.write(std::string(folder) + "/index.dat", "t=100\n");
  box.write("src/keep.py",
            "import os\ndef get(folder, key):\n  p = f'{folder}/{key}.dat'\n"
            "  if not os.path.exists(p): open(p, 'w').write('t=1')\n  return open(p).read()\n"
            "print(get(os.environ['APP_CACHE'], 'index'))\n");
  box.use("cat src/make >/dev/null\n" + program);
  box.check_not_compared();
}

TEST_CASE("a cache from before the comparison is known by the program touching it") {
  const std::string use = GENERATE("touch $1; cat $1", "cat $1; touch -c $1",
                                   "python3 -c 'import os, sys; os.utime(sys.argv[1])' $1; cat $1");
  CAPTURE(use);
  caching_project box;
  box.home.write("store/index.dat", "t=100\n");
  box.use("cat src/make >/dev/null; n=index; set -- \"$STORE/$n\".dat\n" + use);
  box.check_not_compared();
}

TEST_CASE("a cache that shows no sign is known by the cell making it when it seems missing") {
  const std::string use = GENERATE(
      "cat $1 || sh src/make | tee $1",
      "cat $1 || { sh src/make >$1.part; mv $1.part $1; cat $1; }",
      "cat $STORE/set.dat >/dev/null || exit 1; cat $1 || sh src/make | tee $1",
      "cat $STORE/*.png >/dev/null || exit 0; cat $1 || sh src/make | tee $1",
      "[ -e $STORE/other ] || { sh src/make >$1; touch $STORE/other; }; cat $1",
      "[ -d $STORE ] || { mkdir $STORE; sh src/make >$1; }; cat $1",
      "t=$(cat $1 || sh src/make); echo $t | tee $1",
      "exec 3<>$1; t=$(cat <&3); [ $t ] || { t=$(sh src/make); echo $t >&3; }; echo $t",
      "cat $1 || { echo miss >>$STORE/set.dat && : >$STORE/other && sh src/make | tee $1; }",
      "[ -f $STORE/set.dat ]; a=$?; [ -f $1 ]; b=$?; [ $a = 0 ] && cat $STORE/set.dat >/dev/null "
      "|| exit 1; [ $b = 0 ] || sh src/make >$1; cat $1",
      "cat $1 || sh src/make | tee $STORE/$$.dat");
  const bool is_of_build = GENERATE(false, true);
  CAPTURE(use, is_of_build);
  caching_project box;
  box.home.write("store/index.dat", "t=100\n");
  box.home.write("store/set.dat", "1 2 3\n");
  for (int i = 0; i < 9; ++i) box.home.write(fmt::format("store/{}.png", i), "pixels");
  const std::string script = "n=index; set -- \"$STORE/$n\".dat\n" + use;
  box.use(is_of_build ? "cat table" : script, is_of_build ? "exec >table\n" + script : "true");
  box.check_not_compared();
  CHECK(read_whole(box.home.path("store/index.dat")) == "t=100\n");
  CHECK_FALSE(std::filesystem::exists(box.home.path("store/index.dat.part")));
}

TEST_CASE("a program from which a file is withheld harms nothing outside its copy") {
  caching_project box;
  box.home.write("store/set.dat", "t=100\n");
  box.home.write("store/notes", "mine");
  box.use(R"(cat src/make >/dev/null; cat $STORE/set.dat >$STORE/result && cat $STORE/result && exit
ln -s $STORE/notes $STORE/link; echo x >$STORE/link; ln $STORE/notes hard && echo x >hard
chmod 0 $STORE/notes; truncate -s 1 $STORE/notes
echo x >$STORE/notes; echo x >>$STORE/notes; mv $STORE/notes $STORE/moved; mv src/make $STORE/notes
mkdir $STORE/new; echo x >$STORE/new/part; rm -f $STORE/set.dat $STORE/other; rm -rf $STORE; exit 1)");
  const finished change = box.against();
  INFO(change.out + change.err);
  CHECK(change.status == 0);
  CHECK(read_whole(box.home.path("store/notes")) == "mine");
  CHECK(read_whole(box.home.path("store/set.dat")) == "t=100\n");
  CHECK(read_whole(box.home.path("store/result")) == "t=100\n");
  CHECK(std::filesystem::status(box.home.path("store/notes")).permissions() !=
        std::filesystem::perms::none);
  CHECK(std::distance(std::filesystem::directory_iterator(box.home.path("store")), {}) == 4);
}

TEST_CASE("a program that waits for its data isn't taken to make it") {
  caching_project box;
  box.home.write("store/set.dat", "t=100\n");
  box.use("cat src/make >/dev/null; until cat $STORE/set.dat; do sleep 0.1; done");
  CHECK(box.against().status == 0);
}

TEST_CASE("an ignored input that only the program would make leaves the cell not compared") {
  caching_project box;
  box.write("src/.gitignore", "*.dat\n");
  box.write("app.yaml", R"(plugin: command
command: {files: [src], run: [sh, src/app, src/index.dat], metrics: {t: {pattern: 't=(\d+)', unit: ms}}}
)");
  const bool makes_it = GENERATE(true, false);
  box.use(makes_it ? "cat src/make >/dev/null; cat $1 || sh src/make | tee $1"
                   : "cat src/make >/dev/null; cat $1");
  box.write("src/index.dat", "t=100\n");
  const finished change = box.against();
  INFO(change.out + change.err);
  CHECK(change.status == (makes_it ? 1 : 0));
  CHECK((change.out.find("the same src/index.dat") != std::string::npos) == makes_it);
}

TEST_CASE("a file that is written anew with an old date is no cache") {
  caching_project box;
  box.use("sh src/make >out; touch -d 2020-01-01 out; cp -p out $STORE/out; cat $STORE/out");
  CHECK(box.against().status == 0);
}

TEST_CASE("tools' caches, logs, files that are written anew and data sets raise no alarm") {
  caching_project box;
  box.env["TRITON_CACHE_DIR"] = box.home.path("kernels");
  box.home.write("store/set.dat", "t=100\n");
  box.home.write(".cache/sets/set.dat", "t=100\n");
  box.configure(fmt::format("targets: {{cpu: {{backend: cpu, before: 'echo 1 >\"{}\"'}}}}",
                            box.home.path("store/staged").string()));
  box.use(R"(once() { mkdir -p $(dirname $1); [ -f $1 ] || echo 1 >$1; cat $1; }
once $TRITON_CACHE_DIR/k.json
once ~/.nv/ComputeCache/index
once ~/.cache/huggingface/hub/refs/main
once $STORE/$(cksum <src/make | cut -d' ' -f1)
echo 1 >>$STORE/log; cat $STORE/log $STORE/staged
echo 1 >~/.cache/sets/anew; cat ~/.cache/sets/anew
[ -f $STORE/set.dat ] && [ -f ~/.cache/sets/set.dat ] && cat $STORE/set.dat ~/.cache/sets/set.dat)");
  const finished change = box.against();
  INFO(change.out + change.err);
  CHECK(change.status == 0);
}

}  // namespace
}  // namespace gpusweep::test
