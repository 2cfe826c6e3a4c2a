#include "engine/capture/taken_launch.hpp"

#include <cstring>

#include "experiment/subjects/kernel/captured_kernel.hpp"
#include "kernel_spec/value_type.hpp"
#include "support/mangled_names.hpp"

namespace gpusweep {
namespace {

using protocol::captured_region;
using sdk::element_type;

// A smaller array of numbers may be a block of parameters that is only declared as one.
constexpr std::uint64_t most_bytes_of_mixed_data = 4096;

// Nothing for a pointer to a struct or to void.
std::optional<element_type> element_of(std::string pointer) {
  static const std::map<std::string, std::string> spellings{
      {"unsignedchar*", "uchar*"}, {"signedchar*", "char*"},    {"unsignedshort*", "ushort*"},
      {"unsignedint*", "uint*"},   {"unsignedlong*", "ulong*"}, {"unsignedlonglong*", "ulonglong*"},
      {"c10::Half*", "half*"},     {"c10::BFloat16*", "bf16*"}};
  if (spellings.contains(pointer)) pointer = spellings.at(pointer);
  try {
    const sdk::value_type type = sdk::parse_value_type(pointer);
    return type.is_pointer && !pointer.ends_with("**") ? std::optional(type.element) : std::nullopt;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

// Of the values that aren't zero, nearly all are of a usual size. Other data, read as that type,
// has exponents all over the range.
bool looks_like(element_type type, const std::string& bytes, double widest) {
  const std::size_t count = bytes.size() / sdk::size_of(type);
  std::size_t usual = 0;
  std::size_t odd = 0;
  for (std::size_t i = 0; i < count; i += (2 * (count / 8192)) + 1) {
    const double size = std::abs(sdk::load_element(type, bytes.data(), i));
    if (size != 0) ++(size > 1 / widest && size < widest ? usual : odd);
  }
  return bytes.size() % sdk::size_of(type) == 0 && usual > 20 * odd;
}

// Two narrow reals look like a float too, and two floats like a double, so the narrower comes
// first.
element_type guessed_element(const std::string& bytes) {
  if (looks_like(element_type::bfloat16, bytes, 1e5)) return element_type::bfloat16;
  if (looks_like(element_type::float16, bytes, 300)) return element_type::float16;
  if (looks_like(element_type::float32, bytes, 1e15)) return element_type::float32;
  if (looks_like(element_type::float64, bytes, 1e30)) return element_type::float64;
  return bytes.size() % 4 == 0 ? element_type::uint32 : element_type::uint8;
}

// A float of few digits, such as 2, is a zero and a bfloat16.
bool has_only_upper_halves(const std::string& bytes) {
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 4) {
    if (bytes[at] != 0 || bytes[at + 1] != 0) return false;
  }
  return bytes.size() % 4 == 0;
}

void give_type(captured_region& each, std::optional<element_type> type, const std::string& bytes) {
  // Two indices side by side may look like an address.
  if (type && (sdk::is_real(*type) || sdk::size_of(*type) == 2 || sdk::size_of(*type) == 4) &&
      each.bytes > most_bytes_of_mixed_data)
    each.addresses.clear();
  if (!type || bytes.size() % sdk::size_of(*type) != 0) {
    type = guessed_element(bytes);
    if (sdk::is_narrow(*type) && has_only_upper_halves(bytes)) type = element_type::float32;
  }
  each.type = sdk::name_of(*type);
}

void paint(std::string& bytes, std::string_view written, bool where_written) {
  const std::size_t size = bytes.size() / written.size();
  for (std::size_t i = 0; i < written.size(); ++i) {
    if ((written[i] != 0) == where_written) std::memset(&bytes[i * size], sdk::poison_byte, size);
  }
}

}  // namespace

std::uint64_t taken_launches::bytes() const {
  std::uint64_t total = 0;
  for (const protocol::captured_launch& launch : kernel.launches) {
    for (const captured_region& each : launch.regions) total += each.bytes;
  }
  return total;
}

taken_launches launch_in(std::map<std::string, std::string> attachments) {
  taken_launches made{protocol::capture_in(attachments[protocol::capture_attachment]), {}};
  made.data = std::move(attachments);
  protocol::captured_launch& launch = made.kernel.launches.at(0);
  const std::vector<std::string> types = sdk::function_name(made.kernel.entry).parameter_types;
  std::map<std::uint64_t, std::set<std::optional<element_type>>> stated;
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    for (const protocol::captured_address& each : launch.arguments[i].addresses) {
      const bool is_first = stated[each.region].empty();
      stated[each.region].insert(i < types.size() ? element_of(types[i]) : std::nullopt);
      if (!is_first) continue;
      launch.regions[each.region].name =
          "argument_" + std::to_string(i + 1) +
          (launch.arguments[i].bytes.size() > 8 ? "_at_" + std::to_string(each.offset) : "");
    }
  }
  std::set<std::string> names;
  for (std::size_t i = 0; i < launch.regions.size(); ++i) {
    captured_region& each = launch.regions[i];
    if (each.kind == protocol::region_kind::variable) continue;
    if (!names.insert(each.name).second) each.name += '_' + std::to_string(i);
    if (each.kind != protocol::region_kind::buffer) continue;
    give_type(each, stated[i].size() == 1 ? *stated[i].begin() : std::nullopt,
              made.data.at(each.after.empty() ? each.before : each.after));
  }
  return made;
}

void give_roles(taken_launches& one, const std::map<std::string, std::string>& attachments) {
  for (captured_region& each : one.kernel.launches.at(0).regions) {
    const auto found = attachments.find(each.name);
    if (found == attachments.end() || found->second.size() < 2) continue;
    const std::string_view written = std::string_view(found->second).substr(1);
    if (each.after.empty()) {
      each.after = each.before + " again";
      one.data[each.after] = one.data.at(each.before);
    }
    if (static_cast<sdk::role>(found->second[0]) == sdk::role::out) {
      paint(one.data.at(each.after), written, false);
      each.before.clear();
    } else {
      paint(one.data.at(each.before), written, true);
    }
  }
}

void add_launch(taken_launches one, taken_launches& to) {
  const auto move_data = [&](std::string& name) {
    if (name.empty()) return;
    std::string& bytes = one.data.at(name);
    name = name_of_captured(bytes);
    to.data[name] = std::move(bytes);
  };
  protocol::captured_launch& launch = one.kernel.launches.at(0);
  move_data(launch.code);
  for (captured_region& each : launch.regions) {
    move_data(each.before);
    move_data(each.after);
  }
  to.kernel.entry = one.kernel.entry;
  to.kernel.architecture = one.kernel.architecture;
  to.kernel.launches.push_back(std::move(launch));
}

}  // namespace gpusweep
