#pragma once

#include <memory>
#include <string>
#include <vector>

#include "program_spec/row_names.hpp"

// Figures of one name may still be rows that the text doesn't give away. Labels say which of them
// the text sets apart at all, so that the orchestrator can see whether their figures differ too.

namespace gpusweep {
namespace sdk {

// The lines between a group of figures and the group before.
struct lines_above {
  std::string text;
  std::string wording;     // without numbers
  std::string repetition;  // see repetition_of()
  std::string nearest;
  std::size_t figures;
};

using figure_context = std::shared_ptr<const lines_above>;  // null without such lines

struct row_label {
  std::string key;    // the same in each execution; empty beyond most_table_rows labels
  std::string quote;  // only with the first figure that has the key
};

// Figures whose text differs only with a counter of repetitions get one label.
std::vector<row_label> label_rows(const std::vector<printed_row>& rows,
                                  const std::vector<figure_context>& contexts,
                                  const std::vector<std::string>& names);

}  // namespace sdk
}  // namespace gpusweep
