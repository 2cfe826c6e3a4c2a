#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// What an experiment's `command:` section asks for one cell, with the cell's values filled in. The
// orchestrator sends it as the option `program`.
struct program_job {
  // Git ignores all but a `source`, so the build may be meant to make them.
  enum class file_role : std::uint8_t {
    source,
    named,           // by `files`, or there is no build; it is always laid out
    fallback,        // only included, or an argument; it is laid out unless the build makes it
    likely_product,  // a fallback whose name is in the build's command or among its files
  };

  struct file {
    std::string path;    // in the private copy
    std::string digest;  // in the target's cache; empty for a directory
    bool is_executable;
    file_role role;
  };

  struct command {
    std::vector<std::string> arguments;
    std::vector<std::string> variables;  // NAME=VALUE
  };

  struct printed_metric {
    std::string name;
    std::string pattern;
    std::string unit;  // of a figure that is printed without one; empty if none is declared
    bool is_time;
    bool finds_parts;  // in a table, beyond those that the pattern names
  };

  std::string experiment;       // tells it from the run's others, and from its other versions
  std::string cell;             // tells it from the experiment's other cells
  std::string copy_name;        // cells with the same one share a private copy, and its build
  std::string start_directory;  // in the copy
  std::string own_directory;    // if it isn't empty, the program starts there and has no copy
  std::vector<file> files;
  command build;  // without arguments if there is none
  command run;
  std::vector<printed_metric> metrics;
  std::string results;  // relative to the start directory; may be empty

  // The short digests of variables' values that are no secrets, but must name no row.
  std::vector<std::string> hidden_digests;
};

// The figures of a printed metric go to the orchestrator, which knows the units, as an attachment
// whose name is this and the metric's. Each line is a message of these fields:
//
//   VALUE PART UNIT named|attached|apart|naming WORDS LABEL QUOTE
//
// The fourth says whether the pattern named the unit, or else how that word followed the number.
// The fifth has a printed_number's `later_words`, and the last two are a row_label.
const char* const printed_prefix = "printed/";

std::string encode_job(const program_job& job);

// Throws std::invalid_argument.
program_job decode_job(const std::string& text);

// Whether a relative path stays below the directory that it starts from.
bool stays_inside(const std::string& path);

}  // namespace sdk
}  // namespace gpusweep
