#include <csignal>
#include <thread>

#include "support/catch.hpp"
#include "support/server.hpp"
#include "targets/transport.hpp"

namespace gpusweep::test {
namespace {

struct cluster : sandbox {
  explicit cluster(const std::string& slurm_settings = "partition: gpu") {
    configure(
        "targets:\n" +
        cpu_target(*this, "cluster", "after: echo ran >>after, slurm: {" + slurm_settings + "}"));
  }

  // Pending or running.
  std::string jobs(const std::string& format = "%T") {
    return shell("squeue --noheader --states=PD,R --format=" + format + " | sort").out;
  }

  pid_t start_slow_run() {
    write("sweep.yaml",
          "plugin: scripted\nmatrix: {id: [1, 2, 3], sleep: 400ms}\nmeasure: {rounds: 3, timeout: "
          "3s}");
    return start({"run", "sweep.yaml", "--target", "cluster"});
  }

  void fill_the_node() {
    shell("srun --exclusive --job-name=hog sleep 120 >/dev/null 2>&1 &");
    REQUIRE(eventually([&] { return jobs() == "RUNNING\n"; }));
  }

  server slurm{*this, "slurm"};
};

TEST_CASE("Slurm jobs share whole experiments, each a run that records its node") {
  SKIP_WITHOUT_ROOT();
  cluster box("partition: gpu, jobs: 2, comment: \"-it's $(touch pwned) 100%\"");
  box.write("sweep.yaml",
            "name: large\nplugin: scripted\nmatrix: {id: [1, 2, 3, 4]}\n---\n"
            "name: small\nplugin: scripted\nmatrix: {id: [1, 2]}\n---\n"
            "name: tiny\nplugin: scripted\nmatrix: {}\n");
  const finished done = box.run({"run", "sweep.yaml", "--target", "cluster"});
  INFO(done.err);
  CHECK(done.status == 0);
  CHECK(box.query("SELECT group_concat(DISTINCT experiment), count(*) FROM (SELECT * FROM cells "
                  "WHERE status = 'ok' "
                  "ORDER BY experiment) GROUP BY run_id ORDER BY 1") ==
        words{"large|4", "small,tiny|3"});
  CHECK(box.query("SELECT value FROM environment WHERE key = 'slurm_node'") ==
        words{"node1", "node1"});
  // Slurm counts its jobs from 1, so 70 rounds took two.
  CHECK(box.query("SELECT value FROM environment WHERE key = 'slurm_job' ORDER BY 1") ==
        words{"1", "2"});
  CHECK(box.shell("squeue --noheader --states=all --format=%k | uniq").out ==
        "-it's $(touch pwned) 100%\n");
  CHECK_FALSE(fs::exists(box.path("pwned")));
}

TEST_CASE("time in Slurm's queue is no cell's timeout") {
  SKIP_WITHOUT_ROOT();
  cluster box;
  box.fill_the_node();
  const pid_t process = box.start_slow_run();
  REQUIRE(eventually([&] { return box.jobs() == "PENDING\nRUNNING\n"; }));
  std::this_thread::sleep_for(std::chrono::seconds(4));
  box.shell("scancel --name=hog");
  const finished done = box.finish(process);
  CHECK(done.status == 0);
  CHECK_THAT(done.err, has_text("waiting for its Slurm job to start"));
}

TEST_CASE("a cancelled job fails no cell, and is resumed") {
  SKIP_WITHOUT_ROOT();
  cluster box;
  const pid_t process = box.start_slow_run();
  REQUIRE(eventually([&] { return box.calls("cluster.log").size() >= 4; }));
  box.shell("scancel 1");
  const finished done = box.finish(process);
  INFO(done.err);
  CHECK(done.status == 3);
  CHECK(box.query("SELECT status FROM runs") == words{"interrupted"});
  CHECK(box.query("SELECT DISTINCT status FROM cells") == words{"pending"});
  CHECK(eventually([&] { return !is_running(box.calls("cluster.log").back().worker); }));

  CHECK(box.run({"run", "--resume", "1"}).status == 0);
  CHECK(box.query("SELECT count(*), min(rounds) FROM results WHERE metric = 'reading'") ==
        words{"3|3"});
}

TEST_CASE("Ctrl-C cancels a running job, and a queued one") {
  SKIP_WITHOUT_ROOT();
  cluster box;
  pid_t process = box.start_slow_run();
  REQUIRE(eventually([&] { return !box.calls("cluster.log").empty(); }));
  kill(process, SIGINT);
  CHECK(box.finish(process).status == 130);
  CHECK(read(box.path("after")) == "ran\n");
  CHECK(eventually([&] { return box.jobs().empty(); }));

  box.fill_the_node();
  process = box.start_slow_run();
  REQUIRE(eventually([&] { return box.jobs() == "PENDING\nRUNNING\n"; }));
  kill(process, SIGINT);
  CHECK(box.finish(process).status == 130);
  CHECK(box.jobs("%j") == "hog\n");
}

TEST_CASE("Slurm is deployed to and reached through a login node, and its refusal is passed on") {
  SKIP_WITHOUT_ROOT();
  cluster box;
  const server sshd(box, "sshd");
  box.write_script("sshd/home/profile",
                   "PATH=" + shell_quote(box.path("slurm/bin").string()) + ":$PATH");
  // Optimising would double this test's time, and the test over plain ssh does it.
  box.write_script("slurm/bin/g++", R"sh(exec "$(command -pv g++)" "$@" -O0)sh");
  box.configure("targets:\n" + cpu_target(box, "far", "ssh: board1, slurm: {partition: gpu}") +
                cpu_target(box, "wrong", "slurm: {partition: nonesuch}"));
  box.write(
      "sweep.yaml",
      "matrix: {kernel: copy, elements: 100}\nmeasure: {min_samples: 5000, max_samples: 5000}");
  REQUIRE(box.run({"deploy", "far"}).status == 0);
  const finished done = box.run({"run", "sweep.yaml", "--target", "far", "--target", "wrong"});
  CHECK(done.status == 3);
  CHECK_THAT(done.err, has_text("target wrong: ") && has_text("invalid partition"));
  CHECK(box.query("SELECT target, value FROM runs JOIN environment ON run_id = id WHERE status = "
                  "'complete' AND key = 'slurm_node'") == words{"far|node1"});
  CHECK(box.query("SELECT DISTINCT samples FROM results WHERE decides") == words{"50000"});
}

}  // namespace

}  // namespace gpusweep::test
