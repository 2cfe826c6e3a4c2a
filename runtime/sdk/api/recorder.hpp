#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "sdk/api/cell.hpp"
#include "sdk/api/sample_count_rule.hpp"
#include "support/failure.hpp"
#include "support/stopwatch.hpp"

namespace gpusweep {
namespace sdk {

// How a cell's kernels make up its parts. With neither member, it has no parts.
struct part_naming {
  std::vector<std::string> stages;  // one for each kernel, in the order of launch on a stream
  bool by_kernel;                   // without stages: each kernel is a part of its own name
};

// Takes a cell's samples, and hands them to the worker.
class recorder {
 public:
  recorder(const gpusweep_recorder& sink, const settings& options);

  // One that drops all that it is given, and so may be used by another thread.
  recorder muted() const;

  // Warms up, then calls `take_one` for one reading at a time until the stopping rule is met.
  template <class TakeOne>
  std::vector<double> sample(const std::string& metric, TakeOne&& take_one) {
    std::vector<double> samples = take_samples(metric, take_one);
    record(metric, samples);
    return samples;
  }

  // Likewise, but it leaves the samples for the caller to record.
  template <class TakeOne>
  std::vector<double> take_samples(const std::string& metric, TakeOne&& take_one) {
    return until_done(metric, [&]() -> double {
      double sum = 0;
      for (std::size_t i = 0; i < period_; ++i) sum += take_one();
      return sum / static_cast<double>(period_);
    });
  }

  // Likewise, where one call gives a reading of each metric. The first decides when to stop.
  template <class TakeAll>
  void sample_all(const std::vector<std::string>& metrics, TakeAll&& take_all) {
    std::vector<double> readings(metrics.size());
    std::vector<double> kept;  // with the warm-up's
    kept.reserve((rule_.max_samples() + sample_count_rule::most_warm_up_runs) * metrics.size());
    const std::vector<double> first = until_done(metrics.front(), [&]() -> double {
      const std::size_t row = kept.size();
      kept.resize(row + metrics.size());
      for (std::size_t i = 0; i < period_; ++i) {
        take_all(readings);
        for (std::size_t k = 0; k < metrics.size(); ++k)
          kept[row + k] += readings[k] / static_cast<double>(period_);
      }
      return kept[row];
    });
    record(metrics.front(), first);
    record_columns(metrics, kept, first.size());
  }

  // From here on a sample is the mean of so many readings, for what costs more every so many runs.
  void average_over(std::size_t readings) const { period_ = readings; }
  std::size_t period() const { return period_; }

  // For the cell's later rounds and passes, which may be in other processes. A resumed run has
  // forgotten it, so `recall` may give an empty text in any round.
  void remember(const std::string& name, const std::string& value) const;
  std::string recall(const std::string& name) const;

  // Stored with a cell that is ok: something to know when reading its figures.
  void note(const std::string& text) const;

  // A workload says this as it is made, for the observers of its loop.
  void name_parts(part_naming naming) const { parts_ = std::move(naming); }
  const part_naming& parts() const { return parts_; }

  // For a timeline. From then on a metric takes one sample, inside the watcher, and none is
  // recorded.
  using watcher = std::function<void(const std::string& name, const std::function<void()>& action)>;
  void watch_with(watcher given) { watcher_ = std::move(given); }
  bool is_watched() const { return static_cast<bool>(watcher_); }

  // Runs what a timeline should show, for a plugin that doesn't call sample().
  void phase(const std::string& name, const std::function<void()>& action) const;

  void record(const std::string& metric, const std::vector<double>& samples) const;
  void record(const std::string& metric, double value) const;

  // Records `amount` per microsecond for each of the times. No amount, no metric.
  void record_rate(const std::string& metric, double amount,
                   const std::vector<double>& times_us) const;

  void series(const std::string& name, const std::vector<double>& values) const;
  void attach(const std::string& name, const std::string& data) const;

  template <class Value>
  void fact(const std::string& name, const Value& value) const {
    sink_->fact(sink_->context, name.c_str(), concat(std::boolalpha, value).c_str());
  }

 private:
  template <class TakeOne>
  std::vector<double> until_done(const std::string& metric, TakeOne&& take_one) {
    std::vector<double> samples;
    samples.reserve(rule_.max_samples());
    stopwatch watch;
    for (std::size_t runs = 0; !rule_.is_warm(runs, watch.elapsed_us()); ++runs) take_one();
    if (watcher_) {
      watcher_(metric, [&] { samples.push_back(take_one()); });
      return samples;
    }
    watch.lap_us();
    while (!rule_.is_done(samples, watch.elapsed_us())) samples.push_back(take_one());
    return samples;
  }

  void record_columns(const std::vector<std::string>& metrics, const std::vector<double>& rows,
                      std::size_t last_rows) const;

  const gpusweep_recorder* sink_;
  sample_count_rule rule_;
  watcher watcher_;
  mutable std::size_t period_ = 1;
  mutable std::map<std::string, std::string> memos_;
  mutable std::string notes_;
  mutable part_naming parts_ = part_naming();
};

}  // namespace sdk
}  // namespace gpusweep
