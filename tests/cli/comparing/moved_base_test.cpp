// A checkout that has fallen behind: a branch behind main, or a submodule behind its record.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

finished judged_against(repository& box, const std::string& revision) {
  return box.run({"run", "app.yaml", "--against", revision, "--target", "cpu", "--format", "csv"});
}

words ratios(repository& box, const finished& done) {
  return box.columns(done, "SELECT round(ratio, 3) FROM t WHERE metric = 'latency'");
}

TEST_CASE("what main has gained since a branch left it isn't in that branch's verdict") {
  repository box;
  box.slow_down("theirs", 2);
  box.git("branch rival && git checkout -qb mine " + box.first);
  CHECK(ratios(box, judged_against(box, "main")) == words{"0.5"});

  box.slow_down("mine", 1.5);
  const finished own = judged_against(box, "main");
  CHECK(own.status == 1);
  CHECK(ratios(box, own) == words{"1.5"});
  CHECK_THAT(own.err, has_text("where this change left main"));
  for (const char* revision : {"main^0", "rival"}) {
    const finished tips = judged_against(box, revision);
    CHECK(ratios(box, tips) == words{"0.75"});
    CHECK_THAT(tips.err, has_text("has commits that the working tree lacks"));
  }
  box.git("merge -q --no-commit main");
  CHECK(ratios(box, judged_against(box, "main")) == words{"1.5"});
}

TEST_CASE("a change that is only a new file is judged from where it left main") {
  repository box;
  box.slow_down("theirs", 2);
  box.git("checkout -qb mine " + box.first);
  box.write("src/mine.cost", "1.5\n");
  CHECK(ratios(box, judged_against(box, "main")) == words{"1.5"});
}

TEST_CASE("a main that is behind its upstream adds nothing to a branch's verdict") {
  repository box;
  box.git("checkout -qb upstream && git branch -qu upstream main");
  box.slow_down("theirs", 0.5);
  box.git("checkout -qb mine");
  box.slow_down("mine", 1.5);
  CHECK(ratios(box, judged_against(box, "main")) == words{"1.5"});
}

TEST_CASE(
    "a clone that doesn't show where a branch left main is refused, unless it has merged it") {
  repository box;
  box.slow_down("theirs", 2);
  box.git("checkout -qb mine " + box.first);
  box.slow_down("mine", 1.5);
  box.git("checkout -qb merged && git merge -q main -m Merge");
  box.git("clone -q --depth 1 --no-single-branch -b mine \"file://$PWD\" shallow");
  const words judge{"run", "shallow/app.yaml", "--against", "origin/main", "--target",
                    "cpu", "--format",         "csv"};
  box.git("-C shallow remote set-head origin main");
  const finished refused = box.run(judge);
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has_text("--unshallow"));
  box.git("-C shallow checkout -q merged");
  CHECK(ratios(box, box.run(judge)) == words{"1.5"});
}

// Its program reads a factor from the submodule src/library, which is a clone of `library`.
struct project_with_submodule : repository {
  project_with_submodule() {
    host.write("config", "[protocol \"file\"]\nallow = always\n");
    env["GIT_CONFIG_GLOBAL"] = host.path("config");
    write("library/inner.cost", "1\n");
    git("-C library init -q && git -C library add -A && git -C library commit -qm Begin");
    git("submodule -q add \"$PWD/library\" src/library");
    write("src/build", "cp src/*/inner.cost src || true\n");
    commit("Use the library");
  }

  // Leaves the submodule as it was.
  std::string record_slower_library() {
    write("library/inner.cost", "2\n");
    const std::string slower = git("-C library commit -qam Slow && git -C library rev-parse HEAD");
    return git(
        fmt::format("update-index --cacheinfo 160000,{},src/library && git commit -qm Bump "
                    "&& git rev-parse HEAD",
                    slower));
  }

  finished night(const words& options = {}) {
    words arguments{"nightly", "app.yaml", "--target", "cpu"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return run(arguments);
  }
};

TEST_CASE("a submodule that hasn't followed its record passes neither a change nor a night") {
  project_with_submodule box;
  box.record_slower_library();
  const finished stale = judged_against(box, "HEAD^");
  CHECK(stale.status == 2);
  CHECK_THAT(stale.err, has_text("src/library") && has_text("git submodule update"));
  const finished night = box.night();
  CHECK(night.status == 3);
  CHECK_THAT(night.err, has_text("git submodule update"));

  box.git("submodule -q update");
  CHECK(ratios(box, judged_against(box, "HEAD^")) == words{"2.0"});
}

TEST_CASE("a submodule that the cell reads must be checked out as it is recorded") {
  project_with_submodule box;
  box.record_slower_library();
  box.git("submodule -q deinit -f src/library");
  CHECK_THAT(judged_against(box, "HEAD^").err, has_text("git submodule update"));
  box.git("submodule -q update --init && git reset -q --hard HEAD^");
  CHECK_THAT(judged_against(box, "HEAD").err, has_text("git submodule update"));
}

TEST_CASE("the base has its submodule after a change has moved or removed that") {
  project_with_submodule box;
  box.record_slower_library();
  box.git("submodule -q update");
  const auto [change, ratio] = GENERATE(table<std::string, std::string>(
      {{"rm -q src/library", "0.5"}, {"mv src/library src/other", "1.0"}}));
  box.git(change);
  CHECK(ratios(box, judged_against(box, "HEAD")) == words{ratio});
}

TEST_CASE("a night's pull adds and removes submodules") {
  project_with_submodule box;
  box.record_slower_library();
  box.git("submodule -q update && git checkout -qb upstream && git rm -q src/library");
  box.commit("Drop the library");
  box.git("checkout -q main && git submodule -q update && git branch -qu upstream");
  box.write("src/library/mine", "");
  CHECK_THAT(box.night({"--pull"}).err, has_text("would be lost") && has_text("pull was undone"));
  CHECK(fs::remove(box.path("src/library/mine")));
  REQUIRE(box.night({"--pull"}).status == 0);
  CHECK(!fs::exists(box.path("src/library")));

  box.git("checkout -q upstream && git revert --no-edit HEAD && git checkout -q main");
  CHECK(box.night({"--pull"}).status == 1);
  CHECK(read(box.path("src/library/inner.cost")) == "2\n");
}

TEST_CASE("a night's pull brings the submodules along, or is undone") {
  project_with_submodule box;
  const std::string bump = box.record_slower_library();
  box.git("branch upstream && git reset -q --hard HEAD^ && git branch -qu upstream");
  REQUIRE(box.night().status == 0);

  fs::rename(box.path("library"), box.path("away"));
  const finished failed = box.night({"--pull"});
  CHECK(failed.status == 3);
  CHECK_THAT(failed.err, has_text("The pull was undone"));

  fs::rename(box.path("away"), box.path("library"));
  const finished pulled = box.night({"--pull"});
  CHECK(pulled.status == 1);
  CHECK_THAT(pulled.out, has_text("regressed") && has_text(bump.substr(0, 7)));
}

}  // namespace
}  // namespace gpusweep::test
