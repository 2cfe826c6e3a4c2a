#include <cublas_v2.h>

// c = a × b, for square matrices in row order. cuBLAS keeps column order, so a and b change places.
cublasStatus_t run_gemm(const float* a, const float* b, float* c, unsigned n, cudaStream_t stream) {
  // The first call is never timed, so it may make what the others reuse.
  static cublasHandle_t handle = nullptr;
  cublasStatus_t status = handle == nullptr ? cublasCreate(&handle) : CUBLAS_STATUS_SUCCESS;
  if (status == CUBLAS_STATUS_SUCCESS) status = cublasSetStream(handle, stream);
  if (status != CUBLAS_STATUS_SUCCESS) return status;

  const auto side = static_cast<int>(n);
  const float one = 1;
  const float zero = 0;
  return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, b, side, a, side,
                     &zero, c, side);
}
