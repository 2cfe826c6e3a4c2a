#include "sdk/jit/ptx/late_copies.hpp"

#include <map>

#include "sdk/jit/ptx/added_parameter.hpp"
#include "sdk/jit/ptx/copy_queue.hpp"
#include "sdk/jit/ptx/ptx_edits.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

class delayed_copies {
 public:
  explicit delayed_copies(const std::string& ptx)
      // Loads that an mbarrier may wait for are held back in another way (held_copies.hpp).
      : delays_loads_(contains(ptx, "cp.async.wait_") && !contains(ptx, "cp.async.mbarrier")) {}

  void admit(const std::string& instruction) {
    if (delays_loads_ && is_load(instruction)) loads_.admit(instruction);
    if (is_store(instruction)) stores_.admit(instruction);
  }

  bool has_any() const { return loads_.is_used() || stores_.is_used(); }

  std::string start_text() const {
    return concat(".local .align 16 .b8 gpusweep_queue[",
                  stores_.is_used() ? stores_.end() : loads_.end(),
                  "];\n.reg .b64 gpusweep_state;\nmov.u64 gpusweep_state, gpusweep_queue;\n",
                  loads_.start_text(), stores_.is_used() ? stores_.start_text() : "");
  }

  // Empty if it stays as it is.
  std::string late_form_of(const std::string& instruction, bool is_end) const {
    if (is_end) return stores_.is_used() ? concat(all_of(stores_), instruction, ";\n") : "";
    const copy_queue& queue = contains(instruction, ".bulk") ? stores_ : loads_;
    if (!queue.is_used()) return "";
    if (contains(instruction, ".commit_group")) return queue.commit_text();
    if (contains(instruction, ".wait_all")) return all_of(queue);
    if (contains(instruction, ".wait_group"))
      return queue.wait_text(instruction.substr(instruction.find_first_of(" \t")));
    return queue.queueing_text(instruction);
  }

 private:
  static bool is_load(const std::string& instruction) {
    return starts_with(instruction, "cp.async.ca.") || starts_with(instruction, "cp.async.cg.");
  }
  static bool is_store(const std::string& instruction) {
    return contains(instruction, ".bulk_group");
  }
  static std::string all_of(const copy_queue& queue) {
    return queue.commit_text() + queue.wait_text("0");
  }

  bool delays_loads_;
  copy_queue loads_{"cp.async", 32, 4, 0};
  // A tensor's store has a map, five coordinates, a source and a hint for the cache.
  copy_queue stores_{"cp.async.bulk", 8, 8, loads_.end()};
};

}  // namespace

std::string with_late_copies(const std::string& ptx) {
  const std::map<std::size_t, std::string> instructions =
      instructions_in(ptx, {"cp.async.", "cp.reduce.async.", "ret;", "exit;"});
  delayed_copies copies(ptx);
  for (const auto& each : instructions) copies.admit(each.second);
  if (!copies.has_any()) return ptx;
  const std::map<std::size_t, std::size_t> bodies = kernel_bodies(ptx);
  ptx_edits edits;
  for (const auto& each : instructions) {
    const std::string late =
        copies.late_form_of(each.second, ends_thread(each.second, each.first, bodies));
    if (!late.empty()) edits.replace(each.first, each.second, late, "");
  }
  for (const auto& each : bodies) edits.insert(each.first, '\n' + copies.start_text());
  return with_added_parameter(edits.applied_to(ptx), "gpusweep_state");
}

}  // namespace sdk
}  // namespace gpusweep
