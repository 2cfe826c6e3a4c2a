description: Is my matrix product right, and how far is it from cuBLAS?
kernels:
  matmul_tiled:
    source: ../kernels/matmul.cu
    parameters: {n: 1024}
    threads: [16, 16]
    extent: [n, n]
    flops: 2 * n^3
    args:
      - &a {name: a, type: "const float*", count: [n, n]}
      - &b {name: b, type: "const float*", count: [n, n]}
      - &c {name: c, type: "float*", count: [n, n], role: out}
      - &n {name: n, type: unsigned, value: n}
    check: {against: cublas}
  cublas:
    source: gemm.cu
    call: run_gemm
    libraries: [cublas]
    flops: 2 * n^3
    args: [*a, *b, *c, *n, {name: stream, type: cudaStream_t}]
    check: {against: matmul_tiled}
matrix:
  kernel: [matmul_tiled, cublas]
  n: [1024, 2048]
