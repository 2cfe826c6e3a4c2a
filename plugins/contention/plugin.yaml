name: contention
description: What a launch costs when several host threads launch, or another kernel holds the SMs.
method: 2
axes: true

parameters:
  host_threads:
    description: Threads that launch, each pinned to its own core, with its own streams and buffers.
    type: count
    role: setting
    min: 1
    max: 256
    default: 1
    scope: process
  query:
    description: Call the occupancy API before each launch.
    type: choice
    values: [none, occupancy]
    default: none
  background:
    description: >-
      The percentage of each SM's threads that another kernel holds. It also fixes the SM's L1 cache
      at its smallest, so that any kernel can run beside it.
    type: count
    role: size
    min: 0
    max: 99
    default: 0
  profiler:
    description: With `cupti`, every call, kernel and copy is traced meanwhile, as a profiler does.
    type: choice
    values: ["off", cupti]
    default: "off"
    scope: process

metrics:
  launch_call:
    description: >-
      One launch call. Each thread makes `max_samples` of them, or as many as fit in the budget, in
      equal bursts of at most 256.
    decides: true
  query_call:
    description: One call of the occupancy API.
  launch_rate:
    description: >-
      Launches that all threads get done, each second. A sample is one burst, which they start
      together and wait for.
    unit: 1/s
    better: higher
    decides: true
  gpu_busy:
    description: The share of the time in which one of the cell's kernels runs, by device timestamps.
    unit: "%"
    better: higher
  predicted_blocks_per_sm:
    description: What the occupancy API answers.
    unit: count
    better: neither
  observed_blocks_per_sm:
    description: The most blocks of one launch that were on one SM at once.
    unit: count
    better: neither
