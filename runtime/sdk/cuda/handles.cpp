#include "sdk/cuda/handles.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "sdk/cuda/compat.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {

owned_stream make_stream(const stream_spec& spec) {
  const auto borrowed = [](cudaStream_t /*not ours*/) {};
  if (spec.kind == stream_kind::legacy) return {nullptr, borrowed};
  if (spec.kind == stream_kind::per_thread) return {per_thread_stream(), borrowed};
  cudaStream_t made = nullptr;
  const unsigned flags =
      spec.kind == stream_kind::blocking ? cudaStreamDefault : cudaStreamNonBlocking;
  GPUSWEEP_CUDA(cudaStreamCreateWithPriority(&made, flags, spec.priority));
  return {made, cudaStreamDestroy};
}

owned_stream lasting_stream() {
  static cudaStream_t stream = make_stream({stream_kind::non_blocking, 0}).release();
  return {stream, [](cudaStream_t /*kept*/) {}};
}

event make_event(unsigned flags) {
  cudaEvent_t made = nullptr;
  GPUSWEEP_CUDA(cudaEventCreateWithFlags(&made, flags));
  return {made, cudaEventDestroy};
}

double elapsed_us(const event& from, const event& to) {
  float milliseconds = 0;
  GPUSWEEP_CUDA(cudaEventElapsedTime(&milliseconds, from.get(), to.get()));
  return milliseconds * 1e3;
}

allocation allocate_device(std::size_t bytes) {
  void* data = nullptr;
  GPUSWEEP_CUDA(cudaMalloc(&data, bytes));
  return {data, cudaFree};
}

allocation allocate_pooled(std::size_t bytes, cudaStream_t in_order_of) {
  return {pool_allocate(bytes, in_order_of),
          [in_order_of](void* data) { pool_free(data, in_order_of); }};
}

allocation allocate_pageable(std::size_t bytes) {
  // Fresh pages. Whether malloc gives those depends on what earlier cells have freed.
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) throw unsupported(concat("the host can't allocate ", bytes, " bytes"));
  return {data, [bytes](void* pages) { munmap(pages, bytes); }};
}

allocation allocate_registered(std::size_t bytes) {
  // Whole pages, so that no two registrations share one.
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t padded = (bytes + page - 1) / page * page;
  allocation pages = allocate_pageable(padded);
  GPUSWEEP_CUDA(cudaHostRegister(pages.get(), padded, cudaHostRegisterDefault));
  const allocation::deleter_type free_pages = pages.get_deleter();
  return {pages.release(), [free_pages](void* data) {
            cudaHostUnregister(data);
            free_pages(data);
          }};
}

allocation allocate_pinned(std::size_t bytes, unsigned flags) {
  void* data = nullptr;
  GPUSWEEP_CUDA(cudaHostAlloc(&data, bytes, flags));
  return {data, cudaFreeHost};
}

allocation allocate_managed(std::size_t bytes, unsigned flags) {
  void* data = nullptr;
  GPUSWEEP_CUDA(cudaMallocManaged(&data, bytes, flags));
  return {data, cudaFree};
}

void* device_view(const allocation& mapped) {
  void* data = nullptr;
  GPUSWEEP_CUDA(cudaHostGetDevicePointer(&data, mapped.get(), 0));
  return data;
}

}  // namespace sdk
}  // namespace gpusweep
