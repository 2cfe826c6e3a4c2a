#include <fmt/format.h>
#include <iostream>

#include "base/system/interrupt.hpp"
#include "cli/comparison_options.hpp"
#include "cli/experiment_options.hpp"
#include "engine/compare/bisect_job.hpp"
#include "report/commands/bisect_report.hpp"

namespace gpusweep {
namespace {

// As some experiment spells it.
std::string metric_in(const versions& sources, const std::string& name) {
  for (const experiment& each : sources.current()) {
    if (const auto known = each.plugin->describe_metric(name)) return known->name;
  }
  return sources.current().at(0).plugin->metric_named(name).name;
}

exit_status find_commit(workspace& here, const arguments& given) {
  if (!given.has("--good")) throw input_error("bisect needs --good, a revision that was fast");
  defer_interrupts();
  asked_experiments experiments = experiments_to_compare(here, given);
  if (!experiments.sources) {
    const gap& first = experiments.gaps.at(0);
    throw input_error(first.experiment + ": " + first.cause);
  }
  versions& sources = *experiments.sources;
  bisect_request asked;
  asked.good = given.one("--good");
  asked.bad = given.has("--bad") ? given.one("--bad") : "HEAD";
  asked.where = chosen_target(here, given);
  asked.settings = comparison_settings_from(given);
  asked.settings.metric =
      given.parsed("--metric", [&](const std::string& name) { return metric_in(sources, name); })
          .value_or("");
  shared_database store(here.database_path());
  bisection found = bisect(here, store, sources, asked);
  std::ranges::move(rows_of_gaps(experiments.gaps, asked.where.name),
                    std::back_inserter(found.ends));
  print_bisection(std::cout, found, given.style());
  for (const culprit& each : found.culprits) {
    if (!is_for_people(given.style())) inform("the " + describe_commits(each));
  }
  return found.has_finding() ? exit_status::finding : exit_status::ok;
}

}  // namespace

command bisect_command() {
  std::vector<option> options = experiment_options();
  options.insert(
      options.end(),
      {{"--good", arity::one, "REV", "A git revision that was fast"},
       {"--bad", arity::one, "REV", "A later one that is slow (default: HEAD)"},
       {"--metric", arity::one, "NAME", "Follow this one, instead of those that decide"},
       {"--target", arity::one, "NAME", "local (the default), cpu, or one of gpusweep.yaml's"},
       {"--rounds", arity::one, "N", "The most rounds of one comparison"},
       output_change_option(),
       margin_option()});
  return {"bisect",
          "Name the commit that made experiments slower; exits 1 if one did",
          {"bisect blur.yaml --good v1.2 --bad main", "bisect --good HEAD~50 --only kernel=blur"},
          std::move(options),
          find_commit};
}

}  // namespace gpusweep
