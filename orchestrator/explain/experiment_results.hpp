#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "explain/finding.hpp"
#include "model/results/run.hpp"

// What rules may look at: parameters, metrics and device facts, but no experiment's name.
namespace gpusweep {

class measured_cell {
 public:
  explicit measured_cell(const cell_record& record);

  [[nodiscard]] const cell_record& record() const { return *record_; }
  [[nodiscard]] const std::string& key() const { return record_->identity.key; }
  [[nodiscard]] const value_map& settings() const { return settings_; }

  // Empty, or 0, if the cell has no such parameter or it is no number.
  [[nodiscard]] std::string text(std::string_view parameter) const;
  [[nodiscard]] double number(std::string_view parameter) const;
  [[nodiscard]] bool is(std::string_view parameter,
                        std::initializer_list<std::string_view> values) const;

  // In the whole grid and in one block. An imported cell has them only if its parameters are
  // numbers.
  [[nodiscard]] double resolved_blocks() const;
  [[nodiscard]] double resolved_threads() const;

  [[nodiscard]] const result* find(std::string_view metric) const;  // null without a figure
  [[nodiscard]] std::optional<double> value(std::string_view metric) const;

  // The key without these parameters.
  [[nodiscard]] std::string key_without(const std::set<std::string>& parameters) const;

  // Its values of these, defaults too.
  [[nodiscard]] std::string values_of(const std::set<std::string>& parameters) const;

  // From then on it has no figure that rests on the bytes which it is said to move.
  void doubt_bytes() { are_bytes_doubted_ = true; }

 private:
  const cell_record* record_;
  bool are_bytes_doubted_ = false;
  value_map settings_;
  value_map in_key_;
};

using cell_group = std::vector<const measured_cell*>;
using cell_choice = std::function<bool(const measured_cell&)>;

cell_choice with(std::string parameter, std::vector<std::string> values);

// Two figures of which the first is clearly the greater.
struct contrast {
  const measured_cell* greater;
  const measured_cell* lesser;
  evidence proof;

  [[nodiscard]] double ratio() const { return *proof.ratio; }
  [[nodiscard]] std::string times() const;         // "2.5x"
  [[nodiscard]] std::string greater_text() const;  // "670 us"
  [[nodiscard]] std::string lesser_text() const;
};

// Only if the ratio reaches `factor`, and noise is an unlikely cause of it.
std::optional<contrast> exceeds(const measured_cell& a, const measured_cell& b,
                                std::string_view metric, double factor);
std::optional<contrast> exceeds(const measured_cell& cell, std::string_view metric,
                                std::string_view other, double factor);

// Keeps the one with the greater ratio.
void keep_strongest(std::optional<contrast>& kept, const std::optional<contrast>& found);

evidence figure_of(const measured_cell& cell, std::string_view metric);

// The ok cells of one experiment in one run. None has a bandwidth that its counters or the
// device's limits contradict, though an earlier release may have stored one.
class experiment_results {
 public:
  experiment_results(const std::vector<const cell_record*>& cells, const fact_map& facts);

  [[nodiscard]] const std::vector<measured_cell>& cells() const { return cells_; }
  [[nodiscard]] double fact(const std::string& name) const;  // 0 if it isn't known
  [[nodiscard]] bool is_true(const std::string& name) const {
    return fact_or_empty(*facts_, name) == "true";
  }

  // Cells that differ only in these parameters.
  [[nodiscard]] std::vector<cell_group> groups(const std::set<std::string>& varied) const;

  // Of all suspects, against the controls in their groups.
  [[nodiscard]] std::optional<contrast> strongest(const std::set<std::string>& varied,
                                                  const cell_choice& is_suspect,
                                                  const cell_choice& is_control,
                                                  std::string_view metric, double factor) const;

  // The first suspect whose group has no control, or null.
  [[nodiscard]] const measured_cell* uncontrolled(const std::set<std::string>& varied,
                                                  const cell_choice& is_suspect,
                                                  const cell_choice& is_control) const;

 private:
  const fact_map* facts_;
  std::vector<measured_cell> cells_;
};

}  // namespace gpusweep
