#include "injection/launch_sample.hpp"

#include <algorithm>

#include "support/part_name.hpp"

namespace gpusweep {
namespace sdk {

void launch_sample::add(protocol::trace_event launch) {
  const std::size_t most_kept = 200;
  if (launch.kind != protocol::event_kind::kernel) {
    others_ns_[{launch.kind, launch.name.text()}] +=
        std::max<std::int64_t>(0, launch.duration_ns());
    return;
  }
  std::string& part = part_names_[launch.name.text()];
  if (part.empty()) part = part_name_of(launch.name.text());
  launch.name = part;
  kernel& known = kernels_[part];
  if (known.kept.size() < most_kept) {
    known.kept.push_back(launch);
    known.rest.name = part;
    return;
  }
  const std::uint64_t seen = most_kept + static_cast<std::uint64_t>(++known.rest.count);
  const std::uint64_t place = random_() % seen;
  if (place < most_kept) std::swap(known.kept[static_cast<std::size_t>(place)], launch);
  known.rest.end_ns += launch.duration_ns();
}

protocol::trace launch_sample::recorded() const {
  protocol::trace all;
  for (const auto& each : kernels_) {
    all.events.insert(all.events.end(), each.second.kept.begin(), each.second.kept.end());
    if (each.second.rest.count > 0) all.events.push_back(each.second.rest);
  }
  for (const auto& each : others_ns_)
    all.events.emplace_back(each.first.first, each.first.second, 0, each.second);
  return all;
}

}  // namespace sdk
}  // namespace gpusweep
