#pragma once

#include <array>
#include <string>
#include <vector>

#include "program_spec/decimal_marks.hpp"
#include "program_spec/headings.hpp"
#include "program_spec/output_scanner.hpp"
#include "program_spec/printed_number.hpp"
#include "program_spec/program_job.hpp"
#include "program_spec/row_names.hpp"
#include "protocol/secrets.hpp"
#include "sdk/api/recorder.hpp"
#include "sdk/program/masked_text.hpp"

namespace gpusweep {
namespace sdk {

// The samples of one metric that a program prints in one round.
class printed_samples {
 public:
  // In one execution. Reading more would hold up the program, and leaving some out could hide a
  // change in them.
  static const std::size_t most = 100000;

  // `hidden` must outlive this.
  printed_samples(const program_job::printed_metric& metric, const program_job::command& run,
                  const protocol::secret_mask& hidden);
  printed_samples(const printed_samples&) = delete;
  printed_samples& operator=(const printed_samples&) = delete;

  // Stream 0 is stdout, and 1 is stderr.
  void scan(std::size_t stream, const char* bytes, std::size_t size);

  // Once the program has ended. Gives what was wrong with its output, or nothing.
  std::string end_execution();

  // Then the round needs no further execution.
  bool is_full() const { return figures_.size() >= most; }

  void discard() {
    figures_.clear();
    earlier_figures_ = 0;
  }
  void record(const recorder& out) const;

 private:
  struct figure {
    printed_number number;
    std::string part;
    bool names_unit;
    row_label label;
  };

  // A match without a value, such as a heading, names the part or the unit of those after it.
  struct stream_state {
    std::string part;
    std::string unit;
    std::string line_start;  // up to the last digit before the line's first figure
    std::size_t read_to;     // in the current line
    std::size_t first_row;   // of the current line
    masked_text line;
    headings above;
  };

  void take(stream_state& stream, const std::string& line, const output_pattern::match& found);
  printed_number number_in(const stream_state& stream, const std::string& line,
                           const output_pattern::match& found) const;
  printed_row row_around(stream_state& stream, const printed_number& number);
  bool end_record(stream_state& stream, printed_row& row);
  void add_row(stream_state& stream, printed_row row);
  std::vector<std::string> take_lines_between(std::size_t stream);
  void name_figures();

  const program_job::printed_metric* metric_;
  const protocol::secret_mask* hidden_;
  output_pattern pattern_;
  decimal_marks marks_;
  std::vector<output_scanner> scanners_;
  std::array<stream_state, 2> streams_ = {};
  std::vector<figure> figures_;
  std::size_t earlier_figures_ = 0;  // of those, from before this execution
  std::vector<printed_row> rows_;    // of this execution's figures, if its parts are to be found
  std::vector<std::size_t> first_rows_;  // for each of those, the one that starts its line
  comma_use commas_ = comma_use::none;
  bool has_matched_ = false;  // in this execution
  std::string fault_;
};

}  // namespace sdk
}  // namespace gpusweep
