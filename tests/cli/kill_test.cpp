// 100 kills at seeded moments: 60 of a run or its worker, 20 of an import, and 20 of a migration.
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <random>
#include <thread>

#include "store/database.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

using clock = std::chrono::steady_clock;

// Moments within the time that something takes when it is left alone.
class moments {
 public:
  explicit moments(const std::function<void()>& undisturbed) {
    const auto start = clock::now();
    undisturbed();
    whole_ = clock::now() - start;
  }

  void await_next() {
    std::this_thread::sleep_for(whole_ * std::uniform_real_distribution(0.0, 1.0)(random_));
  }

 private:
  std::mt19937 random_{8};
  clock::duration whole_{};
};

void remove_database(const sandbox& box) {
  for (const auto& each : fs::directory_iterator(box.path())) {
    if (each.path().filename().string().starts_with("gpusweep.db")) fs::remove(each.path());
  }
}

// Nothing is stored until the schema is.
bool has_a_run(sandbox& box) {
  const finished listed = box.run({"sql", "--format", "csv", "SELECT count(*) FROM runs"});
  return listed.status == 0 && !listed.out.ends_with("\n0\n");
}

void check_each_round_is_there_once(const sandbox& box, const std::string& cells) {
  CHECK(box.query("SELECT status FROM runs") == words{"complete"});
  CHECK(box.query("SELECT count(*), min(n), max(n), min(total), max(total) FROM (SELECT count(*) "
                  "AS n, sum(round) AS total "
                  "FROM rounds WHERE metric = 'reading' GROUP BY cell)") ==
        words{cells + "|4|4|10|10"});
}

TEST_CASE("a run that is killed at any moment loses nothing, and resumes") {
  sandbox box;
  box.write("sweep.yaml",
            "plugin: scripted\nmatrix: {id: [1, 2, 3], sleep: 5ms}\nmeasure: {rounds: 4}");
  const words command{"run", "sweep.yaml", "--target", "cpu"};
  moments when([&] { REQUIRE(box.run(command).status == 0); });
  for (int i = 0; i < 40; ++i) {
    remove_database(box);
    fs::remove(box.path("calls.log"));
    const pid_t process = box.start(command);
    when.await_next();
    kill(process, SIGKILL);
    const finished killed = box.finish(process);
    CAPTURE(i, killed.err);
    if (!has_a_run(box)) {
      CHECK_THAT(killed.err, !has_text("run 1"));
      CHECK(box.run(command).status == 0);
    } else {
      CHECK(box.query("PRAGMA integrity_check") == words{"ok"});
      // A cell starts only once the one before is stored.
      CHECK(box.number("SELECT count(*) FROM rounds WHERE metric = 'reading'") + 1 >=
            static_cast<double>(box.calls().size()));
      CHECK(box.run({"run", "--resume", "1"}).status == 0);
    }
    check_each_round_is_there_once(box, "3");
  }
}

TEST_CASE("a worker that is killed at any moment costs at most one cell") {
  sandbox box;
  box.write("sweep.yaml",
            "plugin: scripted\nmatrix: {id: [1, 2, 3], sleep: 5ms}\nmeasure: {rounds: 4}");
  const words command{"run", "sweep.yaml", "--target", "cpu"};
  moments when([&] { REQUIRE(box.run(command).status == 0); });
  for (int i = 0; i < 20; ++i) {
    remove_database(box);
    fs::remove(box.path("calls.log"));
    const pid_t process = box.start(command);
    REQUIRE(eventually([&] { return !box.calls().empty(); }));
    when.await_next();
    if (const pid_t worker = box.calls().back().worker; is_running(worker)) kill(worker, SIGKILL);
    const int status = box.finish(process).status;
    CAPTURE(i);
    CHECK(box.query("PRAGMA integrity_check") == words{"ok"});
    CHECK(box.number("SELECT count(*) FROM cells WHERE status = 'crashed'") == status);
    check_each_round_is_there_once(box, status == 0 ? "3" : "2");
  }
}

TEST_CASE("an import that is killed at any moment stores all or nothing") {
  sandbox box;
  std::string csv = "run,experiment,target,n,metric,unit,value\n";
  for (int i = 0; i < 1000; ++i) csv += fmt::format("r{},e,t,{},m,us,1\n", i % 10, i);
  moments when([&] { REQUIRE(box.import(csv).status == 0); });
  for (int i = 0; i < 20; ++i) {
    remove_database(box);
    const pid_t process = box.start({"import", "data.csv"});
    when.await_next();
    kill(process, SIGKILL);
    const bool reported = box.finish(process).out.find("imported") != std::string::npos;
    CAPTURE(i);
    if (has_a_run(box) || reported) CHECK(box.number("SELECT count(*) FROM results") == 1000);
    CHECK(box.run({"import", "data.csv"}).status == 0);
    CHECK(box.query("PRAGMA integrity_check") == words{"ok"});
    CHECK(box.number("SELECT count(*) FROM results") == 1000);
  }
}

TEST_CASE("a migration that is killed at any moment leaves one format or the other, and a backup") {
  const sandbox box;
  std::vector<embedded_file> longer = embedded::migrations();
  longer.push_back({"made up",
                    "CREATE TABLE _more AS SELECT a.run FROM _round a, _round b, _fact; UPDATE "
                    "_run SET label = 'new'"});
  const fs::path fixture =
      source_directory() / fmt::format("tests/data/formats/{}.db", format_version());
  const auto restore = [&] {
    remove_database(box);
    fs::copy_file(fixture, box.path("gpusweep.db"));
  };
  restore();
  const words results = box.query("SELECT cell, metric, value FROM results");
  moments when([&] { open_for_writing(box.path("gpusweep.db"), longer); });
  for (int i = 0; i < 20; ++i) {
    restore();
    const pid_t process = fork();
    if (process == 0) {
      open_for_writing(box.path("gpusweep.db"), longer);
      _exit(0);
    }
    when.await_next();
    kill(process, SIGKILL);
    waitpid(process, nullptr, 0);
    CAPTURE(i);
    const bool is_new = box.number("PRAGMA user_version") > format_version();
    CHECK(box.query("PRAGMA integrity_check") == words{"ok"});
    CHECK((box.number("SELECT count(*) FROM runs WHERE label = 'new'") > 0) == is_new);

    open_for_writing(box.path("gpusweep.db"), longer);
    const std::string backup = fmt::format("gpusweep.db.format{}.bak", format_version());
    CHECK(box.query("SELECT cell, metric, value FROM results") == results);
    CHECK(box.query("SELECT cell, metric, value FROM results WHERE label IS NOT 'new'", backup) ==
          results);
  }
}

}  // namespace
}  // namespace gpusweep::test
