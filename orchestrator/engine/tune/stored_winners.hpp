#pragma once

#include "analysis/history/night.hpp"
#include "engine/workspace.hpp"
#include "experiment/experiment_file.hpp"
#include "store/searches.hpp"

namespace gpusweep {

// Of the repository that holds the directory. Outside one, it is the main line.
checked_out checked_out_at(const std::filesystem::path& directory);

// Gives each experiment that has `tune:` the stored winners of these targets as its cells, and
// drops one that has none. It warns of outdated and unverified ones, and returns a gap for each
// experiment and target that lacks some.
std::vector<gap> take_winners(workspace& here, std::vector<experiment>& experiments,
                              const std::vector<target>& targets);

// Those of the stored winners that today's matrix of their experiment allows, by experiment and
// then in their order. An experiment that isn't among the `known` is read from its file. It warns
// of each winner that it leaves out, and of each unverified one. Where there is no such file,
// the winners are left out unless it `takes_unchecked`.
std::vector<winner> allowed_winners(workspace& here, std::vector<winner> all,
                                    const std::vector<experiment>& known, bool takes_unchecked);

// Without the cells that are only other targets' winners.
std::vector<experiment> as_on_target(std::vector<experiment> experiments, const std::string& name);

}  // namespace gpusweep
