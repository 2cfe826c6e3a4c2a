// Each program is simulated as written and once fixed, so the true gain owes nothing to the rules.
#include "support/catch.hpp"
#include "unit/diagnose/simulated_program.hpp"

namespace gpusweep::test {
namespace {

using program_text = std::function<void(simulated_program&, bool is_fixed)>;

constexpr auto up = event_kind::copy_to_device;
constexpr auto down = event_kind::copy_to_host;

const program_finding* finding_by(const diagnosis& found, program_rule rule) {
  const auto one = std::ranges::find(found.findings, rule, &program_finding::rule);
  return one != found.findings.end() ? &*one : nullptr;
}

simulated_program simulated(const program_text& text, bool is_fixed) {
  simulated_program program;
  program.place = "setup.cu:1";
  program.call("cudaMalloc", 100'000);
  text(program, is_fixed);
  program.wait();
  return program;
}

// What the program takes without the tracer's 2 us in each call for work, where the host holds it
// up.
void check_cause(program_rule rule, const program_text& text, double tracing_us = 0) {
  simulated_program written = simulated(text, false);
  simulated_program fixed = simulated(text, true);
  const double gain_us = written.now_us() - tracing_us - fixed.now_us();
  const diagnosis found = written.diagnosed();
  REQUIRE_FALSE(found.findings.empty());
  CHECK(name_of(found.findings[0].rule) == name_of(rule));
  CHECK(found.findings[0].place == "app.cu:9");
  CHECK(found.findings[0].at_most_us >= 0.9 * gain_us);
  CHECK(found.findings[0].at_most_us <= 1.3 * gain_us);
  CHECK(found.notes.empty());
  CHECK(finding_by(fixed.diagnosed(), rule) == nullptr);
}

// The calls that `culprit` makes are those at the line to be named.
void at_fault(simulated_program& program, const std::function<void()>& culprit) {
  program.place = "app.cu:9";
  culprit();
  program.place = "app.cu:20";
}

TEST_CASE("an event on the default stream keeps streams apart") {
  check_cause(program_rule::default_stream, [](simulated_program& p, bool is_fixed) {
    for (int i = 0; i < 60; ++i) {
      p.launch("part", 500, 10 + i % 3);
      at_fault(p, [&] { p.record_event(is_fixed ? 10 + i % 3 : simulated_program::legacy); });
    }
  });
}

TEST_CASE("kernels that each fill the device gain nothing by overlapping") {
  simulated_program p;
  for (int frame = 0; frame < 20; ++frame) {
    for (int i = 0; i < 3; ++i) {
      p.launch("wide", 2'000, 10 + i, 10'000);
      p.record_event(simulated_program::legacy);
    }
    p.copy(down, 4096, 2, host_memory::pinned);
    p.compute(5'000);
  }
  CHECK(finding_by(p.diagnosed(), program_rule::default_stream) == nullptr);
}

TEST_CASE("streams that events keep in order gain nothing without the default stream") {
  simulated_program p;
  for (int i = 0; i < 40; ++i) {
    p.launch("stage", 500, 10 + i % 2);
    p.order_by_event(11 - i % 2, p.record_event(10 + i % 2));
    p.record_event(simulated_program::legacy);
  }
  p.wait();
  CHECK(p.diagnosed().findings.empty());
}

TEST_CASE("pageable copies are slow, and keep two streams from overlapping") {
  check_cause(program_rule::pageable_copies, [](simulated_program& p, bool is_fixed) {
    for (int i = 0; i < 40; ++i) {
      const host_memory memory = is_fixed ? host_memory::pinned : host_memory::pageable;
      at_fault(p, [&] { p.copy(up, 11'000'000, is_fixed ? 200 : 1'000, memory, 10 + i % 2); });
      p.launch("filter", 400, 10 + i % 2);
      at_fault(p, [&] { p.copy(down, 11'000'000, is_fixed ? 200 : 1'000, memory, 10 + i % 2); });
    }
  });
}

TEST_CASE("a pageable copy that hides behind another stream's kernel costs nothing") {
  simulated_program p;
  for (int i = 0; i < 20; ++i) {
    p.launch("long", 5'000, 100);
    p.copy(up, 10'000'000, 1'000, host_memory::pageable, 101);
    p.copy(down, 4096, 2, host_memory::pinned, 100);
    p.wait();
  }
  CHECK(p.diagnosed().findings.empty());
}

TEST_CASE("many small copies in a row could be one") {
  check_cause(
      program_rule::small_copies,
      [](simulated_program& p, bool is_fixed) {
        for (int frame = 0; frame < 10; ++frame) {
          for (int i = 0; i < (is_fixed ? 1 : 200); ++i)
            at_fault(p, [&] {
              p.copy(up, is_fixed ? 200'000 : 1'000, is_fixed ? 5 : 1, host_memory::pinned);
            });
          p.launch("use", 300);
        }
      },
      2 * 2'000);
}

TEST_CASE("memory that is allocated in each frame costs its calls and their waits") {
  check_cause(program_rule::allocates_in_loop, [](simulated_program& p, bool is_fixed) {
    for (int i = 0; i < 50; ++i) {
      if (!is_fixed) p.call("cudaMalloc", 100);
      p.launch("use", 50, 10);
      if (!is_fixed) at_fault(p, [&] { p.wait("cudaFree", 0, 150); });
    }
  });
}

TEST_CASE("a pool's allocations, and those of the set-up, are no finding") {
  simulated_program p;
  for (int i = 0; i < 10; ++i) p.call("cudaMalloc", 1'000);
  for (int i = 0; i < 10; ++i) p.call("cudaFree", 1'000);
  for (int i = 0; i < 50; ++i) {
    p.call("cudaMallocAsync", 3);
    p.launch("use", 50, 10);
    p.call("cudaFreeAsync", 3);
  }
  p.wait();
  CHECK(p.diagnosed().findings.empty());
}

TEST_CASE("a wait after each kernel leaves the device idle") {
  check_cause(
      program_rule::waits_too_often,
      [](simulated_program& p, bool is_fixed) {
        for (int i = 0; i < 500; ++i) {
          p.launch("step", 20, 10);
          if (!is_fixed) at_fault(p, [&] { p.wait(); });
        }
      },
      2 * 500);
}

TEST_CASE("a number that is read back at each step is a wait too") {
  check_cause(
      program_rule::waits_too_often,
      [](simulated_program& p, bool is_fixed) {
        for (int i = 0; i < 500; ++i) {
          p.launch("step", 40);
          if (!is_fixed) at_fault(p, [&] { p.copy(down, 8, 1, host_memory::pageable); });
          p.compute(20);
        }
      },
      4 * 500);
}

TEST_CASE("a wait for a result that the host reads is needed") {
  const bool is_managed = GENERATE(false, true);
  simulated_program p;
  if (is_managed) p.call("cudaMallocManaged", 100);
  for (int i = 0; i < 100; ++i) {
    p.launch("step", 40, 10);
    if (!is_managed) p.copy(down, 100'000, 5, host_memory::pinned, 10);
    p.wait("cudaStreamSynchronize", 10);
    p.compute(40);
  }
  CHECK(finding_by(p.diagnosed(), program_rule::waits_too_often) == nullptr);
}

TEST_CASE("a wait between the work of different streams may be what keeps it in order") {
  simulated_program p;
  for (int i = 0; i < 200; ++i) {
    p.launch("level", 20, 100 + i % 5);
    p.wait();
  }
  CHECK(finding_by(p.diagnosed(), program_rule::waits_too_often) == nullptr);
}

TEST_CASE("work that starts late for no recorded reason is noted, and credited to no fix") {
  simulated_program p;
  for (int i = 0; i < 10; ++i) {
    p.copy(up, 1'000'000, i == 5 ? 40'020 : 20, host_memory::pageable);
    if (i == 5) p.recorded.events.back().start_ns += 40'000'000;
    p.launch("use", 1'000);
  }
  p.wait();
  const diagnosis found = p.diagnosed();
  CHECK(found.findings.empty());
  CHECK_THAT(found.notes.at(0), has_text("40.0 ms longer"));
}

TEST_CASE("a wait for something that the trace lacks is credited to no fix") {
  simulated_program p;
  for (int i = 0; i < 50; ++i) {
    p.launch("step", 20);
    p.wait("cudaDeviceSynchronize", 0, 5'000);
  }
  const diagnosis found = p.diagnosed();
  CHECK(found.findings.empty());
  CHECK_THAT(found.notes.at(0), has_text("250 ms longer"));
}

TEST_CASE("short kernels in a row could be a graph") {
  check_cause(
      program_rule::launch_bound,
      [](simulated_program& p, bool is_fixed) {
        for (int frame = 0; frame < 20; ++frame) {
          if (is_fixed) p.launch("graph", 50 * 2);
          for (int i = 0; i < (is_fixed ? 0 : 50); ++i) {
            at_fault(p, [&] { p.launch("tiny", 2); });
            p.compute(5);
          }
          p.copy(down, 4096, 2, host_memory::pinned);
        }
      },
      2 * 1'000);
}

TEST_CASE("the host's work counts only where the device's doesn't hide it") {
  check_cause(program_rule::host_bound, [](simulated_program& p, bool is_fixed) {
    for (int i = 0; i < 30; ++i) {
      p.compute(is_fixed ? 0 : 3'000);
      at_fault(p, [&] { p.launch("frame", 2'000, 10); });
      p.compute(1'500);
      p.copy(down, 4096, 2, host_memory::pinned, 10);
      p.wait();
    }
  });
}

TEST_CASE("a thread that waits for another isn't taken to compute") {
  simulated_program p;
  for (int step = 0; step < 10; ++step) {
    p.launch("forward", 1'000);
    p.hand_over(2);
    p.launch("backward", 3'000);
    p.wait();
    p.hand_over(1);
    p.launch("update", 1'000);
    p.copy(down, 4096, 2, host_memory::pinned);
  }
  CHECK(p.diagnosed().findings.empty());
}

TEST_CASE("a thread that only watches hides no gain") {
  const program_text text = [](simulated_program& p, bool /*is_fixed*/) {
    for (int i = 0; i < 200; ++i) {
      p.launch("step", 20, 10);
      p.wait();
    }
  };
  simulated_program watched = simulated(text, false);
  const double alone_us = watched.diagnosed().findings.at(0).at_most_us.value_or(0);
  const double end_us = watched.now_us();
  for (watched.thread = 2; watched.now_us() < end_us; watched.compute(1'000))
    watched.call("cudaEventQuery", 1);
  CHECK(watched.diagnosed().findings.at(0).at_most_us == alone_us);
}

TEST_CASE("a fix wins nothing in a process that another one outlasts") {
  simulated_program p;
  for (int i = 0; i < 200; ++i) {
    p.launch("step", 20, 10);
    p.wait();
  }
  REQUIRE(p.diagnosed().findings.size() == 1);
  p.process = 2;
  for (int i = 0; i < 10; ++i) p.launch("long", 1'000, 10);
  CHECK(p.diagnosed().findings.empty());
}

TEST_CASE("a fix in a child wins for the parent that waits for it") {
  simulated_program p;
  p.launch("before", 1'000, 10);
  p.wait();
  p.process = 2;
  p.compute(5'000);
  for (int i = 0; i < 20; ++i) {
    p.compute(1'500);
    p.launch("step", 2'000, 10);
    p.copy(down, 4096, 2, host_memory::pinned, 10);
    p.wait();
  }
  const double end_us = p.now_us();
  p.process = 1;
  p.compute(end_us);
  p.launch("after", 1'000, 10);
  p.wait();
  const program_finding first = p.diagnosed().findings.at(0);
  CHECK(first.rule == program_rule::host_bound);
  CHECK(first.at_most_us.value_or(0) == Approx(19 * 1'500).epsilon(0.02));
}

TEST_CASE("a thread that keeps to its pace hasn't waited for one that ends meanwhile") {
  simulated_program p;
  const auto step = [&](double host_us) {
    p.compute(host_us);
    p.launch("step", 1'500, 100 + p.thread);
    p.copy(down, 4096, 2, host_memory::pinned, 100 + p.thread);
    p.wait("cudaStreamSynchronize", 100 + p.thread);
  };
  for (int i = 0; i < 20; ++i) step(i == 0 ? 0 : 1'500);
  const double slow_us = p.now_us();
  p.thread = 2;
  for (int i = 0; i < 25; ++i) step(0);
  CHECK(p.diagnosed().findings.at(0).at_most_us.value_or(0) ==
        Approx(slow_us - p.now_us()).epsilon(0.1));
}

TEST_CASE("a gap that a library's slight call ends is placed at the next call that has a place") {
  simulated_program p;
  for (int i = 0; i < 20; ++i) {
    p.compute(1'000);
    p.place = "";
    p.call("cuKernelGetFunction", 1);
    p.place = "app.cu:12";
    p.launch("product", 400, 10);
    p.place = "app.cu:13";
    p.copy(down, 4096, 2, host_memory::pinned, 10);
  }
  CHECK(p.diagnosed().findings.at(0).place == "app.cu:12");
}

TEST_CASE("a pool that gives its memory back at each wait is told to keep it") {
  check_cause(program_rule::allocates_in_loop, [](simulated_program& p, bool is_fixed) {
    for (int i = 0; i < 20; ++i) {
      at_fault(p, [&] { p.call("cudaMallocAsync", is_fixed ? 2 : 150); });
      p.launch("step", 2'000, 10);
      p.copy(down, 4096, 2, host_memory::pinned, 10);
      p.call("cudaFreeAsync", 2);
      p.wait("cudaStreamSynchronize", 10, is_fixed ? 2 : 120);
    }
  });
}

TEST_CASE("code that is compiled at the first launch is found, with a record of it or without") {
  const bool is_recorded = GENERATE(false, true);
  check_cause(program_rule::compiles_at_start, [&](simulated_program& p, bool is_fixed) {
    at_fault(p, [&] { p.launch("step", 1'000, 10, 1, is_fixed ? 1'000 : 400'000); });
    if (is_recorded) p.mark(event_kind::compilation, "", is_fixed ? 900 : 399'900);
    for (int i = 0; i < 50; ++i) p.launch("step", 1'000, 10);
  });
}

TEST_CASE("a first launch that also makes the context isn't taken for compiling") {
  simulated_program p;
  p.launch("step", 1'000, 10, 1, 300'000);
  for (int i = 0; i < 50; ++i) p.launch("step", 1'000, 10);
  CHECK(p.diagnosed().findings.empty());
}

TEST_CASE("short kernels that are queued in time still lose the gaps between them") {
  simulated_program p;
  p.launch("first", 30'000, 10);
  for (int frame = 0; frame < 20; ++frame) {
    for (int i = 0; i < 10'000 / 20; ++i) p.launch("step", 2, 10, 1, 1);
  }
  p.wait();
  const diagnosis found = p.diagnosed();
  REQUIRE(finding_by(found, program_rule::launch_bound) != nullptr);
  CHECK_THAT(finding_by(found, program_rule::launch_bound)->seen, has_text("queued in time"));
}

TEST_CASE("a function of the host holds up its stream") {
  check_cause(program_rule::host_bound, [](simulated_program& p, bool is_fixed) {
    for (int i = 0; i < 20; ++i) {
      p.launch("left", is_fixed ? 1'000 : 3'000, 10);
      if (!is_fixed) p.recorded.events.back().end_ns -= 2'000'000;
      at_fault(p, [&] { p.call("cudaLaunchHostFunc", 5); });
      p.launch("right", 1'000, 10);
      p.wait();
    }
  });
}

TEST_CASE("kernels wait for managed pages, and 1.4 times as long under the tracer") {
  const double tracing_us = 20 * 2'500 * 0.4 / 1.4;
  check_cause(
      program_rule::managed_faults,
      [](simulated_program& p, bool is_fixed) {
        p.call("cudaMallocManaged", 100);
        for (int i = 0; i < 20; ++i) {
          at_fault(p, [&] { p.launch("use", is_fixed ? 500 : 3'000, 10); });
          p.wait();
          p.compute(-400);
          if (!is_fixed) p.mark(event_kind::migration, "", 2'500).bytes = 16'000'000;
          p.compute(400);
        }
      },
      tracing_us);
}

TEST_CASE("launches are slow beside managed memory") {
  check_cause(program_rule::managed_launch, [](simulated_program& p, bool is_fixed) {
    p.call("cudaMallocManaged", 100);
    for (int i = 0; i < 100; ++i) {
      at_fault(p, [&] { p.launch("use", 100, 10, 1, is_fixed ? 15 : 600); });
      p.wait();
    }
  });
}

TEST_CASE("a resident kernel of many warps may poll the host, unless the host waits for it") {
  const bool waits = GENERATE(false, true);
  simulated_program p;
  p.call("cudaHostGetDevicePointer", 1);
  p.launch("resident", 60'000, 10, 16);
  if (!waits) p.compute(60'000);
  p.wait();
  const diagnosis found = p.diagnosed();
  const program_finding* polling = finding_by(found, program_rule::polling_contention);
  REQUIRE((polling == nullptr) == waits);
  if (waits) return;
  CHECK(polling->place == "resident");
  CHECK_FALSE(polling->at_most_us);
  CHECK_THAT(polling->seen, has_text("128 warps") && has_text("guess"));
}

TEST_CASE("a slow launch behind a long queue is blocked, and nothing is to be won") {
  simulated_program p;
  for (int i = 0; i < 3'000; ++i) p.launch("step", 100, 10, 1, i < 1'000 ? 7 : 101);
  p.wait();
  const diagnosis found = p.diagnosed();
  REQUIRE(found.findings.size() == 1);
  CHECK(found.findings[0].rule == program_rule::full_queue);
  CHECK(found.findings[0].count == 2'000);
  CHECK(found.findings[0].at_most_us == 0);
}

TEST_CASE("threads that contend so much that one would be faster are told so") {
  simulated_program p;
  for (int i = 0; i < 20; ++i) p.launch("step", 1, 100);
  for (int i = 0; i < 500; ++i) {
    for (p.thread = 1; p.thread <= 2; ++p.thread) p.launch("step", 1, 100 + p.thread, 1, 42);
  }
  const diagnosis found = p.diagnosed();
  const program_finding* contention = finding_by(found, program_rule::launch_contention);
  REQUIRE(contention != nullptr);
  // 500 launches of 42 us in each thread, or 1,020 of 5 us in one.
  const double gain_us = 500 * 42 - 1'020 * 5;
  CHECK(contention->at_most_us.value_or(0) >= gain_us);
  CHECK(contention->at_most_us.value_or(0) <= 1.1 * gain_us);
}

}  // namespace
}  // namespace gpusweep::test
