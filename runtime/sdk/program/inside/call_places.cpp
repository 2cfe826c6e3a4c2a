#include "sdk/program/inside/call_places.hpp"

#include <algorithm>
#include <cstdlib>
#include <initializer_list>

#include "protocol/records.hpp"
#include "protocol/worker.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

bool starts_with_any(const std::string& text, std::initializer_list<const char*> starts) {
  return std::any_of(starts.begin(), starts.end(),
                     [&](const char* each) { return starts_with(text, each); });
}

std::string last_part_of(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

// Below these, a call has reached the driver.
bool is_driver_or_tracer(const std::string& code_file) {
  const std::string name = last_part_of(code_file);
  return starts_with_any(name, {"gpusweep-", "libcuda.so"}) || contains(name, "cupti");
}

bool is_nvidias(const std::string& code_file) {
  return starts_with_any(
      last_part_of(code_file),
      {"libcudart", "libcublas", "libcudnn", "libcufft", "libcurand", "libcusolver", "libcusparse",
       "libcutensor", "libnccl", "libnpp", "libnvinfer", "libnvjpeg"});
}

// Their lines, if they have any, say nothing of the program.
bool is_systems(const std::string& code_file) {
  return starts_with_any(last_part_of(code_file),
                         {"libc.so", "libc-", "libpthread", "libstdc++", "libgomp", "ld-", "python",
                          "libpython", "_ctypes.", "libffi"});
}

// "fx::blur<float>" is "blur", which is all that debug information may call it.
std::string bare_function(const std::string& function) {
  const std::string plain = function.substr(0, function.find('<'));
  return plain.substr(plain.rfind(':') + 1);
}

bool is_cudas_own(const code_frame& frame) {
  const std::string source = last_part_of(frame.source);
  return is_nvidias(frame.code_file) || contains(frame.function, "__device_stub") ||
         starts_with_any(frame.function,
                         {"libcudart_static_", "__cuda", "cudart::", "cudaLaunch", "cudaMalloc",
                          "cudaMemcpy", "cudaHostAlloc", "thrust::", "cub::", "std::"}) ||
         starts_with_any(source, {"cuda_runtime.h:", "device_functions.h:", "tmpxft_"}) ||
         contains(frame.source, "/include/c++/") || contains(frame.source, "/include/cccl/") ||
         contains(frame.source, "/include/thrust/") || contains(frame.source, "/include/cub/");
}

// A kernel's first launch also loads its code, in a call that doesn't name it.
std::string kernel_of_stub_in(const std::vector<code_frame>& frames) {
  const std::string stub = "__device_stub_";
  for (const code_frame& each : frames) {
    if (starts_with(each.function, stub)) return function_named(each.function.substr(stub.size()));
  }
  return "";
}

struct call_site {
  std::int64_t number;
  std::string function;
  std::string kernel;
  std::vector<std::pair<std::string, code_address>> frames;
};

std::vector<call_site> sites_in(const std::string& records) {
  std::vector<call_site> sites;
  std::vector<std::string> names = {""};
  protocol::record_reader reader(records);
  for (protocol::record each; reader.next(each);) {
    if (each.kind == protocol::record_kind::text) names.push_back(each.text);
    if (each.kind != protocol::record_kind::site) continue;
    const protocol::message fields = protocol::decode(each.text);
    sites.push_back({each.detail,
                     names.at(static_cast<std::size_t>(each.name)),
                     function_named(fields[0]),
                     {}});
    for (std::size_t i = 1; i + 2 < fields.size(); i += 3) {
      sites.back().frames.emplace_back(
          fields[i], code_address(std::strtoull(fields[i + 1].c_str(), nullptr, 10),
                                  std::strtoull(fields[i + 2].c_str(), nullptr, 10)));
    }
  }
  return sites;
}

}  // namespace

std::string place_among(const std::vector<code_frame>& frames, const std::string& function,
                        const std::string& kernel) {
  auto own = std::find_if(frames.begin(), frames.end(), [](const code_frame& each) {
    return !is_driver_or_tracer(each.code_file);
  });
  // The runtime's function itself, which has no name in a stripped program.
  if (own != frames.end() && contains(function, "cuda")) ++own;
  own = std::find_if_not(own, frames.end(), is_cudas_own);
  // nvcc makes a function of the host for each kernel, and puts it at the kernel's line.
  const std::string launched = kernel.empty() ? kernel_of_stub_in(frames) : kernel;
  if (own != frames.end() && !launched.empty() &&
      bare_function(own->function) == bare_function(launched))
    own = std::find_if_not(own + 1, frames.end(), is_cudas_own);
  if (own == frames.end() || is_systems(own->code_file)) return "";
  if (!own->source.empty()) return own->source;

  const std::string file = last_part_of(own->code_file);
  const auto with_line = std::find_if(own, frames.end(), [](const code_frame& each) {
    return !each.source.empty() && !is_cudas_own(each);
  });
  if (with_line != frames.end())
    return concat(with_line->source, " (in ", own->function.empty() ? file : own->function, ')');
  if (own->function.empty()) return concat(file, "+0x", std::hex, own->offset);
  return concat(own->function, "+0x", std::hex, own->offset, " in ", file);
}

std::map<std::int64_t, std::string> call_places::of_sites_in(const std::string& records) {
  const std::vector<call_site> sites = sites_in(records);
  std::map<std::string, std::set<code_address>> wanted;
  for (const call_site& site : sites) {
    for (const auto& frame : site.frames) {
      const std::string& file = frame.first;
      std::vector<code_frame>& known = known_[file][frame.second];
      if (!known.empty()) continue;
      known.push_back({file, "", frame.second.first, ""});
      if (!is_driver_or_tracer(file) && !is_nvidias(file) && !is_systems(file))
        wanted[file].insert(frame.second);
    }
  }
  for (const auto& file : wanted) {
    for (const auto& each : frames_in(file.first, file.second, log_))
      known_[file.first][each.first] = each.second;
  }

  std::map<std::int64_t, std::string> places;
  for (const call_site& site : sites) {
    std::vector<code_frame> frames;
    for (const auto& frame : site.frames) {
      const std::vector<code_frame>& known = known_[frame.first][frame.second];
      frames.insert(frames.end(), known.begin(), known.end());
    }
    const std::string place = place_among(frames, site.function, site.kernel);
    places[site.number] = starts_with(place, start_) ? place.substr(start_.size()) : place;
  }
  return places;
}

}  // namespace sdk
}  // namespace gpusweep
