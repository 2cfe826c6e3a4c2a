// Repositories as CI systems and hooks present them.
#include "support/project.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("a night on a detached HEAD measures that commit, and pulls nothing") {
  evolving_project box;
  box.git("checkout -q --detach");
  CHECK(box.run({"nightly", "--pull"}).status == 0);
  CHECK(box.query("SELECT git_commit, git_branch FROM runs") == words{box.first + "|main"});
}

TEST_CASE("a repository that git distrusts still gives its commit, and names the cure") {
  evolving_project box;
  box.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1";
  box.env["GIT_CONFIG_NOSYSTEM"] = "1";
  box.write(".gitignore", read(box.path(".gitignore")) + "stale.cost\n");
  box.write("src/stale.cost", "2\n");
  const finished done = box.run({"run", "--target", "bench"});
  CHECK(done.status == 0);
  CHECK_THAT(done.err, has_text("--add safe.directory"));
  CHECK(box.query("SELECT git_commit, git_dirty FROM runs") == words{box.first + "|NULL"});
  CHECK(box.number("SELECT value FROM results WHERE metric = 'latency'") == 100'000);
  const finished change = box.against("HEAD");
  CHECK(change.status == 3);
  CHECK_THAT(change.err, has_text("--add safe.directory"));
}

TEST_CASE("a hook's variables don't mislead a comparison in a worktree") {
  evolving_project box;
  box.git("worktree add -q -b side tree");
  box.write("tree/src/sub/app.yaml",
            program_experiment("files: t, run: [cat, t], metrics: {t: {pattern: '(\\d+)'}}"));
  box.write("tree/src/sub/t", "100");
  box.git("-C tree add -A && git -C tree commit -qm Add");
  box.write("tree/src/sub/t", "130");
  box.env["GIT_DIR"] = box.path(".git/worktrees/tree");
  box.env["GIT_INDEX_FILE"] = box.path(".git/worktrees/tree/index");
  const finished done =
      box.run({"run", "tree/src/sub/app.yaml", "--against", "HEAD", "--target", "cpu"});
  INFO(done.err);
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("+30.0%"));
}

TEST_CASE("a partial clone fetches only what the experiments read") {
  evolving_project box;
  box.write("notes", "the first notes");
  box.write("src/old.cost", "0.5\n");
  box.commit("Take notes");
  const std::string notes = box.git("rev-parse HEAD:notes");
  box.write("notes", "other notes");
  fs::remove(box.path("src/old.cost"));
  box.reshape("file");
  box.commit("Change all");
  box.git("config uploadpack.allowFilter true && git config uploadpack.allowAnySHA1InWant true");
  box.git("clone -q --filter=blob:none \"file://$PWD\" partial");
  const finished done = box.run({"run", "partial", "--against", "HEAD~1", "--target", "cpu"});
  INFO(done.err);
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("50.0 ms") && has_text("100 ms"));
  CHECK_THAT(box.git("-C partial rev-list --objects --all --missing=print"), has_text("?" + notes));
}

}  // namespace
}  // namespace gpusweep::test
