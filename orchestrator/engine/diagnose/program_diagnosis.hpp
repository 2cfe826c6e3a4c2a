#pragma once

#include "engine/diagnose/diagnose_job.hpp"
#include "experiment/experiment_file.hpp"
#include "model/target.hpp"

namespace gpusweep {

// A program to diagnose: one cell of an experiment, or a command line.
struct diagnosed_program {
  std::string name;
  std::string source;  // its command line, or its file
  manifest_ptr plugin;
  cell which;
  measure_settings measure;
  bool has_input = false;  // or it is an experiment's, whose author knows that it has none
};

// It starts in this directory and with this standard input, if that is a file. Over ssh it starts
// where the connection does.
diagnosed_program program_of_command(const std::vector<std::string>& words,
                                     const plugin_catalog& plugins, const target& where);

// Throws an input_error unless they have one cell of a program. Those with a `what_if` count only
// where no other is left.
diagnosed_program program_of_experiments(const std::vector<experiment>& experiments);

struct diagnose_settings {
  bool tries_changes = true;
  std::optional<int> rounds;
  std::optional<std::chrono::nanoseconds> duration;
  import_settings names;  // of the run's target and experiment, instead of the usual
  std::function<void(const std::string&)> notify;
};

// Records the program once, and then measures the changes that its findings suggest. If the user
// interrupts those, this gives what is known by then, and the caller is still interrupted.
finished_diagnosis diagnose_program(const diagnosed_program& program, const target& where,
                                    diagnose_settings settings);

}  // namespace gpusweep
