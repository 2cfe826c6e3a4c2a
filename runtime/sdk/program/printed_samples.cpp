#include "sdk/program/printed_samples.hpp"

#include <cmath>
#include <cstdlib>

#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {

printed_samples::printed_samples(const program_job::printed_metric& metric)
    : metric_(&metric),
      pattern_(metric.pattern),
      scanners_(2, output_scanner(pattern_, [this](const std::string& value) { take(value); })) {}

void printed_samples::scan(std::size_t stream, const char* bytes, std::size_t size) {
  if (fault_.empty() && (!has_matched_ || samples_.size() != most))
    scanners_.at(stream).add(bytes, size);
}

void printed_samples::take(const std::string& value) {
  has_matched_ = true;
  if (!fault_.empty() || samples_.size() == most) return;
  const std::string text = trimmed(value);
  char* end = nullptr;
  const double sample = std::strtod(text.c_str(), &end) * metric_->factor;
  if (text.empty() || end != text.c_str() + text.size() || !std::isfinite(sample)) {
    fault_ = concat("the pattern of ", metric_->name, " found \"", value.substr(0, 60).c_str(),
                    "\", which is no finite number");
  } else {
    samples_.push_back(sample);
  }
}

std::string printed_samples::end_execution() {
  for (output_scanner& each : scanners_) each.finish();
  if (!has_matched_)
    fault_ = concat("the pattern of ", metric_->name, ", '", metric_->pattern, "', never matched");
  has_matched_ = false;
  return fault_;
}

void printed_samples::record(const recorder& out) const {
  out.record(metric_->name, samples_);
  if (samples_.size() == most)
    out.note(concat("only the first ", samples_.size(), " values of ", metric_->name, " count"));
}

}  // namespace sdk
}  // namespace gpusweep
