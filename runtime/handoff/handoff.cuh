// handoff.cuh: a resident kernel that does one step each time the host asks, in a few microseconds.
// One header, C++11, with no dependency but the CUDA runtime.
//
//   __global__ void solver(handoff::port port, float* data) {
//     handoff::serve(port, [&] { /* one step, as in an ordinary kernel */ });
//   }
//
//   handoff::channel channel;
//   channel.open();
//   channel.launch(solver, blocks, threads, 0, stream, data);
//   while (...) { channel.step(); /* the host's part */ }
//   channel.stop();
//
// Each call returns a cudaError_t. When step() returns, every block has finished the step and its
// writes are visible to the host; the next step sees all that the host wrote before asking for it.
//
// - The whole grid must fit on the device at once, or launch() refuses it.
// - The kernel ends by itself after `idle_seconds` without a step, so it can't outlive a dead host.
//   Choose more than your longest step plus your longest pause.
// - While it runs, copy on a second, non-blocking stream, and call nothing that waits for the whole
//   device, such as cudaFree or cudaDeviceSynchronize. Loading a kernel lazily waits too.
// - Don't read changing data through `const __restrict__` or __ldg: that cache isn't coherent.
// - CUDA 6.5 has no lambdas in device code, and no launch(). There, give serve() a function object,
//   and launch through start().
// - Every thread of a block must call serve(). Within a step, blocks aren't ordered.
//
// Why it is fast: each warp that polls host memory costs a trip across the bus, and the trips
// queue up. So one thread polls, and relays through device memory. Only that thread and the last
// block to finish touch host memory, with plain loads and stores: no system-wide atomics.
#ifndef GPUSWEEP_HANDOFF_CUH
#define GPUSWEEP_HANDOFF_CUH

#include <cstddef>
#include <cstdint>
#ifndef __CUDACC_RTC__
#include <cuda_runtime.h>
#include <atomic>
#endif

namespace handoff {

// Who reads the host's flag. The other two are there to be compared with `leader`.
enum class poll : std::uint8_t { leader, per_block, every_thread };

struct options {
  double idle_seconds = 5;
  poll polling = poll::leader;
  // Clear it if steps write only device memory. That saves a system-wide fence in every step.
  bool writes_host_memory = true;
};

namespace detail {

const unsigned stop_signal = 0xFFFFFFFFU;

// Two words far enough apart that no cache line or prefetch joins them.
struct flag_pair {
  unsigned request;
  unsigned padding[255];
  unsigned reply;
};

}  // namespace detail

// The kernel's end of a channel. Pass it by value.
struct port {
  detail::flag_pair* host;    // the step asked for, and the step finished
  detail::flag_pair* device;  // the relayed request, and the blocks that have finished
  long long idle_cycles;
  poll polling;
  bool writes_host_memory;
};

#ifdef __CUDACC__
namespace detail {

// An acquiring load also drops the SM's cached lines, without the cost of a full fence.
__device__ inline unsigned load(const unsigned* flag, bool from_host) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  unsigned value = 0;
  if (from_host) {
    asm volatile("ld.acquire.sys.u32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory");
  } else {
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory");
  }
  return value;
#else
  static_cast<void>(from_host);
  return *static_cast<const volatile unsigned*>(flag);
#endif
}

__device__ inline unsigned await_change(const unsigned* flag, bool from_host, unsigned last,
                                        long long idle_cycles) {
  const long long start = clock64();
  unsigned value = load(flag, from_host);
  while (value == last) {
    value = clock64() - start > idle_cycles ? stop_signal : load(flag, from_host);
  }
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 700
  __threadfence();
#endif
  return value;
}

__device__ inline bool is_first_thread() {
  return (threadIdx.x | threadIdx.y | threadIdx.z) == 0;
}

}  // namespace detail

