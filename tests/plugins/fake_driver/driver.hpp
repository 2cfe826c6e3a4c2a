// The part of CUDA's driver that the stand-in has.
#pragma once

#include <cstddef>
#include <cstdint>

// Every kernel takes (int* data, long count, long microseconds), and adds 1 to each number.
struct fake_function {
  const char* name;
};
struct fake_stream;

struct fake_plane_end {
  std::size_t x, y;
  int type;
  void* host;
  void* device;
  void* array;
  std::size_t pitch;
};
struct fake_plane_copy {
  fake_plane_end from, to;
  std::size_t width, rows;
};

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int cuInit(unsigned flags);
int cuGetProcAddress_v2(const char* name, void** given, int version, std::uint64_t flags,
                        int* status);
int cuStreamCreate(fake_stream** made, unsigned flags);
int cuMemAlloc_v2(void** made, std::size_t bytes);
int cuMemAllocManaged(void** made, std::size_t bytes, unsigned flags);
int cuMemHostAlloc(void** made, std::size_t bytes, unsigned flags);
int cuMemFree_v2(void* freed);
int cuMemcpyHtoDAsync_v2(void* to, const void* from, std::size_t bytes, fake_stream* stream);
int cuMemcpyDtoHAsync_v2(void* to, const void* from, std::size_t bytes, fake_stream* stream);
int cuMemcpyDtoH_v2(void* to, const void* from, std::size_t bytes);
int cuMemcpy2DUnaligned_v2(const fake_plane_copy* plane);
int cuMemPrefetchAsync(void* start, std::size_t bytes, int device, fake_stream* stream);
int cuLaunchKernel(const fake_function* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                   fake_stream* stream, void** arguments, void** extra);
int cuEventRecord(void* event, fake_stream* stream);
int cuStreamSynchronize(fake_stream* stream);
int cuCtxSynchronize();
int cuDevicePrimaryCtxRelease(int device);

// How many ranges of the host's memory are registered.
int fake_registered_ranges();
}
// NOLINTEND(readability-identifier-naming)
