// The driver's functions that we stand in for. entry.cpp expands this list twice.
//
//   PLAIN(name, version, symbol, parameters, arguments, hook)
//   STREAMED(name, version, symbol, per-thread version, per-thread symbol, ...)
//
// cuGetProcAddress knows a function by its name and the version that brought its parameters, as
// cudaTypedefs.h has them. The older of two comes first. The hook may use `call`, and `meant`,
// which gives the stream that a handle stands for.
#pragma once

// clang-format off
#define GPUSWEEP_HOOKED_FUNCTIONS(PLAIN, STREAMED) \
  PLAIN(cuStreamCreate, 2000, cuStreamCreate, (handle* made, unsigned flags), (made, flags), \
        on_new_stream(flags, call)) \
  PLAIN(cuStreamCreateWithPriority, 5050, cuStreamCreateWithPriority, \
        (handle* made, unsigned flags, int priority), (made, flags, priority), \
        on_new_stream(flags, call)) \
  \
  PLAIN(cuMemAlloc, 3020, cuMemAlloc_v2, (address* made, size_t bytes), (made, bytes), \
        on_allocation({memory_source::device, bytes, 1, 0}, made, nullptr, call)) \
  PLAIN(cuMemAllocPitch, 3020, cuMemAllocPitch_v2, \
        (address* made, size_t* pitch, size_t width, size_t rows, unsigned element), \
        (made, pitch, width, rows, element), \
        on_allocation({memory_source::pitched, width, rows, element}, made, pitch, call)) \
  PLAIN(cuMemAllocManaged, 6000, cuMemAllocManaged, (address* made, size_t bytes, unsigned flags), \
        (made, bytes, flags), \
        on_allocation({memory_source::managed, bytes, 1, flags}, made, nullptr, call)) \
  PLAIN(cuMemAllocHost, 3020, cuMemAllocHost_v2, (address* made, size_t bytes), (made, bytes), \
        on_allocation({memory_source::host, bytes, 1, 0}, made, nullptr, call)) \
  PLAIN(cuMemHostAlloc, 2020, cuMemHostAlloc, (address* made, size_t bytes, unsigned flags), \
        (made, bytes, flags), \
        on_allocation({memory_source::host, bytes, 1, flags}, made, nullptr, call)) \
  PLAIN(cuMemFree, 3020, cuMemFree_v2, (address freed), (freed), on_free(freed, call)) \
  PLAIN(cuMemFreeHost, 2000, cuMemFreeHost, (address freed), (freed), on_free(freed, call)) \
  PLAIN(cuMemHostRegister, 6050, cuMemHostRegister_v2, \
        (address start, size_t bytes, unsigned flags), (start, bytes, flags), \
        on_host_registration(start, bytes, call)) \
  \
  STREAMED(cuMemPrefetchAsync, 8000, cuMemPrefetchAsync, 8000, cuMemPrefetchAsync_ptsz, \
           (address start, size_t bytes, int device, handle stream), \
           (start, bytes, device, stream), on_managed_hint(start, call)) \
  STREAMED(cuMemPrefetchAsync, 12020, cuMemPrefetchAsync_v2, 12020, cuMemPrefetchAsync_v2_ptsz, \
           (address start, size_t bytes, memory_location to, unsigned flags, handle stream), \
           (start, bytes, to, flags, stream), on_managed_hint(start, call)) \
  PLAIN(cuMemAdvise, 8000, cuMemAdvise, (address start, size_t bytes, int advice, int device), \
        (start, bytes, advice, device), on_managed_hint(start, call)) \
  PLAIN(cuMemAdvise, 12020, cuMemAdvise_v2, \
        (address start, size_t bytes, int advice, memory_location about), \
        (start, bytes, advice, about), on_managed_hint(start, call)) \
  STREAMED(cuStreamAttachMemAsync, 6000, cuStreamAttachMemAsync, 7000, \
           cuStreamAttachMemAsync_ptsz, \
           (handle stream, address start, size_t bytes, unsigned flags), \
           (stream, start, bytes, flags), on_managed_hint(start, call)) \
  \
  GPUSWEEP_ROW_COPY(STREAMED, cuMemcpy, cuMemcpyAsync, 4000, ) \
  GPUSWEEP_ROW_COPY(STREAMED, cuMemcpyHtoD, cuMemcpyHtoDAsync, 3020, _v2) \
  GPUSWEEP_ROW_COPY(STREAMED, cuMemcpyDtoH, cuMemcpyDtoHAsync, 3020, _v2) \
  GPUSWEEP_SHAPED_COPY(STREAMED, cuMemcpy2D, cuMemcpy2DAsync, plane_copy) \
  GPUSWEEP_SHAPED_COPY(STREAMED, cuMemcpy3D, cuMemcpy3DAsync, volume_copy) \
  STREAMED(cuMemcpy2DUnaligned, 3020, cuMemcpy2DUnaligned_v2, 7000, cuMemcpy2DUnaligned_v2_ptds, \
           (const plane_copy* given), (given), on_copy(transfer_of(given), call)) \
  \
  STREAMED(cuLaunchKernel, 4000, cuLaunchKernel, 7000, cuLaunchKernel_ptsz, \
           (handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, \
            unsigned block_y, unsigned block_z, unsigned shared, handle stream, void** arguments, \
            void** extra), \
           (function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared, stream, \
            arguments, extra), \
           on_launch(function, arguments, meant(stream), call)) \
  STREAMED(cuLaunchCooperativeKernel, 9000, cuLaunchCooperativeKernel, 9000, \
           cuLaunchCooperativeKernel_ptsz, \
           (handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, \
            unsigned block_y, unsigned block_z, unsigned shared, handle stream, void** arguments), \
           (function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared, stream, \
            arguments), \
           on_launch(function, arguments, meant(stream), call)) \
  STREAMED(cuLaunchKernelEx, 11060, cuLaunchKernelEx, 11060, cuLaunchKernelEx_ptsz, \
           (const launch_config* config, handle function, void** arguments, void** extra), \
           (config, function, arguments, extra), \
           config != nullptr ? on_launch(function, arguments, meant(config->stream), call) \
                             : call()) \
  \
  PLAIN(cuCtxSynchronize, 2000, cuCtxSynchronize, (), (), on_wait(call)) \
  PLAIN(cuCtxSynchronize, 13000, cuCtxSynchronize_v2, (handle context), (context), on_wait(call)) \
  PLAIN(cuEventSynchronize, 2000, cuEventSynchronize, (handle event), (event), on_wait(call)) \
  STREAMED(cuStreamSynchronize, 2000, cuStreamSynchronize, 7000, cuStreamSynchronize_ptsz, \
           (handle stream), (stream), on_wait(call)) \
  \
  PLAIN(cuCtxDestroy, 4000, cuCtxDestroy_v2, (handle context), (context), on_context_end(call)) \
  GPUSWEEP_CONTEXT_END(PLAIN, cuDevicePrimaryCtxRelease) \
  GPUSWEEP_CONTEXT_END(PLAIN, cuDevicePrimaryCtxReset)

