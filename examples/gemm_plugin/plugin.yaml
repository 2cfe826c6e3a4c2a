name: gemm
description: A product of square float matrices, by cuBLAS on a GPU and by plain loops on a CPU.

parameters:
  side:
    description: Rows and columns of each matrix.
    type: count
    min: 1
    max: 16384
    default: 512

metrics:
  call_time:
    description: From the call until the product is there, by the host's clock.
    decides: true
  flops:
    unit: GFLOP/s
    better: higher

build: {libraries: [cublas]}
