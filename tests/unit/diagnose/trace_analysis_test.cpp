#include <random>

#include "analysis/trace/schedule_builder.hpp"
#include "analysis/trace/trace_excerpt.hpp"
#include "support/catch.hpp"
#include "unit/diagnose/simulated_program.hpp"

namespace gpusweep::test {
namespace {

simulated_program random_program(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](int limit) {
    return static_cast<int>(random() % static_cast<unsigned>(limit));
  };
  simulated_program p;
  std::int64_t event = p.record_event(10);
  p.launch("first", 10);
  for (int i = 0; i < 300; ++i) {
    const std::int64_t stream = std::array{7, 10, 11, 100}.at(random() % 4);
    const int what = below(12);
    if (what < 4) p.launch("k" + std::to_string(what), 1 + below(300), stream, 1 + i * 7);
    const host_memory memory =
        std::array{host_memory::pinned, host_memory::pageable}.at(random() % 2);
    const std::int64_t bytes = std::int64_t{1} << (random() % 24);
    if (what == 4) p.copy(event_kind::copy_to_host, bytes, 1 + below(200), memory, stream);
    if (what == 5) p.copy(event_kind::copy_to_device, bytes, 1 + below(200), memory, stream);
    if (what == 6) p.wait(below(2) == 0 ? "cudaFree" : "cudaDeviceSynchronize");
    if (what == 7) p.wait("cudaStreamSynchronize", stream);
    if (what == 8) event = p.record_event(stream);
    if (what == 9) p.order_by_event(stream, event);
    if (what == 10) p.compute(below(500));
    if (what == 11) p.hand_over(1 + below(2));
  }
  p.launch("last", 10);
  p.wait();
  return p;
}

TEST_CASE("any program's schedule ends when its trace does, less at most the tracer's cost") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    simulated_program p = random_program(seed);
    const auto work =
        static_cast<double>(std::ranges::count_if(p.recorded.events, &trace_event::is_work));
    const double end_us = schedule_of(p.recorded, 200'000).end_ns() / 1e3;
    CHECK(end_us <= p.now_us() + 1);
    CHECK(end_us >= p.now_us() - 2 * work - 1);
  }
}

TEST_CASE("any program's shares add up, and its diagnosis doesn't depend on the events' order") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    simulated_program p = random_program(seed);
    const diagnosis found = p.diagnosed();
    CHECK(found.whole.total_us() == Approx(p.now_us()));
    CHECK(std::ranges::min(found.whole.times_us) >= 0);
    for (const program_finding& each : found.findings)
      CHECK(each.at_most_us.value_or(0) < p.now_us());
    std::ranges::shuffle(p.recorded.events, std::mt19937(seed));
    CHECK(attachment_of(p.diagnosed().findings).data == attachment_of(found.findings).data);
  }
}

