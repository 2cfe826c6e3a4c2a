# yaml-language-server: $schema=experiment.schema.json
#
# `gpusweep plan` lists this file's cells, and `gpusweep run` measures them.
# Without a GPU, `gpusweep run --target cpu` times the same kernels on the host.
# `gpusweep plugins` lists every parameter and metric.
description: Which memory mode suits a light kernel, and which a heavy one?
plugin: throughput

# Every combination of these axes is a cell. What is left out takes its default.
matrix:
  kernel: [vector_add, fma]
  elements: {from: 2^16, to: 2^20, times: 16}
  memory: [device, pinned, zero_copy]
  # grid: [16x512, {blocks: auto, threads: 256}]
  # streams: [default, 4]
  exclude:
    - {kernel: fma, memory: zero_copy}

measure:
  rounds: 10    # each in a fresh process, with the cells in another order
  timeout: 30s  # for one cell in one round
