// `plugin: command` on other machines.
#include "support/diagnosed_programs.hpp"
#include "support/repository.hpp"
#include "support/server.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("a program runs over ssh as it does here") {
  repository box;
  const server sshd(box, "sshd");
  copy_deployment(box.path("deployed"));
  box.configure(
      "targets:\n" +
      cpu_target(box, "orin",
                 "ssh: board1, directory: " + json_quote(box.path("deployed").string()),
                 "GPUSWEEP_CACHE: " + json_quote(box.path("far").string()) + ", " + far_variable));
  check_values_arrive_whole(box, "orin");
  CHECK(fs::exists(box.path("far/files") / box.query("SELECT digest FROM sources").at(0)));
  check_hang_leaves_no_process(box, "orin");
  check_variables_stay_out_of_ps(box, "orin");
  check_comparison_on(box, "orin");
}

TEST_CASE(
    "a program on an ssh target is diagnosed there, in a deployment with a space in its path") {
  SKIP_WITHOUT_TRACING();
  sandbox_with_cupti box;
  const server sshd(box, "sshd");
  copy_deployment(box.path("deployed"));
  // The libraries are sought beside the worker itself, and not beside a link to it.
  for (const char* name : {"gpusweep-worker", "gpusweep-injection.so", "gpusweep-what_if.so"}) {
    const fs::path deployed = box.path("deployed/cpu/lib") / name;
    fs::remove(deployed);
    fs::copy_file(build_directory() / "lib/gpusweep" / name, deployed);
  }
  box.configure("targets:\n" +
                cpu_target(box, "orin",
                           "ssh: board1, directory: " + json_quote(box.path("deployed").string()),
                           "GPUSWEEP_CUPTI: " + json_quote(box.env["GPUSWEEP_CUPTI"])));
  const nlohmann::json cause =
      diagnosis_rows(box.run({"diagnose", "--target", "orin", "--rounds", "3", "--format", "json",
                              "--", habits_program(), "streams"}))
          .row("default_stream");
  CHECK_THAT(cause.at("place").get<std::string>(), has_text("habits.cpp:"));
  CHECK(!cause.at("gain").is_null());
  CHECK(box.query("SELECT target FROM runs") == words{"orin"});
}

TEST_CASE("a program is diagnosed in a Slurm job") {
  SKIP_WITHOUT_ROOT();
  SKIP_WITHOUT_TRACING();
  sandbox_with_cupti box;
  const server slurm(box, "slurm");
  box.configure("targets:\n" +
                cpu_target(box, "cluster", "slurm: {partition: gpu}",
                           "GPUSWEEP_CUPTI: " + json_quote(box.env["GPUSWEEP_CUPTI"])));
  const nlohmann::json cause =
      diagnosis_rows(box.run({"diagnose", "--target", "cluster", "--rounds", "3", "--format",
                              "json", "--", habits_program(), "streams"}))
          .row("default_stream");
  CHECK_THAT(cause.at("place").get<std::string>(), has_text("habits.cpp:"));
  CHECK(!cause.at("gain").is_null());
}

TEST_CASE("a program runs in a Slurm job as it does here") {
  SKIP_WITHOUT_ROOT();
  repository box;
  const server slurm(box, "slurm");
  box.configure("targets:\n" + cpu_target(box, "cluster", "slurm: {partition: gpu}", far_variable));
  check_values_arrive_whole(box, "cluster");
  CHECK(box.query("SELECT key FROM environment WHERE key = 'slurm_job'").size() == 1);
  check_hang_leaves_no_process(box, "cluster");
  check_variables_stay_out_of_ps(box, "cluster");
  check_comparison_on(box, "cluster");
}

}  // namespace
}  // namespace gpusweep::test
