description: The best tiles for a matrix product
kernels:
  gemm_simple: &product
    source: gemm.cu
    parameters: {n: 1024}
    threads: [16, 16]
    blocks: [n / 16, n / 16]
    flops: 2 * n^3
    args:
      - {name: a, type: "const float*", count: [n, n]}
      - {name: b, type: "const float*", count: [n, n]}
      - {name: c, type: "float*", count: [n, n], role: out}
      - {name: n, type: int, value: n}
  gemm:
    <<: *product
    defines: {BM: 32, BN: 32, BK: 8, TM: 2, TN: 2, PAD: 0, STRIDED: 0}
    threads: BM / TM * (BN / TN)
    blocks: [n / BN, n / BM]
    check: {against: gemm_simple}
matrix:
  kernel: gemm
  n: 1024
  BM: [16, 32, 64, 128]
  BN: [16, 32, 64, 128]
  BK: [8, 16, 32]
  TM: [1, 2, 4, 8]
  TN: [1, 2, 4, 8]
  PAD: [0, 4]
  STRIDED: [0, 1]
require:
  - BM / TM * (BN / TN) >= 32
  - BM / TM * (BN / TN) <= 1024
tune:
  over: [BM, BN, BK, TM, TN, PAD, STRIDED]
  budget: 100
