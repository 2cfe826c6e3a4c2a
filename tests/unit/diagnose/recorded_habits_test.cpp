// The rules on real traces, from an H100, of small programs that each have one costly habit.
#include "base/system/program.hpp"
#include "explain/trace/diagnose.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace gpusweep::test {
namespace {

// Its kind, name, start, end, request, thread or stream, and two figures that depend on the kind.
struct habit_row {
  explicit habit_row(const std::string& line) {
    const std::vector<std::string> fields = split(line, '\t');
    kind = fields.at(0);
    name = fields.at(1);
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers.at(i) = std::stoll(fields.at(i + 2));
  }

  std::string kind;
  std::string name;
  std::array<std::int64_t, 6> numbers{};
};

std::optional<trace_event> event_of(const habit_row& row, std::int64_t origin) {
  const auto [start, end, request, lane, first, second] = row.numbers;
  const std::string name = row.name.substr(0, row.name.find("_v"));
  trace_event event(event_kind::overhead, name, start - origin, end - origin);
  event.request = request;
  if (row.kind == "call") {
    event.kind = protocol::kind_of_call(name);
  } else if (row.kind == "kernel") {
    event.kind = event_kind::kernel;
    event.blocks = first;
  } else if (row.kind == "copy") {
    event.kind = second == 1 ? event_kind::copy_to_device : event_kind::copy_to_host;
    event.memory = name == "pageable" ? host_memory::pageable : host_memory::pinned;
    event.bytes = first;
  } else if (name == "queue_full") {
    event.kind = event_kind::full_queue;
  } else if (row.kind != "overhead" || name != "7") {  // 7 is CUPTI's asking for a buffer
    return std::nullopt;
  }
  return event;
}

trace trace_of_habit(const std::string& text) {
  std::vector<habit_row> rows;
  for (const std::string& line : split(trim(text), '\n')) rows.emplace_back(line);
  std::int64_t origin = std::numeric_limits<std::int64_t>::max();
  std::map<std::int64_t, stream_kind> streams;
  std::map<std::int64_t, std::int64_t> thread_of;
  std::map<std::int64_t, std::int64_t> stream_of;
  for (const habit_row& row : rows) {
    const auto [start, end, request, lane, first, second] = row.numbers;
    if (start > 0) origin = std::min(origin, start);
    if (row.kind == "call") thread_of[request] = lane;
    if (row.kind == "event" || (row.kind == "wait" && first == 3)) stream_of[request] = lane;
    if (row.kind == "stream")
      streams[lane] =
          std::array{stream_kind::blocking, stream_kind::non_blocking, stream_kind::legacy}.at(
              static_cast<std::size_t>(first - 1));
  }
  trace made;
  for (const habit_row& row : rows) {
    const auto [start, end, request, lane, first, second] = row.numbers;
    std::optional<trace_event> known = event_of(row, origin);
    if (!known) continue;
    trace_event& event = *known;
    if (event.is_on_host()) event.stream = stream_of[request];
    (event.is_work() ? event.stream : event.thread) = event.is_work() ? lane : thread_of[request];
    event.stream_is = streams[event.stream];
    made.events.push_back(event);
  }
  return made;
}

fs::path habits_archive() {
  return foreign_data("traces/habits-h100.tar.xz");
}

diagnosis diagnosis_of_habit(const std::string& name) {
  const program_result unpacked = run_program(
      {"tar", "-xOJf", habits_archive(), "--no-anchored", name + ".tsv"}, std::chrono::minutes(5));
  REQUIRE(unpacked.failure.empty());
  return diagnose(trace_of_habit(unpacked.output), 0, {{"sm_count", "132"}}).found;
}

TEST_CASE("a real program's habit comes first, with about what its fix wins without a tracer") {
  SKIP_UNLESS(fs::exists(habits_archive()), "no ../shared/data");
  // The loop's times as written and once fixed, in milliseconds.
  const auto [name, rule, frames, written, fixed] =
      GENERATE(Catch::Generators::table<std::string, program_rule, std::int64_t, double, double>(
          {{"default_stream", program_rule::default_stream, 200, 202, 50},
           {"allocate", program_rule::allocates_in_loop, 500, 51, 6},
           {"pageable", program_rule::pageable_copies, 100, 404, 62},
           {"wait_each", program_rule::waits_too_often, 10'000, 196, 117},
           {"small_copies", program_rule::small_copies, 20, 172, 21},
           {"launches", program_rule::launch_bound, 50'000, 177, 50},
           {"full_queue", program_rule::full_queue, 5'000, 259, 259}}));
  CAPTURE(name);
  const diagnosis found = diagnosis_of_habit(name);
  CHECK(found.frames == frames);
  CHECK(found.notes.empty());
  REQUIRE(found.findings.size() == 1);
  CHECK(found.findings[0].rule == rule);
  CHECK(found.findings[0].at_most_us.value_or(-1) / 1e3 == Approx(written - fixed).epsilon(0.1));
}

TEST_CASE("a real program that has lost its habit gets no finding") {
  SKIP_UNLESS(fs::exists(habits_archive()), "no ../shared/data");
  for (const std::string name : {"default_stream", "allocate", "pageable", "full_queue"}) {
    CAPTURE(name);
    CHECK(diagnosis_of_habit(name + "-fixed").findings.empty());
  }
}

TEST_CASE("eight real threads that contend are told to stay, since one was slower") {
  SKIP_UNLESS(fs::exists(habits_archive()), "no ../shared/data");
  const diagnosis found = diagnosis_of_habit("threads");
  REQUIRE(found.findings.size() == 2);
  CHECK(found.findings[0].rule == program_rule::launch_bound);
  CHECK(found.findings[1].rule == program_rule::launch_contention);
  CHECK(found.findings[1].at_most_us == 0);
  CHECK_THAT(found.findings[1].fix, has_text("Keep the threads"));
}

TEST_CASE("without records of faults, real managed memory is a guess that promises nothing") {
  SKIP_UNLESS(fs::exists(habits_archive()), "no ../shared/data");
  const diagnosis found = diagnosis_of_habit("managed");
  const auto guess =
      std::ranges::find(found.findings, program_rule::managed_faults, &program_finding::rule);
  REQUIRE(guess != found.findings.end());
  CHECK(guess->count == 29);  // one after each pause between the 30 frames
  CHECK_FALSE(guess->at_most_us);
  CHECK(std::ranges::count(diagnosis_of_habit("managed-fixed").findings,
                           program_rule::managed_faults, &program_finding::rule) == 0);
}

}  // namespace
}  // namespace gpusweep::test
