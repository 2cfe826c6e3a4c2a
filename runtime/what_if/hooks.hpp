// What becomes of each of the program's calls. entry.cpp exports them under the driver's names.
#pragma once

#include "what_if/pool.hpp"
#include "what_if/results.hpp"

namespace gpusweep {
namespace what_if {

// The driver's structs, as cuda.h lays them out.
struct plane_end {
  std::size_t x;
  std::size_t y;
  memory_type type;
  address host;
  address device;
  handle array;
  std::size_t pitch;
};

struct plane_copy {  // CUDA_MEMCPY2D
  plane_end from;
  plane_end to;
  std::size_t width;
  std::size_t rows;
};

struct volume_end {
  std::size_t x;
  std::size_t y;
  std::size_t z;
  std::size_t level;
  memory_type type;
  address host;
  address device;
  handle array;
  void* reserved;
  std::size_t pitch;
  std::size_t rows;
};

struct volume_copy {  // CUDA_MEMCPY3D
  volume_end from;
  volume_end to;
  std::size_t width;
  std::size_t rows;
  std::size_t slices;
};

struct launch_config {  // the start of CUlaunchConfig
  unsigned sizes[7];
  handle stream;
};

struct memory_location {  // CUmemLocation
  int type;
  int id;
};

struct transfer {
  piece from;
  piece to;
};

transfer transfer_of(address to, address from, std::size_t bytes);
transfer transfer_of(const plane_copy* given);
transfer transfer_of(const volume_copy* given);

// `flags` is what the call passes on.
result on_new_stream(unsigned& flags, asked_call call);

result on_copy(const transfer& asked, asked_call call);
result on_copy_in(handle stream, const transfer& asked, asked_call call);
result on_launch(handle function, void** arguments, handle stream, asked_call call);
result on_wait(asked_call call);

result on_allocation(const allocation& wanted, address* made, std::size_t* pitch, asked_call call);
result on_free(address freed, asked_call call);
result on_host_registration(address start, std::size_t bytes, asked_call call);

// A prefetch, an advice or an attachment, which only managed memory takes.
result on_managed_hint(address within, asked_call call);

// A call that may destroy a context, and with it all its memory.
result on_context_end(asked_call call);

}  // namespace what_if
}  // namespace gpusweep
