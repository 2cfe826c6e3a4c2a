#pragma once

#include <memory>
#include <vector>

#include "kernel_spec/buffer_elements.hpp"
#include "kernel_spec/pipeline.hpp"
#include "kernel_spec/tolerance.hpp"

namespace gpusweep {
namespace sdk {

// An output as some run left it.
struct output_view {
  const own_buffer* buffer;
  buffer_reader read;
  const void* on_device;       // null if only `read` reaches it
  std::shared_ptr<void> copy;  // that it refers to, if any
};

// A kernel with buffers of its own, on which the audit runs it. Buffers go by their position in the
// layout. The two functions that start with `surely` only save time: the audit reads and judges
// whatever they don't vouch for.
class test_stand {
 public:
  // On each side of each buffer.
  static const std::size_t margin_bytes = 4096;

  test_stand() = default;
  test_stand(const test_stand&) = delete;
  test_stand& operator=(const test_stand&) = delete;
  virtual ~test_stand() = default;

  virtual const pipeline& layout() const = 0;

  // Writes the inputs, and paints the margins. repaint() does so with the inputs that it has.
  virtual void load(std::vector<pattern_tile> inputs, const paints& with) = 0;
  virtual void repaint(const paints& with) { load(inputs(), with); }
  virtual const std::vector<pattern_tile>& inputs() const = 0;

  // Gives all that the kernel may write its first contents, shared memory too, runs it once, and
  // waits.
  virtual void run() = 0;

  // While the handle lasts, some warps are late. It may be null.
  virtual std::shared_ptr<void> skew_warps(skew_aim /*aim*/) { return nullptr; }

  // While the handle lasts, a function is run in a copy that nobody has called. Null for a kernel.
  virtual std::shared_ptr<void> start_afresh() { return nullptr; }

  // A negative offset is in the margin. The bytes last until any stand's next call.
  virtual const void* read(std::size_t buffer, std::ptrdiff_t offset, std::size_t bytes) = 0;

  virtual output_view view(std::size_t buffer) = 0;

  // Unlike a view, it outlasts the next run. Throws `unsupported` if there is no room.
  virtual output_view copy_of(std::size_t buffer) = 0;

  virtual bool surely_holds_input(std::size_t /*buffer*/) { return false; }

  // For two that are laid out alike. `found` held `paint` before its run, and `wanted` the usual.
  virtual bool surely_match(const output_view& /*found*/, const output_view& /*wanted*/,
                            const tolerance& /*allowed*/, unsigned char /*paint*/) {
    return false;
  }
};

// What is compared of a buffer: itself, or each field of an array of structs.
inline std::vector<const own_buffer*> columns_of(const own_buffer& buffer) {
  std::vector<const own_buffer*> all;
  all.reserve(buffer.members.size() + 1);
  for (const own_buffer& each : buffer.members) all.push_back(&each);
  if (all.empty()) all.push_back(&buffer);
  return all;
}

}  // namespace sdk
}  // namespace gpusweep
