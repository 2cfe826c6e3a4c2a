description: A tiled matrix product, by tile size
kernels:
  matmul_simple: &product
    source: matmul.cu
    parameters: {n: 1000}
    extent: [n, n]
    flops: 2 * n^3
    args:
      - {name: a, type: "const float*", count: [n, n]}
      - {name: b, type: "const float*", count: [n, n]}
      - {name: c, type: "float*", count: [n, n], role: out}
      - {name: n, type: unsigned, value: n}
  matmul_tiled:
    <<: *product
    defines: {TILE: 16}
    threads: [TILE, TILE]
    check: {against: matmul_simple}
matrix:
  kernel: matmul_tiled
  TILE: [8, 16, 32]
