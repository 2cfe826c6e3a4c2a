#pragma once

// Move-only owners of CUDA's handles and allocations.

#include <functional>
#include <memory>

#include "sdk/cuda/check.hpp"
#include "sdk/workload/stream_layout.hpp"

namespace gpusweep {
namespace sdk {

template <class Pointee>
using owner = std::unique_ptr<Pointee, std::function<void(Pointee*)>>;

using owned_stream = owner<CUstream_st>;  // null for the legacy stream
using event = owner<CUevent_st>;
using allocation = owner<void>;

owned_stream make_stream(const stream_spec& spec);

// Borrows the process's one lasting stream, which is non-blocking and of the default priority.
owned_stream lasting_stream();

event make_event(unsigned flags = cudaEventDefault);

double elapsed_us(const event& from, const event& to);

allocation allocate_device(std::size_t bytes);
allocation allocate_pooled(std::size_t bytes, cudaStream_t in_order_of);
allocation allocate_pageable(std::size_t bytes);
allocation allocate_registered(std::size_t bytes);
allocation allocate_pinned(std::size_t bytes, unsigned flags = cudaHostAllocDefault);
allocation allocate_managed(std::size_t bytes, unsigned flags);

// The device's address of memory pinned with cudaHostAllocMapped.
void* device_view(const allocation& mapped);

}  // namespace sdk
}  // namespace gpusweep
