#pragma once

#include "sdk/cupti/capture/device_regions.hpp"

#ifdef GPUSWEEP_HAS_CAPTURE
#include <map>
#include <set>
#include <vector>

namespace gpusweep {
namespace sdk {

// A launch as the program asks for it.
struct seen_launch {
  protocol::captured_launch described;  // without its regions and addresses
  std::string entry;
  CUfunction function;
  std::shared_ptr<const std::string> cubin;
};

// The handles that the program has made.
struct image_handles {
  std::set<std::uint64_t> textures;
  std::set<std::uint64_t> surfaces;
};

// Writes a launch and all that it can reach into a folder, with its allocations whole. Any aligned
// word that lies in an allocation is taken for an address. The device must leave that memory alone
// meanwhile. Both throw std::runtime_error.
class launch_snapshot {
 public:
  // Before the kernel runs.
  launch_snapshot(seen_launch launch, image_handles images, std::string folder);

  // After it has ended.
  void finish();

  bool reaches_mapped_memory() const;

 private:
  void add_variables();
  std::size_t add_region(live_region region, const std::string& name);
  void find_addresses(const std::string& bytes, const std::string& name, bool may_hold_images,
                      std::vector<protocol::captured_address>& into);
  bool find_allocation(std::uint64_t address, const std::string& name,
                       protocol::captured_address& into);
  bool find_image(std::uint64_t handle, const std::string& name, protocol::captured_address& into);

  seen_launch launch_;
  image_handles images_;
  std::string folder_;
  device_regions device_;
  std::vector<live_region> regions_;
  std::vector<std::string> contents_;
  std::map<std::uint64_t, std::size_t> by_start_;  // and by handle, for images
  std::set<std::uint64_t> neighbourhoods_;         // the high bits of the arguments' addresses
  std::uint64_t bytes_ = 0;
};

}  // namespace sdk
}  // namespace gpusweep
#endif
