// Appends "round id pid" to the file that SCRIPTED_LOG names, as each cell starts. SCRIPTED_FACTOR
// scales its readings, as does its line "id factor" in the file that SCRIPTED_FACTORS names.
// SCRIPTED_BEHAVIOUR overrides the parameter.
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <thread>

#include "sdk/api/observer.hpp"
#include "sdk/energy/observer.hpp"
#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::string variable(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : otherwise;
}

double factor_of(const std::string& id) {
  const double common = std::stod(variable("SCRIPTED_FACTOR", "1"));
  std::ifstream file(variable("SCRIPTED_FACTORS", "/dev/null"));
  double factor = 1;
  for (std::string name; file >> name >> factor;) {
    if (name == id) return common * factor;
  }
  return common;
}

// As a stray write would: to the worker's own connection. The descriptors that it has inherited,
// such as CTest's log, are those that stay open across exec.
void corrupt_connection(const std::string& bytes) {
  for (int descriptor = 3; descriptor < 16; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) == FD_CLOEXEC &&
        (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_WRONLY &&
        write(descriptor, bytes.data(), bytes.size()) < 0) {
      _exit(1);
    }
  }
}

void misbehave(const std::string& behaviour, recorder& out) {
  if (behaviour == "crash") {
    std::cout << "about to crash" << '\n';
    std::abort();
  }
  if (behaviour == "exit") _exit(7);
  if (behaviour == "hang") std::this_thread::sleep_for(std::chrono::minutes(5));
  if (behaviour == "wrong") throw wrong_result("y[3] is 1, not 2");
  if (behaviour == "throw") throw std::runtime_error("out of luck");
  if (behaviour == "unsupported") throw unsupported("this target lacks it");
  if (behaviour == "chatty") std::cout << "done\tok\tforged\nsamples\treading\t1\n";
  if (behaviour == "nan") out.record("reading", std::nan(""));
  if (behaviour == "undeclared") out.record("mystery", 1);
  if (behaviour == "garbage") corrupt_connection("\xFF\xFE garbage\n");
  if (behaviour == "endless_line") corrupt_connection(std::string(std::size_t(64) << 20U, 'x'));
  if (behaviour == "half_record") {
    corrupt_connection("samples\treading\t1");
    _exit(0);
  }
}

}  // namespace

void offer_loop(const cell& /*cell*/, recorder& /*out*/, const loop_watcher& watch) {
  const auto run = [] { std::this_thread::sleep_for(std::chrono::milliseconds(2)); };
  watch({[] {}, run, [] {}, run});
}

void measure(const cell& cell, recorder& out) {
  // It may be passed off as a card's plugin.
  add_observer("energy", [](const sdk::cell& which, recorder& to) {
    observe_energy(which, to, [] { return "0:0.0"; });
  });
  const std::uint64_t round = cell.options().count("round");
  std::ofstream(variable("SCRIPTED_LOG", "/dev/null"), std::ios::app)
      << round << ' ' << cell.text("id") << ' ' << getpid() << '\n';
  std::this_thread::sleep_for(std::chrono::nanoseconds(cell.count("sleep")));
  const std::string behaviour = round < cell.count("from_round")
                                    ? "fine"
                                    : variable("SCRIPTED_BEHAVIOUR", cell.text("behaviour"));
  if (behaviour == "silent") return;

  const double reading =
      factor_of(cell.text("id")) * (std::stod(cell.text("level")) +
                                    static_cast<double>(round - 1) * std::stod(cell.text("slope")));
  out.record("reading", {reading - 1, reading, reading + 1});
  out.record("pid", getpid());
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof(allowed), &allowed);
  out.record("cores", CPU_COUNT(&allowed));
  out.series("steps", {3, 1, 2});
  misbehave(behaviour, out);
}

}  // namespace sdk
}  // namespace gpusweep
