#include "program_spec/row_labels.hpp"

#include <cstring>
#include <map>
#include <set>

#include "program_spec/row_words.hpp"
#include "protocol/secrets.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// With "..." for the figure, and after the line above if that is next to it.
std::string quote_of_row(const printed_row& row, const std::string& above) {
  const std::size_t most = 60;
  const std::string own =
      row.before.substr(0, most) + "..." + row.after.substr(std::strlen(figure_stand_in), most / 2);
  return (above.empty() ? "" : trimmed(above).substr(0, most) + " / ") + trimmed(own);
}

}  // namespace

// A label is the wording above a figure, and the position of its text among those of the same
// repetition. The text itself won't do, since a clock or a measurement in it never recurs.
std::vector<row_label> label_rows(const std::vector<printed_row>& rows,
                                  const std::vector<figure_context>& contexts,
                                  const std::vector<std::string>& names) {
  const lines_above none = {};
  std::map<std::string, std::map<std::size_t, std::size_t>> positions;
  std::set<std::string> keys;
  std::vector<row_label> labels(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const lines_above& above = contexts[i] ? *contexts[i] : none;
    const std::string line = rows[i].before + rows[i].after;
    const std::string repetition = above.repetition + repetition_of(line);
    // One step after "Saving a checkpoint" may well be slow.
    const bool is_headed = repetition.empty() || above.figures > 1;
    const std::string group =
        names[i] + '\n' + (is_headed ? protocol::short_digest(above.wording) : "");
    std::map<std::size_t, std::size_t>& texts =
        positions[std::string(group).append("\n").append(repetition)];
    const std::size_t next = texts.size();
    const std::size_t position =
        texts.emplace(std::hash<std::string>()(above.text + line), next).first->second;
    const std::string key = protocol::short_digest(group) + std::to_string(position);
    if (keys.size() == most_table_rows && keys.count(key) == 0) continue;
    labels[i].key = key;
    if (!keys.insert(key).second) continue;
    const bool is_next = i == 0 || contexts[i] != contexts[i - 1];
    labels[i].quote = quote_of_row(rows[i], is_next ? above.nearest : "");
  }
  return labels;
}

}  // namespace sdk
}  // namespace gpusweep
