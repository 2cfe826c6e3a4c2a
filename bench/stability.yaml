description: Twenty cells, from launch-bound to memory-bound and arithmetic-bound.
matrix:
  kernel: [copy, vector_add, stencil, reduce_tree, fma]
  intensity: 2000
  elements: [2^14, 2^17, 2^20, 2^23]
