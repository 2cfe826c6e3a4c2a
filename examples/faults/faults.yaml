description: Six kernels with one fault each, and their fixed twins. `explain` names each fault.
kernels:
  by_row: &matrix
    source: kernels.cu
    function: scale_matrix<false>
    threads: [32, 8]
    extent: [4096, 4096]
    args: &square
      - {name: x, type: const float*, count: 2^24, role: in, fill: random}
      - {name: y, type: float*, count: 2^24, role: out}
      - {name: n, type: unsigned, value: 4096}
  by_column: {<<: *matrix, function: scale_matrix<true>, check: {against: by_row}}

  padded: &tiled {source: kernels.cu, function: transpose<1>, threads: [32, 8], blocks: [128, 128], args: *square}
  unpadded: {<<: *tiled, function: transpose<0>, check: {against: padded}}

  in_registers: &many
    source: kernels.cu
    function: iterate<64>
    threads: 256
    extent: 2^19
    flops: 2 * 4096 * 2^19
    args:
      - {name: y, type: float*, count: 2^19, role: out}
      - {name: steps, type: int, value: 4096}
      - &factor {name: factor, type: float, value: 0.999}
  spilling: {<<: *many, options: [-maxrregcount=32], check: {against: in_registers}}

  many_blocks: &long
    source: kernels.cu
    function: scale
    threads: 256
    extent: 2^22
    args:
      - {name: x, type: const float*, count: 2^24, role: in, fill: random}
      - {name: y, type: float*, count: 2^24, role: out}
      - {name: n, type: unsigned, value: 2^24}
  one_block: {<<: *long, extent: 256, check: {against: many_blocks}}

  eight_chains: &few_warps
    source: kernels.cu
    function: iterate<8>
    threads: 128
    blocks: sm_count
    flops: 2 * 65536 * 128 * sm_count
    args:
      - {name: y, type: float*, count: 128 * sm_count, role: out}
      - {name: steps, type: int, value: 65536}
      - *factor
  one_chain: {<<: *few_warps, function: iterate<1>}

  all_rows: *long
  one_row:
    <<: *long
    extent: 4096
    args:
      - {name: x, type: const float*, count: 4096, role: in, fill: random}
      - {name: y, type: float*, count: 4096, role: out}
      - {name: n, type: unsigned, value: 4096}
matrix:
  kernel: [by_column, by_row, unpadded, padded, spilling, in_registers,
           one_block, many_blocks, one_chain, eight_chains, one_row, all_rows]
measure: {rounds: 5, counters: true}
