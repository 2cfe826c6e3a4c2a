#pragma once

#include <map>
#include <string>
#include <vector>

#include "program_spec/row_labels.hpp"
#include "program_spec/row_names.hpp"

namespace gpusweep {
namespace sdk {

// The lines without a figure that one stream prints between those with one. Some may be headings,
// which name the figures below them.
class headings {
 public:
  // Starts a section. Its lines are those before its first figure, the nearest last.
  void add_section(const std::vector<std::string>& lines);

  // `row` is its position among the names that name() will get.
  void add_figure(std::size_t row);

  // Gives each figure that has lines above it their text.
  void describe(std::vector<figure_context>& contexts) const;

  // Once all is added. Forgets a log's remarks, and moves the lines that name the figure before
  // them above that figure. `trailer` has the lines after the last figure.
  void arrange(const std::vector<printed_row>& rows, std::vector<std::string>& trailer);

  // Puts the lines that are plainly headings before each figure's own name, where they tell apart
  // figures that would otherwise be pooled.
  void name(const std::vector<printed_row>& rows, std::vector<std::string>& names,
            const std::vector<std::string>& trailer) const;

  // Throws std::invalid_argument if figures of one name lie under different lines, other than a
  // log's messages.
  void refuse_pooling(const std::vector<printed_row>& rows, const std::vector<std::string>& names,
                      const std::vector<std::string>& trailer) const;

 private:
  using line_id = std::size_t;                    // a position in lines_
  using column = std::map<std::size_t, line_id>;  // by section, where that has such a line

  struct section {
    std::vector<line_id> lines;
    std::vector<std::size_t> rows;
    bool is_counted;  // a line's numbers have had too many values to be kept
  };

  line_id id_of(const std::string& line);
  bool counts_repetitions(const std::vector<printed_row>& rows, std::string& wording) const;
  void forget_remarks(const std::vector<printed_row>& rows);
  bool do_all_lines_follow(const std::vector<std::string>& trailer) const;
  bool does_field_follow(const std::string& last) const;
  template <typename Test>
  void move_up(Test follows, std::vector<std::string>& trailer);
  bool restart_counters(const std::vector<printed_row>& rows) const;
  template <typename Test>
  std::vector<column> columns_of(Test is_wanted) const;
  template <typename Visit>
  void for_each_figure(const column& above, Visit visit) const;
  std::map<line_id, std::string> labels_of(const column& lines) const;
  std::vector<bool> closing_lines(const std::vector<std::string>& trailer) const;
  void refuse_labels(const column& above, const std::map<line_id, std::string>& labels,
                     const std::vector<std::string>& names) const;
  void refuse_marks(const column& above, const std::vector<printed_row>& rows,
                    const std::vector<std::string>& names) const;

  std::vector<std::string> lines_;  // each once
  std::map<std::string, line_id> ids_;
  std::map<std::string, std::vector<line_id>> by_form_;  // lines that differ only in numbers
  std::vector<section> sections_;
  std::vector<std::size_t> unheaded_;  // the figures before the first section
  bool has_too_many_lines_ = false;
};

}  // namespace sdk
}  // namespace gpusweep
