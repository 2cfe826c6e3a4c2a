#include "engine/run/run_claims.hpp"

#include <fmt/format.h>

#include "analysis/judge/claims.hpp"

namespace gpusweep {

void run_claims::add(const experiment& stating) {
  if (!stating.claims.empty()) stating_.push_back(stating);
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
  std::vector<claim_record> claims;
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
