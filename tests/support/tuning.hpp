#pragma once

#include "support/programs.hpp"

namespace gpusweep::test {

// A program that logs each start, and prints a figure that is least, 100, at x = n + 5, y = 3 and
// mode=fast. That is test data, not a measurement. With y = 0 it would be less, but it fails there.
// `heat` falls as x grows.
inline void write_tunable(sandbox& box, const std::string& tune, const std::string& sizes = "2",
                          const std::string& prologue = "") {
  box.write_script("app", fmt::format(R"(echo "$1 $2 $3 $4" >>'{}'
{}
awk -v x=$1 -v y=$2 -v mode=$3 -v n=$4 'BEGIN {{
  print "t=" (y == 0 ? 1 : 100 + 9 * (x - n - 5)^2 + 20 * (y - 3)^2) * (mode == "fast" ? 1 : 3)
  print "h=" 50 - x }}'
[ $2 != 0 ])",
                                      box.path("starts").string(), prologue));
  box.write("app.yaml", program_experiment(
                            "files: app, run: [./app, '{x}', '{y}', '{mode}', '{n}'], "
                            "parameters: {x: 1, y: 1, mode: slow, n: 1}, metrics: {"
                            "time: {pattern: 't=([0-9.]+)', unit: us}, heat: {pattern: 'h=(.+)'}}",
                            "x: {from: 1, to: 16, step: 1}, y: [0, 1, 2, 3, 4, 5], "
                            "mode: [slow, fast], n: " +
                                sizes,
                            "rounds: 3") +
                            "tune: {over: [x, y, mode], " + tune + "}\n");
}

inline words starts_in(const sandbox& box) {
  return fs::exists(box.path("starts")) ? split(trim(read(box.path("starts"))), '\n') : words();
}

inline constexpr const char* best_at_2 = "mode=fast n=2 x=7 y=3";

}  // namespace gpusweep::test