// Reports step `number` as done once every block has called it. serve() does so itself; call it at
// the end of an ordinary kernel, with the number from channel::ring(), to skip a stream
// synchronise.
__device__ inline void finish(const port& link, unsigned number) {
  __syncthreads();
  if (!detail::is_first_thread()) return;
  const unsigned others = gridDim.x * gridDim.y * gridDim.z - 1;
  // The block's writes must be out before it is counted. Fences are cumulative, so the last block's
  // system-wide one covers them all.
  __threadfence();
  if (others > 0 && atomicInc(&link.device->reply, others) != others) return;
  if (link.writes_host_memory) __threadfence_system();
  *static_cast<volatile unsigned*>(&link.host->reply) = number;
}

// Calls `step` each time the host asks, and returns when the host stops or falls silent.
template <class Step>
__device__ void serve(const port& link, Step step) {
  const bool first_block = (blockIdx.x | blockIdx.y | blockIdx.z) == 0;
  const bool polls = link.polling == poll::every_thread || detail::is_first_thread();
  const bool from_host = link.polling != poll::leader || first_block;
  const bool relays =
      link.polling == poll::leader && first_block && gridDim.x * gridDim.y * gridDim.z > 1;
  const unsigned* flag = from_host ? &link.host->request : &link.device->request;

  for (unsigned number = 0;;) {
    if (polls) {
      // Followers wait longer, so that it is the leader who decides when the host has gone.
      number = detail::await_change(flag, from_host, number,
                                    from_host ? link.idle_cycles : 2 * link.idle_cycles);
      if (relays) *static_cast<volatile unsigned*>(&link.device->request) = number;
    }
    if (__syncthreads_or(static_cast<int>(number == detail::stop_signal)) != 0) return;
    step();
    finish(link, number);
  }
}
#endif

#ifndef __CUDACC_RTC__
// The host's end, for one kernel at a time on the current device.
class channel {
 public:
  channel() = default;
  channel(const channel&) = delete;
  channel& operator=(const channel&) = delete;
  ~channel() {
    stop();
    if (flags_ != nullptr) cudaFreeHost(flags_);
    if (port_.device != nullptr) cudaFree(port_.device);
  }

  // Call it once, before any kernel is resident.
  cudaError_t open(const options& chosen = options()) {
    int kilohertz = 0;
    cudaError_t error = query(cudaDevAttrClockRate, kilohertz);
    port_.idle_cycles = static_cast<long long>(chosen.idle_seconds * 1e3 * kilohertz);
    port_.polling = chosen.polling;
    port_.writes_host_memory = chosen.writes_host_memory;
    if (error == cudaSuccess) error = cudaHostAlloc(&flags_, sizeof(*flags_), cudaHostAllocMapped);
    if (error == cudaSuccess) error = cudaHostGetDevicePointer(&port_.host, flags_, 0);
    if (error == cudaSuccess) error = cudaMalloc(&port_.device, sizeof(*port_.device));
    return error == cudaSuccess ? reset(nullptr) : error;
  }

  const port& device_port() const { return port_; }

  // How many blocks of this kernel the idle device holds at once.
  static cudaError_t capacity(const void* kernel, dim3 threads, std::size_t shared_bytes,
                              std::uint64_t& blocks) {
    int sm_count = 0;
    int per_sm = 0;
    cudaError_t error = query(cudaDevAttrMultiProcessorCount, sm_count);
    if (error == cudaSuccess) {
      error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
          &per_sm, kernel, static_cast<int>(threads.x * threads.y * threads.z), shared_bytes);
    }
    blocks = static_cast<std::uint64_t>(sm_count) * static_cast<std::uint64_t>(per_sm);
    return error;
  }

  // As launch(), for a kernel that `enqueue(port)` launches in its own way.
  template <class Enqueue>
  cudaError_t start(const void* kernel, dim3 blocks, dim3 threads, std::size_t shared_bytes,
                    cudaStream_t stream, Enqueue enqueue) {
    std::uint64_t most = 0;
    cudaError_t error = stop();  // the query may load the kernel, which waits for a resident one
    if (error == cudaSuccess) error = capacity(kernel, threads, shared_bytes, most);
    if (error != cudaSuccess) return error;
    // Blocks that aren't resident would wait for those that are, which never end.
    if (static_cast<std::uint64_t>(blocks.x) * blocks.y * blocks.z > most)
      return cudaErrorLaunchOutOfResources;
    return start(stream, enqueue);
  }

  // Likewise, where the caller knows that the grid can be resident.
  template <class Enqueue>
  cudaError_t start(cudaStream_t stream, Enqueue enqueue) {
    cudaError_t error = stop();
    if (error == cudaSuccess) error = reset(stream);
    if (error != cudaSuccess) return error;
    enqueue(port_);
    error = cudaGetLastError();
    resident_ = error == cudaSuccess;
    return error;
  }