#define GPUSWEEP_ROW_COPY(STREAMED, name, in_stream, version, suffix) \
  STREAMED(name, version, name##suffix, 7000, name##suffix##_ptds, \
           (address to, address from, size_t bytes), (to, from, bytes), \
           on_copy(transfer_of(to, from, bytes), call)) \
  STREAMED(in_stream, version, in_stream##suffix, 7000, in_stream##suffix##_ptsz, \
           (address to, address from, size_t bytes, handle stream), (to, from, bytes, stream), \
           on_copy_in(meant(stream), transfer_of(to, from, bytes), call))

#define GPUSWEEP_SHAPED_COPY(STREAMED, name, in_stream, shape) \
  STREAMED(name, 3020, name##_v2, 7000, name##_v2_ptds, (const shape* given), (given), \
           on_copy(transfer_of(given), call)) \
  STREAMED(in_stream, 3020, in_stream##_v2, 7000, in_stream##_v2_ptsz, \
           (const shape* given, handle stream), (given, stream), \
           on_copy_in(meant(stream), transfer_of(given), call))

#define GPUSWEEP_CONTEXT_END(PLAIN, name) \
  PLAIN(name, 7000, name, (int device), (device), on_context_end(call)) \
  PLAIN(name, 11000, name##_v2, (int device), (device), on_context_end(call))
// clang-format on
