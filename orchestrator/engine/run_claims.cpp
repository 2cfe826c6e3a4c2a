#include "engine/run_claims.hpp"

#include <fmt/format.h>

#include "analysis/claims.hpp"

namespace gpusweep {

void run_claims::add(experiment stating) {
  if (!stating.claims.empty()) stating_.push_back(std::move(stating));
}

// The baseline has survived whatever ends the pass, so a failure is a difference too.
void run_claims::hear_outputs(const run_cell& measured, const round_outcome& outcome) {
  claim_record& made = of_outputs_.emplace_back();
  made.experiment = measured.experiment->name;
  made.claim = same_outputs_claim;
  made.cell = measured.which.key;
  made.note = outcome.detail;
  made.verdict = claim_verdict::not_applicable;
  if (outcome.status == cell_status::ok && outcome.verified) made.verdict = claim_verdict::holds;
  if (outcome.status == cell_status::unsupported) made.verdict = claim_verdict::inconclusive;
  if (is_failure(outcome.status)) made.verdict = claim_verdict::fails;
}

run_detail run_claims::detail_needed() const {
  const auto needs_samples = [](const experiment& each) {
    return std::ranges::any_of(each.claims, &statistic::is_pooled, &claim::taken);
  };
  if (std::ranges::any_of(stating_, needs_samples)) return run_detail::everything;
  return stating_.empty() ? run_detail::summaries : run_detail::rounds;
}

std::vector<claim_record> run_claims::judge(
    const run_record& stored, const std::function<void(const std::string&)>& say) const {
  std::vector<claim_record> claims = of_outputs_;
  for (const experiment& each : stating_) {
    for (const claim& stated : each.claims) {
      std::ranges::move(judge_claim(stated, each.info.name, *each.plugin, stored),
                        std::back_inserter(claims));
      if (const std::string doubt =
              doubt_about_metric(stated, each.info.name, *each.plugin, stored);
          !doubt.empty())
        say(fmt::format("warning: {}: {}", each.info.name, doubt));
    }
  }
  return claims;
}

}  // namespace gpusweep
