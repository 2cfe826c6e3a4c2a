#pragma once

#include <string>

#include "sdk/cuda/subjects/stage_function.hpp"
#include "sdk/jit/compiler.hpp"

namespace gpusweep {
namespace sdk {

// A `call`. Each that is in use has a copy of the library to itself, so that two streams share no
// static handle or workspace. A copy is never unloaded, and serves later cells of the same sizes.
class host_function : public stage_function {
 public:
  // `name` is for messages. `sizes` tells apart the cells that one plan can't serve. Without it,
  // the copy is one that nobody has called, and that nobody will call afterwards.
  host_function(const compiled_program& library, std::string name, std::string sizes);
  ~host_function() override;
  host_function(const host_function&) = delete;
  host_function& operator=(const host_function&) = delete;

  // The function takes its stream among the arguments, and chooses its own grids.
  void launch(const grid& shape, cudaStream_t stream, void** arguments) const override;
  void* symbol(std::size_t number) const override;

 private:
  const compiled_program* library_;
  std::string name_;
  std::string sizes_;
  void* handle_;
  const char* (*entry_)(void**);
};

}  // namespace sdk
}  // namespace gpusweep
