#include "sdk/jit/ptx/late_copies.hpp"

#include <map>

#include "sdk/jit/ptx/added_parameter.hpp"
#include "sdk/jit/ptx/copy_queue.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Those that copy, commit, wait or end a thread, by their places and without their semicolons.
std::map<std::size_t, std::string> instructions_about_copies(const std::string& ptx) {
  std::map<std::size_t, std::string> all;
  for (const char* start : {"cp.async.", "cp.reduce.async.", "ret;", "exit;"}) {
    for (std::size_t at = 1; (at = ptx.find(start, at)) != std::string::npos; ++at) {
      if (!is_name_character(ptx[at - 1])) all[at] = ptx.substr(at, ptx.find(';', at) - at);
    }
  }
  return all;
}

class delayed_copies {
 public:
  explicit delayed_copies(const std::string& ptx)
      // An mbarrier may wait for the loads in place of a group.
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
  std::string late_form_of(const std::string& instruction, bool is_in_kernel) const {
    if (instruction == "exit" || (instruction == "ret" && is_in_kernel))
      return stores_.is_used() ? concat(all_of(stores_), instruction, ";\n") : "";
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

std::string with_late_copies(const std::string& ptx, std::size_t begin, std::size_t end) {
  const std::map<std::size_t, std::string> instructions = instructions_about_copies(ptx);
  delayed_copies copies(ptx);
  for (const auto& each : instructions) copies.admit(each.second);
  // A function that is called through a pointer can't be handed the queues.
  if (!copies.has_any() || contains(ptx, ".callprototype")) return ptx;

  struct edit {
    std::size_t length;
    std::string text;
  };
  std::map<std::size_t, edit> edits;
  for (const auto& each : instructions) {
    const std::string late =
        copies.late_form_of(each.second, begin <= each.first && each.first < end);
    if (late.empty()) continue;
    // The instruction's predicate, if it has one, now guards the first of these branches.
    edits[each.first] = {each.second.size() + 1,
                         replaced(concat("bra gpusweep_late_#;\nbra gpusweep_after_#;\n",
                                         "gpusweep_late_#:\n", late, "gpusweep_after_#:\n"),
                                  "#", concat(each.first))};
  }
  edits[begin].text.insert(0, copies.start_text());
  std::string made;
  std::size_t done = 0;
  for (const auto& each : edits) {
    (made += ptx.substr(done, each.first - done)) += each.second.text;
    done = each.first + each.second.length;
  }
  return with_added_parameter(made + ptx.substr(done), "gpusweep_state");
}

}  // namespace sdk
}  // namespace gpusweep