#if defined(__CUDACC__) && CUDART_VERSION >= 7000
  // Starts a kernel whose first parameter is a port. A grid that can't be resident gives
  // cudaErrorLaunchOutOfResources.
  template <class... Parameters, class... Arguments>
  cudaError_t launch(void (*kernel)(port, Parameters...), dim3 blocks, dim3 threads,
                     std::size_t shared_bytes, cudaStream_t stream, Arguments... arguments) {
    const cudaError_t error = start(reinterpret_cast<const void*>(kernel), blocks, threads,
                                    shared_bytes, stream, [](const port& /*launched below*/) {});
    if (error != cudaSuccess) return error;
    // NOLINTNEXTLINE(readability-suspicious-call-argument): CUDA calls a block's size blockDim
    kernel<<<blocks, threads, shared_bytes, stream>>>(port_, arguments...);
    const cudaError_t launched = cudaGetLastError();
    resident_ = launched == cudaSuccess;
    return launched;
  }
#endif

  // Asks for the next step without waiting, and gives its number.
  unsigned ring() {
    number_ = number_ + 1 == detail::stop_signal ? 1 : number_ + 1;
    std::atomic_thread_fence(std::memory_order_release);
    flags()->request = number_;
    return number_;
  }

  // Spins until the last step is done. If the kernel on `stream` has ended instead, it gives the
  // kernel's error or cudaErrorLaunchTimeout.
  cudaError_t wait(cudaStream_t stream) {
    for (unsigned spins = 1; flags()->reply != number_; ++spins) {
      if (spins % (1U << 20U) != 0) continue;
      const cudaError_t state = cudaStreamQuery(stream);
      if (state != cudaErrorNotReady && flags()->reply != number_) {
        return state == cudaSuccess ? cudaErrorLaunchTimeout : state;
      }
    }
    std::atomic_thread_fence(std::memory_order_acquire);
    return cudaSuccess;
  }

  cudaError_t step() {
    ring();
    return wait(stream_);
  }

  // Tells the kernel to end, without waiting. With several channels, tell them all first.
  void dismiss() {
    if (resident_) flags()->request = detail::stop_signal;
  }

  // Ends the kernel, and waits for that.
  cudaError_t stop() {
    if (!resident_) return cudaSuccess;
    dismiss();
    resident_ = false;
    return cudaStreamSynchronize(stream_);
  }

 private:
  static cudaError_t query(cudaDeviceAttr attribute, int& value) {
    int device = 0;
    const cudaError_t error = cudaGetDevice(&device);
    return error == cudaSuccess ? cudaDeviceGetAttribute(&value, attribute, device) : error;
  }

  volatile detail::flag_pair* flags() const { return flags_; }

  // Only a channel that has been used needs it, and a clear can queue behind another resident
  // kernel.
  cudaError_t reset(cudaStream_t stream) {
    stream_ = stream;
    if (is_clear_ && number_ == 0 && flags()->request == 0) return cudaSuccess;
    flags()->request = number_ = 0;
    flags()->reply = 0;
    is_clear_ = true;
    const cudaError_t error = cudaMemsetAsync(port_.device, 0, sizeof(*port_.device), stream);
    return error == cudaSuccess ? cudaStreamSynchronize(stream) : error;
  }

  port port_ = port();
  detail::flag_pair* flags_ = nullptr;
  cudaStream_t stream_ = nullptr;
  unsigned number_ = 0;
  bool resident_ = false;
  bool is_clear_ = false;
};
#endif

}  // namespace handoff

#endif
