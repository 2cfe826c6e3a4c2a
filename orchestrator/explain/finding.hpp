#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/enum_names.hpp"

namespace gpusweep {

// One cell's figure, alone or over another.
struct evidence {
  std::string cell;
  std::string metric;
  std::string unit;
  double value = 0;
  std::string over;  // another cell, or another metric of the same; empty for none
  double base = 0;
  std::optional<double> ratio;
  std::optional<double> ci_low;  // of the ratio
  std::optional<double> ci_high;
};

struct finding {
  std::string rule;
  std::string seen;
  std::string cause;
  std::string advice;
  std::vector<evidence> proof;
  // NOLINTBEGIN(readability-redundant-member-init): with these, a rule may leave them out
  std::string axis_to_add{};  // as YAML, where the matrix lacks the contrast that would settle it
  std::string experiment{};
  // NOLINTEND(readability-redundant-member-init)
};

// Among cells that do the same work.
struct best_cell {
  std::string work;    // "elements=1024 kernel=fma"
  std::string choice;  // "memory=device threads=128"
  evidence best;
  std::vector<std::string> tied;  // other choices
  std::string next;               // the best choice that is clearly worse
  double lead = 1;                // the ratio between the two
};

struct axis_effect {
  std::string axis;
  double typical_ratio;  // the median, over the cells that differ only in it, of worst over best
  evidence widest;
};

// `unknown` is far below both roofs, with no counters to say why.
GPUSWEEP_ENUM(bound, memory, arithmetic, latency, launch, too_few_blocks, unknown);

// Where a cell lies under the device's roofs. Shares are percentages of them.
struct placement {
  evidence time;  // the most exact that the cell has
  bound by = bound::unknown;
  std::string why;   // the figures that decided that, as a sentence
  double bytes = 0;  // that the kernel must move
  double flops = 0;
  double memory_share = 0;      // 0 also where the bytes come from elsewhere
  double arithmetic_share = 0;  // 0 also where the flops can't be float multiply-adds
  bool outruns_float_roof = false;
};

struct overview {
  std::string experiment;
  std::vector<best_cell> best;      // where some cell is worse
  std::vector<best_cell> all_tied;  // where none is
  std::vector<axis_effect> axes;    // those that matter, the most first
  double span = 1;                  // the worst cell over the best, where no one axis comes near it
  std::vector<placement> roofline;
  std::set<std::string> settings;  // the parameters that vary, and leave the work the same
  std::set<std::string> sizes;     // those that vary and change it
  int too_few_rounds = 0;          // how many there are, if that hides all but large differences
};

struct explanation {
  std::vector<finding> findings;  // the most telling first
  std::vector<overview> overviews;
  std::vector<overview> unremarkable;  // of the other experiments, in which nothing stands out
};

}  // namespace gpusweep
