#pragma once

#include <cstddef>
#include <string>

#include "sdk/cuda/check.hpp"
#include "sdk/workload/grid.hpp"

namespace gpusweep {
namespace sdk {

// A user's function, compiled and loaded: a kernel, or a host function that launches some.
class stage_function {
 public:
  stage_function() = default;
  stage_function(const stage_function&) = delete;
  stage_function& operator=(const stage_function&) = delete;
  virtual ~stage_function() = default;

  // Call before launching on a grid. Throws `unsupported` if the device can't.
  virtual void prepare(const grid& /*shape*/) const {}

  // `arguments` point to the values.
  virtual void launch(const grid& shape, cudaStream_t stream, void** arguments) const = 0;

  // The device's address of that one of the program's `symbols`.
  virtual void* symbol(std::size_t number) const = 0;

  // That of a captured variable. Null if the code no longer has it. Throws if it has another size.
  virtual void* variable(const std::string& /*name*/, std::size_t /*bytes*/) const {
    return nullptr;
  }

  // Gives the __device__ variables that it knows of their first values, apart from that many
  // `symbols`, and waits.
  virtual void restore_variables(std::size_t /*symbols*/, cudaStream_t /*stream*/) const {}
};

}  // namespace sdk
}  // namespace gpusweep
