#pragma once

#include <string>
#include <vector>

#include "model/results/run.hpp"
#include "model/table.hpp"

namespace gpusweep {

// The left-hand columns of a table of cells: one for each parameter that varies among them.
class parameter_columns {
 public:
  // Each adds a row.
  void add(const cell& planned, const manifest& plugin);
  void add(const cell_identity& stored);

  // With one row for each cell, to which the caller adds its own columns.
  [[nodiscard]] table varying() const;

  // "all cells: kernel=copy memory=pinned", for what is left out and isn't a default.
  [[nodiscard]] std::string shared() const;

 private:
  struct column {
    std::string name;
    std::vector<std::string> values;  // empty where it doesn't apply
    bool in_a_key = false;

    [[nodiscard]] bool varies() const;
  };

  void add_row();
  column& column_named(const std::string& name);

  std::vector<column> columns_;
  std::size_t rows_ = 0;
};

}  // namespace gpusweep
