#include "kernel_spec/contents.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>
#include <random>

#include "support/failure.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using byte_list = std::vector<unsigned char>;

// Prime, so an index that is off by a block, a row or a vector still shows.
const std::size_t period = 16381;

// Room for a whole warp to overrun by one item each.
const std::size_t guard_bytes = 512;

byte_list file_values_of(const own_buffer& buffer) {
  const file_values& file = buffer.fill.file;
  const char* first = file.bytes->data() + file.offset;
  const auto* const data = reinterpret_cast<const unsigned char*>(file.bytes->data());
  byte_list bytes;
  bytes.reserve(file.bytes->size());
  prefer_huge_pages(bytes.data(), bytes.capacity());
  bytes.assign(data + file.offset, data + file.bytes->size());
  if (buffer.fill.file_type == buffer.type.element) return bytes;
  for (std::size_t i = 0; i < buffer.element_count(); ++i)
    store_element(buffer.type.element, bytes.data(), i,
                  load_element(buffer.fill.file_type, first, i));
  return bytes;
}

byte_list formula_values_of(const own_buffer& buffer) {
  const element_type type = buffer.type.element;
  const auto count = static_cast<std::size_t>(buffer.element_count());
  byte_list bytes(count * size_of(type));
  for (std::size_t i = 0; i < count; ++i) {
    const double value = buffer.fill.of_index(i);
    if (!holds(type, value)) {
      throw std::invalid_argument(concat("the `fill` of ", buffer.name, " gives ", value,
                                         " at index ", i, ", which doesn't fit its type"));
    }
    store_element(type, bytes.data(), i, value);
  }
  return bytes;
}

byte_list random_values_of(const own_buffer& buffer, std::uint32_t seed) {
  const fill_rule& rule = buffer.fill;
  const element_type type = buffer.type.element;
  auto count = static_cast<std::size_t>(buffer.element_count());
  if (rule.repeats) count = std::min(count, period);

  std::vector<std::uint32_t> seeds(buffer.name.begin(), buffer.name.end());
  seeds.push_back(rule.ignores_seed ? 0 : seed);
  std::seed_seq sequence(seeds.begin(), seeds.end());
  std::mt19937_64 random(sequence);
  const double span = rule.most - rule.least;
  byte_list bytes(count * size_of(type));
  for (std::size_t i = 0; i < count; ++i) {
    const double share = static_cast<double>(random() >> 11U) / 9007199254740992.0;
    const double offset =
        is_real(type) ? share * span : std::min(span, std::floor(share * (span + 1)));
    store_element(type, bytes.data(), i, rule.least + offset);
  }
  return bytes;
}

void spread_rows(const pattern_tile& dense, const own_buffer& buffer, byte_list& to) {
  const auto row_bytes = static_cast<std::size_t>(buffer.shape.width * buffer.type.bytes());
  const auto pitch = static_cast<std::size_t>(buffer.shape.pitch);
  const auto rows = static_cast<std::size_t>(buffer.shape.rows);
  byte_list packed(rows * row_bytes);
  dense.write(packed.data(), packed.size());
  for (std::size_t row = 0; row < rows; ++row)
    std::memcpy(&to[row * pitch + buffer.offset], &packed[row * row_bytes], row_bytes);
}

pattern_tile changed(byte_list bytes, const own_buffer& buffer) {
  const element_type type = buffer.type.element;
  for (std::size_t i = 0; buffer.fill.change && i < bytes.size() / size_of(type); ++i)
    store_element(type, bytes.data(), i,
                  buffer.fill.change(load_element(type, bytes.data(), i), i));
  return pattern_tile(std::move(bytes));
}

// A file may have a gigabyte, and each pass asks for it again.
pattern_tile tile_of_file(const own_buffer& buffer) {
  static std::mutex lock;
  static std::map<std::shared_ptr<const std::string>, pattern_tile> known;
  const std::lock_guard<std::mutex> turn(lock);
  const auto found = known.find(buffer.fill.file.bytes);
  if (found != known.end()) return found->second;
  return known[buffer.fill.file.bytes] = pattern_tile(file_values_of(buffer));
}

// Without padding, unless its file has that.
pattern_tile values_of(const own_buffer& buffer, std::uint32_t seed) {
  const fill_rule& fill = buffer.fill;
  if (fill.file.bytes && !fill.change && fill.file_type == buffer.type.element)
    return tile_of_file(buffer);
  if (buffer.fill.file.bytes) return changed(file_values_of(buffer), buffer);
  if (buffer.fill.of_index) return changed(formula_values_of(buffer), buffer);
  if (buffer.members.empty()) return changed(random_values_of(buffer, seed), buffer);
  byte_list structs(static_cast<std::size_t>(buffer.element_count()));
  for (const own_buffer& each : buffer.members)
    spread_rows(values_of(each, buffer.fill.ignores_seed ? 0 : seed), each, structs);
  return pattern_tile(std::move(structs));
}

// Whole numbers stay, since they may stand for indices or flags.
pattern_tile with_other_last_digits(const pattern_tile& usual, element_type type,
                                    std::uint32_t seed) {
  const unsigned last_bits = size_of(type) > 2 ? 0xFFU : 0x3U;
  byte_list bytes = usual.bytes();
  std::minstd_rand random(seed);
  for (std::size_t i = 0; i < bytes.size() / size_of(type); ++i) {
    const double value = load_element(type, bytes.data(), i);
    // The first byte is the least significant.
    if (value != std::floor(value) && !std::isnan(value))
      bytes[i * size_of(type)] ^= static_cast<unsigned char>((random() >> 8U) & last_bits);
  }
  return pattern_tile(std::move(bytes));
}

