description: Every kernel, 2 grids, every memory mode and 3 stream layouts.
matrix:
  kernel: [empty, write_index, spin, copy, vector_add, matrix_add, fma, reduce_tree,
           reduce_in_place, reduce_serial, stencil, matmul]
  grid: [16x512, {blocks: auto, threads: 256}]
  memory: [device, pageable, pinned, registered, zero_copy, managed, managed_prefetch,
           managed_attached, pool]
  streams: [default, 4, {streams: 2, stream_kind: blocking}]
  elements: 2^16
measure: {rounds: 2, budget: 2ms}
