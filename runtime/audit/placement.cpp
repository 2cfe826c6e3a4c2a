#include "audit/placement.hpp"

#include <algorithm>
#include <functional>

namespace gpusweep {
namespace sdk {

placement::contents::contents(const own_buffer& column, const buffer_reader& read) {
  const element_type type = column.type.element;
  std::uint64_t hash = 0;
  visit_runs(column, read, every_window(column),
             [&](const unsigned char* run, std::size_t /*first*/, std::size_t count) {
               for (std::size_t i = 0; i < count; ++i) {
                 is_written.push_back(!is_painted(run + i * size_of(type), type, poison_byte));
                 hash += std::hash<double>()(load_element(type, run, i));
                 hash_so_far.push_back(hash);
               }
             });
}

std::size_t placement::places_unlike(const contents& other) const {
  std::size_t count = 0;
  for (std::size_t i = 0; i < std::min(first_.is_written.size(), other.is_written.size()); ++i)
    count += first_.is_written[i] != other.is_written[i] ? 1 : 0;
  return count;
}

void placement::add_run(const own_buffer& column, const buffer_reader& read) {
  const contents now(column, read);
  if (is_border_.empty()) {
    first_ = now;
    is_border_ = now.is_written;
  }
  most_unlike_ = std::max(most_unlike_, places_unlike(now));
  for (std::size_t i = 0; i < is_border_.size(); ++i)
    is_border_[i] = is_border_[i] && now.hash_so_far[i] == first_.hash_so_far[i];
}

// A few whole numbers may equal the paint.
bool placement::fills_other_places(const own_buffer& column, const buffer_reader& read) const {
  const auto filled = static_cast<std::size_t>(
      std::count(first_.is_written.begin(), first_.is_written.end(), true));
  return most_unlike_ <= filled / 100 && places_unlike({column, read}) > filled / 10;
}

// The first and the last values are often those of the same warps, so borders there say nothing.
bool placement::crosses_borders(const own_buffer& column, const buffer_reader& read) const {
  const contents found(column, read);
  if (found.hash_so_far.size() != is_border_.size() ||
      found.hash_so_far.back() != first_.hash_so_far.back())
    return false;
  const auto end = static_cast<std::size_t>(
      first_.is_written.rend() -
      std::find(first_.is_written.rbegin(), first_.is_written.rend(), true));
  std::size_t kept = 0;
  std::size_t crossed = 0;
  for (std::size_t i = end / 16; i < end - end / 16; ++i) {
    if (is_border_[i]) ++(found.hash_so_far[i] == first_.hash_so_far[i] ? kept : crossed);
  }
  return crossed > kept;
}

}  // namespace sdk
}  // namespace gpusweep
