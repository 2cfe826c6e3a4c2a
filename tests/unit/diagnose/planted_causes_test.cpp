// The rules on our own tracer's records of tests/data/cases/programs/habits.cu, from an H200.
#include "base/system/program.hpp"
#include "exchange/traces/own_records.hpp"
#include "explain/trace/diagnose.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace gpusweep::test {
namespace {

std::vector<program_finding> planted_findings(const std::string& name) {
  const fs::path archive = source_directory() / "tests/data/cases/programs/habits-h200.tar.xz";
  const program_result unpacked =
      run_program({"tar", "-xOJf", archive, name + ".records"}, std::chrono::minutes(5));
  REQUIRE(unpacked.failure.empty());
  protocol::record process(protocol::record_kind::process);
  process.text = unpacked.output;
  protocol::record_writer all;
  all.add(process);
  const own_recording recorded = read_own_records(all.take());
  return diagnose(recorded.file.recorded, 0, {{"sm_count", "132"}}).found.findings;
}

TEST_CASE("a planted cause comes first, and its fixed twin hasn't got it") {
  // The work's times without a tracer, as written and once fixed, in milliseconds.
  const auto [name, rule, written, fixed] =
      GENERATE(Catch::Generators::table<std::string, program_rule, double, double>(
          {{"default_stream", program_rule::default_stream, 218.6, 73.0},
           {"pageable_copies", program_rule::pageable_copies, 310.7, 112.9},
           {"managed_faults", program_rule::managed_faults, 194.9, 21.2},
           {"full_queue", program_rule::full_queue, 184.8, 184.7},
           {"polling_contention", program_rule::polling_contention, 181.0, 3.7},
           {"launch_contention", program_rule::launch_contention, 24.3, 52.0},
           {"launch_bound", program_rule::launch_bound, 51.7, 13.9},
           {"waits_too_often", program_rule::waits_too_often, 109.2, 67.6},
           {"allocates_in_loop", program_rule::allocates_in_loop, 123.0, 50.2},
           {"small_copies", program_rule::small_copies, 78.3, 12.4},
           {"compiles_at_start", program_rule::compiles_at_start, 573.0, 50.6},
           {"host_bound", program_rule::host_bound, 302.4, 102.4}}));
  CAPTURE(name);
  const std::vector<program_finding> found = planted_findings(name);
  REQUIRE(!found.empty());
  CHECK(found[0].rule == rule);
  CHECK(std::ranges::count(planted_findings(name + "-fixed"), rule, &program_finding::rule) == 0);
  if (rule == program_rule::polling_contention) return;
  const double at_most_ms = found[0].at_most_us.value_or(-1) / 1e3;
  const double true_ms = written - fixed < 1 ? 0 : written - fixed;
  CHECK(at_most_ms >= 0.9 * true_ms);
  CHECK(at_most_ms <= 1.3 * true_ms);
}

TEST_CASE("the program of each study's question gets that study's cause") {
  const auto [name, rule] = GENERATE(Catch::Generators::table<std::string, program_rule>(
      {{"persistent-kernel", program_rule::polling_contention},
       {"launch-queue", program_rule::full_queue},
       {"memory-modes", program_rule::managed_faults},
       {"concurrent-kernels", program_rule::default_stream},
       {"launch-contention", program_rule::launch_contention}}));
  CAPTURE(name);
  CHECK(planted_findings(name).at(0).rule == rule);
}

TEST_CASE("a program that prefetches only to the device is told of its host's faults") {
  const program_finding first = planted_findings("prefetches_one_way").at(0);
  CHECK(first.rule == program_rule::managed_faults);
  CHECK_THAT(first.seen, has_text("The host faulted in") && !has_text("launches waited"));
}

}  // namespace
}  // namespace gpusweep::test
