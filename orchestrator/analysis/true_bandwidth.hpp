#pragma once

#include "model/results/run.hpp"

// A bandwidth rests on the bytes that a kernel is said to move. Counters may show that it doesn't.
namespace gpusweep {

bool rests_on_stated_bytes(std::string_view metric_name);

// A note for the cell's detail if its counters contradict its bandwidth, and otherwise nothing.
// `facts` are those of its run.
std::string contradiction_of_bandwidth(const cell_record& cell, const fact_map& facts);

// Takes such a bandwidth out of the cell, and notes why. Gives whether it did.
bool withhold_false_bandwidth(cell_record& cell, const fact_map& facts);

}  // namespace gpusweep
