#include "sdk/api/recorder.hpp"

#include "protocol/worker.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {

recorder::recorder(const gpusweep_recorder& sink, const settings& options)
    : sink_(&sink),
      rule_(static_cast<std::size_t>(options.count_or("min_samples", 1)),
            static_cast<std::size_t>(options.count_or("max_samples", 1)),
            static_cast<double>(options.count_or("budget_ns", 0)) / 1e3, options.has("brief")) {
  for (const auto& each : options.all()) {
    if (starts_with(each.first, protocol::memo_prefix)) memos_.insert(each);
  }
}

recorder recorder::muted() const {
  using text = const char*;
  const auto drop_values = [](void*, text, const double*, std::uint32_t) {};
  static const gpusweep_recorder nowhere = {sizeof(gpusweep_recorder),
                                            nullptr,
                                            [](void*, text, text) {},
                                            drop_values,
                                            drop_values,
                                            [](void*, text, const void*, std::uint32_t) {},
                                            [](void*, text) {}};
  recorder made = *this;
  made.sink_ = &nowhere;
  made.watcher_ = nullptr;
  made.memos_.clear();
  made.period_ = 1;
  return made;
}

void recorder::remember(const std::string& name, const std::string& value) const {
  fact(protocol::memo_prefix + name, memos_[protocol::memo_prefix + name] = value);
}

std::string recorder::recall(const std::string& name) const {
  const auto found = memos_.find(protocol::memo_prefix + name);
  return found != memos_.end() ? found->second : "";
}

void recorder::note(const std::string& text) const {
  if (notes_.find(text) != std::string::npos) return;
  notes_ += (notes_.empty() ? "" : "; ") + text;
  sink_->detail(sink_->context, notes_.c_str());
}

void recorder::phase(const std::string& name, const std::function<void()>& action) const {
  if (is_watched()) {
    watcher_(name, action);
  } else {
    action();
  }
}

void recorder::record(const std::string& metric, const std::vector<double>& samples) const {
  if (samples.empty() || is_watched()) return;
  sink_->samples(sink_->context, metric.c_str(), samples.data(),
                 static_cast<std::uint32_t>(samples.size()));
}

void recorder::record(const std::string& metric, double value) const {
  record(metric, std::vector<double>(1, value));
}

void recorder::record_columns(const std::vector<std::string>& metrics,
                              const std::vector<double>& rows, std::size_t last_rows) const {
  const std::size_t start = rows.size() - last_rows * metrics.size();
  std::vector<double> column(last_rows);
  for (std::size_t k = 1; k < metrics.size(); ++k) {
    for (std::size_t i = 0; i < last_rows; ++i) column[i] = rows[start + i * metrics.size() + k];
    record(metrics[k], column);
  }
}

void recorder::record_rate(const std::string& metric, double amount,
                           const std::vector<double>& times_us) const {
  std::vector<double> rates;
  for (const double time : times_us) {
    if (amount <= 0 || time <= 0)
      return;  // too short for the clock: no rate rather than a wrong one
    rates.push_back(amount / time);
  }
  record(metric, rates);
}

void recorder::series(const std::string& name, const std::vector<double>& values) const {
  sink_->series(sink_->context, name.c_str(), values.data(),
                static_cast<std::uint32_t>(values.size()));
}

void recorder::attach(const std::string& name, const std::string& data) const {
  // Each part is a line of the protocol, and the orchestrator joins them.
  const std::size_t part_bytes = std::size_t(1) << 20U;
  for (std::size_t at = 0; at == 0 || at < data.size(); at += part_bytes) {
    const std::string part = data.substr(at, part_bytes);
    sink_->attachment(sink_->context, name.c_str(), part.data(),
                      static_cast<std::uint32_t>(part.size()));
  }
}

}  // namespace sdk
}  // namespace gpusweep
