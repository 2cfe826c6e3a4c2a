#include <cublas_v2.h>

#include "product.hpp"
#include "sdk/cuda/handles.hpp"

namespace gpusweep {
namespace sdk {
namespace {

void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(concat("cuBLAS failed with status ", status));
}

allocation on_device(const std::vector<float>& values) {
  allocation copy = allocate_device(values.size() * sizeof(float));
  GPUSWEEP_CUDA(
      cudaMemcpy(copy.get(), values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
  return copy;
}

}  // namespace

void measure(const cell& cell, recorder& out) {
  gemm::product work(cell);
  const allocation a = on_device(work.a);
  const allocation b = on_device(work.b);
  const allocation c = on_device(work.c);
  cublasHandle_t created = nullptr;
  check_cublas(cublasCreate(&created));
  const owner<cublasContext> handle(created, cublasDestroy);

  const auto side = static_cast<int>(work.side);
  const float one = 1;
  const float zero = 0;
  work.time(out, [&] {
    check_cublas(cublasSgemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one,
                             static_cast<const float*>(a.get()), side,
                             static_cast<const float*>(b.get()), side, &zero,
                             static_cast<float*>(c.get()), side));
    GPUSWEEP_CUDA(cudaDeviceSynchronize());
  });

  GPUSWEEP_CUDA(
      cudaMemcpy(work.c.data(), c.get(), work.c.size() * sizeof(float), cudaMemcpyDeviceToHost));
  work.verify();
}

}  // namespace sdk
}  // namespace gpusweep
