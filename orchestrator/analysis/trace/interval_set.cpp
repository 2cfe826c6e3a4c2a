#include "analysis/trace/interval_set.hpp"

#include <algorithm>

namespace gpusweep {

interval_set::interval_set(std::vector<time_span> spans) : spans_(std::move(spans)) {
  std::ranges::sort(spans_, {}, &time_span::start_ns);
  std::size_t kept = 0;
  for (const time_span each : spans_) {
    if (kept > 0 && each.start_ns <= spans_[kept - 1].end_ns) {
      spans_[kept - 1].end_ns = std::max(spans_[kept - 1].end_ns, each.end_ns);
    } else {
      spans_[kept++] = each;
    }
  }
  spans_.resize(kept);
  sums_ns_.reserve(kept);
  for (const time_span& each : spans_)
    sums_ns_.push_back((sums_ns_.empty() ? 0 : sums_ns_.back()) + each.length_ns());
}

std::int64_t interval_set::covered_before(std::int64_t time_ns) const {
  const auto begun = static_cast<std::size_t>(
      std::ranges::upper_bound(spans_, time_ns, {}, &time_span::start_ns) - spans_.begin());
  if (begun == 0) return 0;
  return sums_ns_[begun - 1] - std::max<std::int64_t>(0, spans_[begun - 1].end_ns - time_ns);
}

std::int64_t interval_set::covered_ns(time_span within) const {
  if (within.length_ns() <= 0) return 0;
  return covered_before(within.end_ns) - covered_before(within.start_ns);
}

}  // namespace gpusweep
