#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/metric.hpp"
#include "model/subject_spec.hpp"

namespace gpusweep {

// One round's samples of one printed figure, by the labels that program_spec/row_labels.hpp gives.
class labelled_samples {
 public:
  void add(const std::string& key, const std::string& quote, double value);

  // Throws input_error if the labels' figures differ widely, and in the same way in each round,
  // since they are then rows. `earlier` keeps the first rounds' figures, under keys that start
  // with `name` and a newline.
  void refuse_hidden_rows(const std::string& name, direction better,
                          subject_spec::names_seen& earlier) const;

 private:
  struct label {
    std::string key;
    std::string quote;
    std::vector<double> values;
  };

  std::vector<label> labels_;  // in the order of printing
  std::map<std::string, std::size_t> positions_;
  std::size_t count_ = 0;
};

}  // namespace gpusweep
