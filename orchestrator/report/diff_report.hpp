#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "analysis/diff.hpp"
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

// Nothing if there are none.
void print_environment(std::ostream& out, const std::vector<environment_change>& changes,
                       const std::string& a_column, const std::string& b_column, format style);

}  // namespace gpusweep
