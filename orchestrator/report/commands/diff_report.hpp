#pragma once

#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "analysis/judge/diff.hpp"
#include "report/format.hpp"

namespace gpusweep {

struct diff_section {
  std::string target;  // of b
  std::string a;       // what was compared, in words
  std::string b;
  std::vector<environment_change> environment;
  std::vector<diff_row> rows;
};

// For people: what changed in the environment, the worst rows, and a count of each verdict. Unless
// `all_rows`, it stays short enough for a pull request comment.
void print_diff(std::ostream& out, const std::vector<diff_section>& sections, bool all_rows,
                format style);

// The outcome of `run --against`. For people it leads with the verdict, and lists only the figures
// that decide or have changed, unless `all_rows`.
void print_judgement(std::ostream& out, const std::vector<diff_section>& sections,
                     const std::vector<std::string>& notes, bool all_rows, format style);

// "kernel_time 10.0 us to 11.0 us (+10.0%)", with its note.
std::string describe_row(const diff_row& row);

// Nothing if there are none.
void print_environment(std::ostream& out, const std::vector<environment_change>& changes,
                       const std::string& a_column, const std::string& b_column, format style);

}  // namespace gpusweep
