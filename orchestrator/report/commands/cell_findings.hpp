#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace gpusweep {

// A kernel that got slower shows in several metrics, and a reader should meet it once. This folds a
// cell's later rows of one verdict into the note of its first.
template <class Row>
class cell_findings {
 public:
  // `also` is how the row reads in another's note. Without one, it stays a row of its own.
  void add(const Row& row, int verdict, const std::optional<std::string>& also) {
    if (also) {
      const auto [first, is_new] =
          first_.try_emplace({row.experiment, row.cell, verdict}, rows_.size());
      if (!is_new) {
        std::string& others = others_[first->second];
        others += (others.empty() ? "also " : ", ") + *also;
        return;
      }
    }
    rows_.push_back(row);
  }

  [[nodiscard]] std::vector<Row> rows() const {
    std::vector<Row> all = rows_;
    for (const auto& [index, others] : others_)
      all[index].note = others + (all[index].note.empty() ? "" : "; ") + all[index].note;
    return all;
  }

 private:
  std::vector<Row> rows_;
  std::map<std::tuple<std::string, std::string, int>, std::size_t> first_;
  std::map<std::size_t, std::string> others_;
};

}  // namespace gpusweep