// A few neighbours change places, which keeps sums, counts and permutations. A sorted input stays
// sorted: there, the one takes the other's value.
pattern_tile with_other_order(const pattern_tile& usual, element_type type, std::uint32_t seed) {
  byte_list bytes = usual.bytes();
  const std::size_t size = size_of(type);
  const std::size_t count = bytes.size() / size;
  bool is_sorted = true;
  for (std::size_t i = 1; i < count && is_sorted; ++i)
    is_sorted = load_element(type, bytes.data(), i - 1) <= load_element(type, bytes.data(), i);
  std::minstd_rand random(seed);
  for (std::size_t i = 1 + random() % 64; i + 1 < count; i += 2 + random() % 128) {
    unsigned char* const own = &bytes[i * size];
    if (is_sorted) std::copy(own + size, own + 2 * size, own);
    if (!is_sorted) std::swap_ranges(own, own + size, own + size);
  }
  return pattern_tile(std::move(bytes));
}

bool has_last_digits(const own_buffer& buffer) {
  return is_real(buffer.type.element) && size_of(buffer.type.element) > 1;
}

bool differs_between_seeds(const own_buffer& buffer) {
  return is_input(buffer.use) && (buffer.fill.is_random() || has_last_digits(buffer) ||
                                  (!buffer.members.empty() && !buffer.fill.file.bytes));
}

// A formula is worked out once.
std::function<pattern_tile(std::uint32_t)> maker_of_contents(const own_buffer& buffer,
                                                             bool may_reorder) {
  const auto kept = std::make_shared<std::vector<pattern_tile>>();
  const bool reorders = may_reorder && buffer.type.lanes == 1 &&
                        buffer.shape.pitch == buffer.shape.width * buffer.type.bytes();
  return [buffer, kept, reorders](std::uint32_t seed) -> pattern_tile {
    if (buffer.fill.of_index && kept->empty()) kept->push_back(contents_of(buffer, seed));
    pattern_tile usual = kept->empty() ? contents_of(buffer, seed) : kept->front();
    if (seed < first_unseen_seed || buffer.fill.is_random()) return usual;
    if (has_last_digits(buffer)) return with_other_last_digits(usual, buffer.type.element, seed);
    return reorders ? with_other_order(usual, buffer.type.element, seed) : usual;
  };
}

// Each half has one value of each pair of neighbours. With few values, the two would differ in
// character, as a mask of zeros does from one of ones.
bool keep_to_half(own_buffer& buffer, bool first_half) {
  bool has_changed = false;
  for (own_buffer& each : buffer.members) has_changed |= keep_to_half(each, first_half);
  const double least = buffer.fill.least;
  const double most = buffer.fill.most;
  if (!buffer.members.empty() || !buffer.fill.is_random() || is_real(buffer.type.element) ||
      most - least < 15)
    return has_changed;
  buffer.fill.change = [least, most, first_half](double value, std::uint64_t /*index*/) -> double {
    const double pair = std::floor((value - least) / 2);
    const bool is_swapped = (static_cast<std::uint64_t>(pair) * 0x9E3779B97F4A7C15U) >> 63U != 0;
    return std::min(most, least + 2 * pair + (is_swapped == first_half ? 1 : 0));
  };
  return true;
}

}  // namespace

std::vector<pattern_tile> contents_from_half(const pipeline& kernel, bool first_half,
                                             std::uint32_t seed) {
  std::vector<own_buffer> buffers = kernel.buffers;
  bool has_changed = false;
  for (own_buffer& each : buffers) {
    if (is_input(each.use) && each.reset != reset_rule::never)
      has_changed |= keep_to_half(each, first_half);
  }
  std::vector<pattern_tile> all;
  for (std::size_t i = 0; has_changed && i < buffers.size(); ++i)
    all.push_back(is_input(buffers[i].use) ? contents_of(buffers[i], seed) : pattern_tile());
  return all;
}

pattern_tile contents_of(const own_buffer& buffer, std::uint32_t seed) {
  pattern_tile dense = values_of(buffer, seed);
  if (buffer.fill.has_padding || buffer.shape.pitch == buffer.shape.width * buffer.type.bytes())
    return dense;
  byte_list padded(static_cast<std::size_t>(buffer.shape.bytes()), poison_byte);
  spread_rows(dense, buffer, padded);
  return pattern_tile(std::move(padded));
}

kernel_descriptor descriptor_of(const pipeline& kernel) {
  kernel_descriptor descriptor;
  descriptor.bytes = kernel.bytes;
  descriptor.own_state = kernel.symbol_reset;
  descriptor.flops = kernel.flops;
  descriptor.streams_differ = false;  // so that one run of the reference checks them all
  // Whole numbers may describe a structure, for which a function may keep a plan. So they are left
  // alone if anything else can make an input new, and for a kernel, whose state can be reset.
  const bool may_reorder =
      kernel.has_call &&
      std::none_of(kernel.buffers.begin(), kernel.buffers.end(), differs_between_seeds);
  for (const own_buffer& each : kernel.buffers) {
    const element_type type = each.type.element;
    argument described(each.name, type, each.use, each.shape.bytes() / size_of(type));
    described.guard_bytes = guard_bytes;
    described.reset = each.reset;
    described.needs_zeros = each.needs_zeros;
    described.array = each.array;
    described.contents = maker_of_contents(each, may_reorder);
    described.kind_of_contents = concat(each.fill.least, ' ', each.fill.most, ' ',
                                        each.fill.of_index ? each.fill.of_index(0) : 0);
    descriptor.arguments.push_back(described);
  }
  return descriptor;
}

}  // namespace sdk
}  // namespace gpusweep
