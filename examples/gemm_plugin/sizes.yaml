plugin: gemm
matrix:
  side: [64, 128, 256]
