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
