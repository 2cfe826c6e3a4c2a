description: The 20-cell vector add by which we compare with nvbench.
matrix:
  kernel: vector_add
  elements: {from: 2^14, to: 2^26, times: 8}
  threads: [64, 128, 256, 1024]
