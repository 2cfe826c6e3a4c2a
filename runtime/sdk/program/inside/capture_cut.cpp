#include "sdk/program/inside/capture_cut.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using protocol::captured_address;
using protocol::captured_region;
using protocol::region_kind;

// A piece starts at a multiple of this, so that its addresses stay as aligned as they were.
const std::uint64_t piece_alignment = 256;

// One whose only address is its start is likely to be a single array.
const std::uint64_t most_kept_whole = std::uint64_t(64) << 20U;

using place = std::pair<std::uint64_t, std::uint64_t>;  // a region, and an offset in it

class launch_cutter {
 public:
  launch_cutter(const protocol::captured_launch& whole, std::uint64_t window)
      : whole_(&whole), window_(window) {
    for (const protocol::captured_argument& each : whole.arguments)
      reach(each.addresses, 0, UINT64_MAX);
    for (std::size_t i = 0; i < whole.regions.size(); ++i) {
      if (whole.regions[i].kind == region_kind::variable && !whole.regions[i].before.empty())
        reached_[i].insert(0);
    }
    for (bool has_grown = true; has_grown;) {
      find_pieces();
      has_grown = false;
      for (const auto& each : ends_)
        has_grown =
            reach(region_of(each.first).addresses, each.first.second, each.second) || has_grown;
    }
  }

  const captured_region& region_of(const place& start) const {
    return whole_->regions[static_cast<std::size_t>(start.first)];
  }

  // Of each piece, by its start.
  const std::map<place, std::uint64_t>& ends() const { return ends_; }

  // Those that lie in a stretch, from its start and in terms of the pieces.
  std::vector<captured_address> moved(const std::vector<captured_address>& addresses,
                                      std::uint64_t begin, std::uint64_t end) const {
    std::vector<captured_address> all;
    for (const captured_address& each : addresses) {
      if (each.offset < begin || each.offset + sizeof(std::uint64_t) > end) continue;
      const auto piece = std::prev(numbers_.upper_bound({each.region, each.within}));
      all.push_back({each.offset - begin, piece->second, each.within - piece->first.second});
    }
    return all;
  }

 private:
  // Gives whether any is new.
  bool reach(const std::vector<captured_address>& addresses, std::uint64_t begin,
             std::uint64_t end) {
    bool has_grown = false;
    for (const captured_address& each : addresses) {
      if (begin <= each.offset && each.offset + sizeof(std::uint64_t) <= end)
        has_grown = reached_[each.region].insert(each.within).second || has_grown;
    }
    return has_grown;
  }

  void find_pieces() {
    ends_.clear();
    numbers_.clear();
    for (const auto& each : reached_) add_pieces(each.first, each.second);
    for (const auto& each : ends_) numbers_.emplace(each.first, numbers_.size());
  }

  void add_pieces(std::uint64_t number, const std::set<std::uint64_t>& offsets) {
    const captured_region& region = region_of({number, 0});
    if (window_ == 0 || region.kind != region_kind::buffer ||
        (*offsets.rbegin() == 0 && region.bytes <= most_kept_whole)) {
      ends_[{number, 0}] = region.bytes;
      return;
    }
    std::uint64_t* end = nullptr;
    for (const std::uint64_t each : offsets) {
      const std::uint64_t begin =
          std::min(each, region.bytes - 1) / piece_alignment * piece_alignment;
      const bool is_within_last = end != nullptr && begin < *end;
      if (is_within_last && begin == each) *end = begin;
      if (!is_within_last || begin == each) end = &ends_[{number, begin}];
      *end = std::min(region.bytes, (each / piece_alignment * piece_alignment) + window_);
    }
  }

  const protocol::captured_launch* whole_;
  std::uint64_t window_;
  std::map<std::uint64_t, std::set<std::uint64_t>> reached_;
  std::map<place, std::uint64_t> ends_;
  std::map<place, std::uint64_t> numbers_;
};

}  // namespace

protocol::captured_launch cut_down(const protocol::captured_launch& whole, std::uint64_t window,
                                   const data_reader& read, const data_taker& take) {
  const launch_cutter cutter(whole, window);
  std::uint64_t total = 0;
  for (const auto& each : cutter.ends()) total += each.second - each.first.second;
  if (total > protocol::most_captured_bytes) {
    throw std::runtime_error(concat("it needs ", total >> 20U, " MiB of memory, and the limit is ",
                                    protocol::most_captured_bytes >> 20U));
  }
  protocol::captured_launch made = whole;
  made.regions.clear();
  for (protocol::captured_argument& each : made.arguments)
    each.addresses = cutter.moved(each.addresses, 0, UINT64_MAX);
  for (const auto& each : cutter.ends()) {
    const captured_region& source = cutter.region_of(each.first);
    const std::uint64_t begin = each.first.second;
    captured_region piece = source;
    piece.bytes = each.second - begin;
    piece.addresses = cutter.moved(source.addresses, begin, each.second);
    const std::string before = read(source.before, begin, piece.bytes);
    const std::string after = source.after.empty() ? "" : read(source.after, begin, piece.bytes);
    piece.before = concat(made.regions.size(), ".before");
    piece.after =
        source.after.empty() || after == before ? "" : concat(made.regions.size(), ".after");
    take(piece.before, before);
    if (!piece.after.empty()) take(piece.after, after);
    made.regions.push_back(std::move(piece));
  }
  return made;
}

}  // namespace sdk
}  // namespace gpusweep