TEST_CASE("no share is negative where the device's clock is behind the host's") {
  const int launches = GENERATE(1, 10);
  simulated_program p;
  p.compute(1'000);
  for (int i = 0; i < launches; ++i) p.launch("step", 1);
  for (trace_event& each : p.recorded.events) {
    for (std::int64_t* time_ns : {&each.start_ns, &each.end_ns})
      *time_ns -= each.is_work() ? 500'000 : 0;
  }
  const diagnosis found = p.diagnosed();
  CHECK(std::ranges::min(found.whole.times_us) >= 0);
  CHECK(found.whole.total_us() == Approx(p.now_us()));
}

TEST_CASE("kernels that overlap count once, and a copy only while no kernel runs") {
  const trace recorded{{{event_kind::kernel, "a", 10'000, 30'000},
                        {event_kind::kernel, "b", 20'000, 40'000},
                        {event_kind::copy_to_host, "", 35'000, 50'000},
                        {event_kind::memset, "", 70'000, 71'000}},
                       ""};
  const diagnosis found = diagnose(recorded, 100'000, {}).found;
  CHECK(found.whole.times_us == std::array<double, 5>{10, 30, 11, 20, 29});
  CHECK(found.frames == 0);
}

TEST_CASE("the frame is the outer loop, without the set-up and the first frame's warming up") {
  simulated_program p;
  for (int i = 0; i < 30; ++i)
    p.copy(event_kind::copy_to_device, 1'000'000, 100, host_memory::pinned);
  double first_us = 0;
  for (int frame = 0; frame < 12; ++frame) {
    if (frame == 1) first_us = p.now_us();
    p.copy(event_kind::copy_to_device, 1'000'000, 100, host_memory::pinned);
    p.launch("prepare", 100, simulated_program::legacy, 1, frame == 0 ? 30'000 : 7);
    for (int i = 0; i < 20 + frame % 3; ++i) p.launch("iterate", 50);
    p.copy(event_kind::copy_to_host, 1'000'000, 100, host_memory::pinned);
  }
  const diagnosis found = p.diagnosed();
  CHECK(found.frames == 11);
  CHECK(found.in_frames.total_us() == Approx(p.now_us() - first_us).epsilon(0.01));
  CHECK(found.kernels.at(0).name == "iterate");
  CHECK(found.kernels.at(0).launches == std::int64_t{12} * 21);
}

TEST_CASE("a program's own ranges are its frames, whatever their numbers") {
  simulated_program p;
  for (int step = 98; step < 103; ++step) {
    const double start_us = p.now_us();
    for (int layer = 0; layer < step; ++layer) {
      p.launch("layer", 100);
      p.mark(event_kind::range, "layer " + std::to_string(layer), 7);
    }
    p.wait();
    p.mark(event_kind::range, "ProfilerStep#" + std::to_string(step), p.now_us() - start_us);
  }
  const diagnosis found = p.diagnosed();
  CHECK(found.frames == 5);
  CHECK(found.frame_range == "ProfilerStep");
}

TEST_CASE("a queue whose calls came before the recording still holds its stream") {
  simulated_program p;
  for (int i = 0; i < 100; ++i) p.launch("queued", 1'000);
  std::erase_if(p.recorded.events, &trace_event::is_on_host);
  for (int i = 0; i < 20; ++i) {
    p.compute(200);
    p.launch("later", 1'000);
  }
  p.wait();
  const diagnosis found = p.diagnosed();
  CHECK(found.findings.empty());
  CHECK_THAT(found.notes.at(0), has_text("lacks the calls of 100 of its 120"));
}

TEST_CASE("uploads before one long kernel are no frames") {
  simulated_program p;
  for (int i = 0; i < 75; ++i)
    p.copy(event_kind::copy_to_device, 1'000'000, 100, host_memory::pageable);
  p.launch("all", 5e6);
  p.wait();
  const diagnosis found = p.diagnosed();
  CHECK(found.frames == 0);
  CHECK(found.findings.empty());
}

TEST_CASE("a frame's time is its period, wherever the recording begins and ends") {
  const bool has_ranges = GENERATE(false, true);
  const int cut = GENERATE(0, 1, 2, 3);
  CAPTURE(has_ranges, cut);
  simulated_program p;
  for (int i = cut; i < 4 * 12 + cut; ++i) {
    p.launch("stage" + std::to_string(i % 4), 100 * (1 + i % 4) - 1);
    // The first ten were queued before the recording began.
    if (i == cut + 9) {
      std::erase_if(p.recorded.events, &trace_event::is_on_host);
      p.launch("aside", 1, 100);
      p.compute(30);
    }
    if (has_ranges && i > cut + 9 && (i % 4 == 3 || i == 4 * 12 + cut - 1))
      p.mark(event_kind::range, "step", 7 * (1 + i % 4));
  }
  const diagnosis found = p.diagnosed();
  CHECK(found.frame_range.empty() != has_ranges);
  CHECK(found.in_frames.total_us() / static_cast<double>(found.frames) ==
        Approx(1'000).epsilon(0.01));
}

TEST_CASE("of a long trace, a frame is kept with all that goes on during it") {
  simulated_program p;
  for (int frame = 0; frame < 100; ++frame) {
    p.launch("a", 500);
    p.launch("b", 500);
  }
  const trace kept = excerpt_of(p.recorded, diagnose(p.recorded, 0, {}).main_part, 42);
  const trace_event& frame = kept.events.at(0);
  CHECK(label_of(frame) == "frame 51 of 100");
  CHECK(frame.duration_ns() >= 1'000'000);
  CHECK(frame.duration_ns() < 1'010'000);
  CHECK(kept.events.size() == 43);
  CHECK(kept.events.at(1).name.text() == "a");
  CHECK(kept.events.at(1).start_ns == frame.start_ns + 1'000);
}

TEST_CASE("the frame that a timeline shows has the median length, and says if it is cut short") {
  trace recorded;
  for (std::int64_t i = 0; i < 100; ++i)
    recorded.events.emplace_back(event_kind::call, "f", 10 * i, 10 * i + 5);
  // The frames take 100, 200, 500, 50 and 150 ns.
  const repeating_part part{{0, 1000}, {0, 100, 300, 800, 850}, ""};
  const trace_event whole = excerpt_of(recorded, part, 100).events.at(100);
  CHECK(label_of(whole) == "frame 5 of 5");
  CHECK(whole.start_ns == 850);
  CHECK(whole.end_ns == 1000);
  const trace_event cut = excerpt_of(recorded, part, 4).events.at(0);
  CHECK(label_of(cut) == "the start of frame 5 of 5");
  CHECK(cut.end_ns == 890);
}

TEST_CASE("findings are read back as they were stored") {
  cell_record cell;
  cell.attachments = {
      attachment_of({{program_rule::small_copies, "a\tb.cu:3", 5, 1.5, 2.25, "x\ny", "z"},
                     {program_rule::managed_faults, "", 0, 0, {}, "", ""}})};
  const std::vector<program_finding> read = program_findings_of(cell);
  REQUIRE(read.size() == 2);
  CHECK(read[0].place == "a\tb.cu:3");
  CHECK(read[0].at_most_us == 2.25);
  CHECK(read[0].seen == "x\ny");
  CHECK_FALSE(read[1].at_most_us);
}

}  // namespace
}  // namespace gpusweep::test
