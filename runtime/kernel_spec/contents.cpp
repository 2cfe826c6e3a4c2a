#include "kernel_spec/contents.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace gpusweep {
namespace sdk {
namespace {

using byte_list = std::vector<unsigned char>;

// Prime, so an index that is off by a block, a row or a vector still shows.
const std::size_t period = 16381;

// Room for a whole warp to overrun by one item each.
const std::size_t guard_bytes = 512;

byte_list values_of(const own_buffer& buffer, std::uint32_t seed) {
  if (buffer.file.bytes) {
    const char* first = buffer.file.bytes->data();
    return {first + buffer.file.offset, first + buffer.file.bytes->size()};
  }
  const element_type type = buffer.type.element;
  auto count = static_cast<std::size_t>(buffer.element_count());
  if (buffer.repeats && !buffer.counts_up) count = std::min(count, period);

  std::vector<std::uint32_t> seeds(buffer.name.begin(), buffer.name.end());
  seeds.push_back(seed);
  std::seed_seq sequence(seeds.begin(), seeds.end());
  std::mt19937_64 random(sequence);
  const double span = buffer.most - buffer.least;
  byte_list bytes(count * size_of(type));
  for (std::size_t i = 0; i < count; ++i) {
    const double share = static_cast<double>(random() >> 11U) / 9007199254740992.0;
    const double offset =
        is_real(type) ? share * span : std::min(span, std::floor(share * (span + 1)));
    store_element(type, bytes.data(), i,
                  buffer.counts_up ? static_cast<double>(i) : buffer.least + offset);
  }
  return bytes;
}

}  // namespace

pattern_tile contents_of(const own_buffer& buffer, std::uint32_t seed) {
  pattern_tile dense(values_of(buffer, seed));
  const auto row_bytes = static_cast<std::size_t>(buffer.shape.width * buffer.type.bytes());
  const auto pitch = static_cast<std::size_t>(buffer.shape.pitch);
  if (pitch == row_bytes) return dense;

  const auto rows = static_cast<std::size_t>(buffer.shape.rows);
  byte_list packed(rows * row_bytes);
  dense.write(packed.data(), packed.size());
  byte_list padded(rows * pitch, poison_byte);
  for (std::size_t row = 0; row < rows; ++row)
    std::memcpy(&padded[row * pitch], &packed[row * row_bytes], row_bytes);
  return pattern_tile(std::move(padded));
}

kernel_descriptor descriptor_of(const pipeline& kernel) {
  kernel_descriptor descriptor;
  descriptor.bytes = kernel.bytes;
  descriptor.flops = kernel.flops;
  descriptor.streams_differ = false;  // so that one run of the reference checks them all
  for (const own_buffer& each : kernel.buffers) {
    const element_type type = each.type.element;
    argument described(each.name, type, each.use, each.shape.bytes() / size_of(type));
    described.guard_bytes = guard_bytes;
    described.contents = [each](std::uint32_t seed) { return contents_of(each, seed); };
    descriptor.arguments.push_back(described);
  }
  return descriptor;
}

}  // namespace sdk
}  // namespace gpusweep
