// `tune` on other machines.
#include <csignal>

#include "support/server.hpp"
#include "support/tuning.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("two ssh targets tune at once, and each gets its own winner") {
  sandbox box;
  const server sshd(box, "sshd");
  copy_deployment(box.path("deployed"));
  const std::string directory = ", directory: " + json_quote(box.path("deployed").string());
  box.configure("targets:\n" + cpu_target(box, "orin", "ssh: board1" + directory, "SHIFT: 2") +
                cpu_target(box, "tx2", "ssh: board2" + directory, "SHIFT: 6"));
  // Neither goes on until both have begun.
  write_tunable(
      box, "budget: 40", "2",
      fmt::format("cd '{}'; touch at$SHIFT; until [ -e at2 -a -e at6 ]; do sleep 0.1; done\n"
                  "set -- $1 $2 $3 $SHIFT",
                  box.path("").string()));
  const finished done =
      box.run({"tune", "app.yaml", "--target", "orin", "--target", "tx2", "--seed", "1"});
  INFO(done.err);
  CHECK(done.status == 0);
  CHECK(box.query("SELECT target, cell FROM winners ORDER BY 1") ==
        words{"orin|mode=fast n=2 x=7 y=3", "tx2|mode=fast n=2 x=11 y=3"});
}

TEST_CASE("one search spreads over Slurm's jobs, and goes on after a kill") {
  SKIP_WITHOUT_ROOT();
  sandbox box;
  const server slurm(box, "slurm");
  box.configure("targets: {cluster: {backend: cpu, slurm: {partition: gpu, jobs: 2}}}");
  // Each job gets a lock of its own, as on a node of its own.
  box.write_script("apart/srun",
                   fmt::format(R"(cd '{}'; export GPUSWEEP_LOCK_DIR=$(mktemp -dp "$PWD")
exec slurm/bin/srun "$@")",
                               box.path("").string()));
  box.put_on_path("apart");
  write_tunable(
      box, "budget: 80", "2",
      fmt::format(
          "cd '{}'; touch job$SLURM_JOB_ID; until [ -e job1 -a -e job2 ]; do sleep 0.1; done\n"
          "[ -e resumed -o $(wc -l <starts) -lt 20 ] || {{ touch seen; sleep 60; }}",
          box.path("").string()));
  const pid_t process = box.start({"tune", "app.yaml", "--target", "cluster"});
  REQUIRE(eventually([&] { return fs::exists(box.path("seen")); }));
  kill(process, SIGKILL);
  static_cast<void>(box.finish(process));
  box.write("resumed", "");
  const finished rest = box.run({"tune", "--resume", "2"});
  INFO(rest.err);
  CHECK(rest.status == 0);
  CHECK(box.query("SELECT cell, tried FROM winners") == words{best_at_2 + std::string("|80")});
  CHECK(box.query("SELECT status FROM runs") == words{"complete", "complete"});
  CHECK(box.number("SELECT count(DISTINCT run_id) FROM cells WHERE rounds_done < 3") == 2);
  CHECK(box.number("SELECT count(*) - count(DISTINCT cell) FROM cells WHERE rounds_done < 3") == 0);
}

TEST_CASE("a search doesn't wait for a Slurm job that it no longer needs") {
  SKIP_WITHOUT_ROOT();
  sandbox box;
  const server slurm(box, "slurm");
  box.configure("targets:\n" + cpu_target(box, "cluster", "slurm: {partition: gpu, jobs: 8}"));
  write_tunable(box, "budget: 10");
  CHECK(box.run({"tune", "app.yaml", "--target", "cluster"}).status == 0);
  CHECK(box.number("SELECT count(*) FROM runs") < 8);
  CHECK(eventually([&] { return box.shell("squeue --noheader --states=PD,R").out.empty(); }));
}

}  // namespace
}  // namespace gpusweep::test
