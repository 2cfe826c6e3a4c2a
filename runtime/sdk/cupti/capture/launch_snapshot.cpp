#include "sdk/cupti/capture/launch_snapshot.hpp"

#ifdef GPUSWEEP_HAS_CAPTURE
#include <algorithm>
#include <cstring>

#include "sdk/cupti/capture/cubin_file.hpp"
#include "support/failure.hpp"
#include "support/mangled_names.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using protocol::captured_address;
using protocol::region_kind;

// Asking the driver about every word of the data would take minutes. A process's allocations lie
// within a few terabytes, and hardly any number does.
const unsigned neighbourhood_bits = 42;

// Before the allocations that arrays share are cut down.
const std::uint64_t most_reached_bytes = 4 * protocol::most_captured_bytes;

std::uint64_t architecture_of_device() {
  CUdevice device = 0;
  int major = 0;
  int minor = 0;
  GPUSWEEP_DRIVER(cuCtxGetDevice)(&device);
  GPUSWEEP_DRIVER(cuDeviceGetAttribute)(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                                        device);
  GPUSWEEP_DRIVER(cuDeviceGetAttribute)(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                                        device);
  return 10 * static_cast<std::uint64_t>(major) + static_cast<std::uint64_t>(minor);
}

// A handle is a small number, so a number of another type mustn't be taken for one.
bool may_be_image(const function_name& name, std::size_t position) {
  if (position >= name.parameter_types.size()) return true;
  const std::string& type = name.parameter_types[position];
  return type != "unsignedlong" && type != "long" && type != "longlong" && type != "double" &&
         type.back() != '*';
}

}  // namespace

launch_snapshot::launch_snapshot(seen_launch launch, image_handles images, std::string folder)
    : launch_(std::move(launch)), images_(std::move(images)), folder_(std::move(folder)) {
  const function_name name(launch_.entry);
  // The stack lies among the mappings.
  neighbourhoods_.insert(reinterpret_cast<std::uintptr_t>(&name) >> neighbourhood_bits);
  std::vector<protocol::captured_argument>& arguments = launch_.described.arguments;
  for (std::size_t i = 0; i < arguments.size(); ++i)
    find_addresses(arguments[i].bytes, concat("argument_", i + 1), may_be_image(name, i),
                   arguments[i].addresses);
  add_variables();
  // The list grows meanwhile.
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    const protocol::captured_region region = regions_[i].described;
    if (region.kind >= region_kind::texture) continue;
    std::string bytes = std::move(contents_[i]);
    std::vector<captured_address> addresses;
    find_addresses(bytes, region.name, region.kind == region_kind::variable, addresses);
    regions_[i].described.addresses = std::move(addresses);
    contents_[i] = std::move(bytes);
  }
}

// One that still has its first value gets that from the source, which may be edited.
void launch_snapshot::add_variables() {
  CUmodule module = nullptr;
  require_done(GPUSWEEP_DRIVER(cuFuncGetModule)(&module, launch_.function),
               "name the kernel's module");
  for (const cubin_variable& each : variables_in_cubin(*launch_.cubin)) {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (starts_with(each.name, "$") ||
        GPUSWEEP_DRIVER(cuModuleGetGlobal)(&address, &bytes, module, each.name.c_str()) !=
            CUDA_SUCCESS)
      continue;
    live_region region = device_.memory(address, bytes);
    region.described.kind = region_kind::variable;
    const std::size_t position = add_region(std::move(region), each.name);
    if (contents_[position] == each.first_value) regions_[position].described.before.clear();
  }
}

std::size_t launch_snapshot::add_region(live_region region, const std::string& name) {
  bytes_ += region.described.bytes;
  if (bytes_ > most_reached_bytes)
    throw std::runtime_error(concat("it can reach over ", most_reached_bytes >> 30U, " GiB"));
  region.described.name = name;
  region.described.before = concat(regions_.size(), ".before");
  contents_.push_back(region.read());
  regions_.push_back(std::move(region));
  return regions_.size() - 1;
}

bool launch_snapshot::find_allocation(std::uint64_t address, const std::string& name,
                                      captured_address& into) {
  const auto after = by_start_.upper_bound(address);
  if (after != by_start_.begin()) {
    into.region = std::prev(after)->second;
    into.within = address - std::prev(after)->first;
    const protocol::captured_region& known = regions_[std::prev(after)->second].described;
    if (known.kind == region_kind::buffer && into.within < known.bytes) return true;
  }
  static const auto range_of = GPUSWEEP_DRIVER(cuMemGetAddressRange);
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
  // An address may be that of an array's end.
  if (range_of(&start, &bytes, address) != CUDA_SUCCESS &&
      range_of(&start, &bytes, address - 1) != CUDA_SUCCESS)
    return false;
  if (by_start_.count(start) == 0)
    by_start_[start] = add_region(device_.memory(start, bytes), name);
  neighbourhoods_.insert(start >> neighbourhood_bits);
  into.region = by_start_[start];
  into.within = address - start;
  return true;
}

bool launch_snapshot::find_image(std::uint64_t handle, const std::string& name,
                                 captured_address& into) {
  const bool is_texture = images_.textures.count(handle) != 0;
  if (!is_texture && images_.surfaces.count(handle) == 0) return false;
  if (by_start_.count(handle) == 0)
    by_start_[handle] =
        add_region(is_texture ? device_.texture(handle) : device_.surface(handle), name);
  into.region = by_start_[handle];
  into.within = 0;
  return true;
}

void launch_snapshot::find_addresses(const std::string& bytes, const std::string& name,
                                     bool may_hold_images, std::vector<captured_address>& into) {
  const std::size_t most_asked_blindly = 4096;
  const std::uint64_t lowest_address = std::uint64_t(1) << 32U;
  const std::uint64_t highest_address = std::uint64_t(1) << 52U;
  for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size();
       at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof(word));
    const bool may_be_address = lowest_address <= word && word < highest_address &&
                                (may_hold_images || bytes.size() <= most_asked_blindly ||
                                 neighbourhoods_.count(word >> neighbourhood_bits) != 0);
    if (!may_be_address && !may_hold_images) continue;
    const std::string place = bytes.size() == sizeof(word) ? name : concat(name, "_at_", at);
    captured_address found = {at, 0, 0};
    if (may_be_address ? find_allocation(word, place, found) : find_image(word, place, found))
      into.push_back(found);
  }
}

bool launch_snapshot::reaches_mapped_memory() const {
  return std::any_of(regions_.begin(), regions_.end(),
                     [](const live_region& each) { return each.is_mapped; });
}

void launch_snapshot::finish() {
  protocol::capture made;
  made.entry = launch_.entry;
  made.architecture = architecture_of_device();
  made.launches = {launch_.described};
  protocol::captured_launch& launch = made.launches[0];
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    protocol::captured_region region = regions_[i].described;
    const std::string now = regions_[i].read();
    if (now != contents_[i]) {
      region.before = concat(i, ".before");
      region.after = concat(i, ".after");
      write_file(concat(folder_, '/', region.after), now);
    }
    if (!region.before.empty()) write_file(concat(folder_, '/', region.before), contents_[i]);
    contents_[i] = std::string();
    launch.regions.push_back(std::move(region));
  }
  launch.code = "code";
  write_file(folder_ + '/' + launch.code, *launch_.cubin);
  write_file(folder_ + '/' + protocol::capture_attachment, protocol::text_of(made));
}

}  // namespace sdk
}  // namespace gpusweep
#endif
