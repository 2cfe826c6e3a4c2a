# yaml-language-server: $schema=../schema/experiment.schema.json
#
# Where does managed memory's cost go? See docs/studies/memory-modes.md.
# No cell holds more than 40 MiB.
name: memory-modes
description: 2^20 floats from allocation to free, for a light kernel and a heavy one
plugin: lifecycle
matrix:
  kernel: [vector_add, fma]
  intensity: 4096
  mode:
    - {memory: [pageable, pinned, zero_copy, managed, managed_prefetch, managed_attached]}
    - {memory: managed, init: device}
  include:
    - {kernel: vector_add, init: host, memory: [pinned, zero_copy, managed], reuse: 20}
    - {kernel: vector_add, init: host, memory: [managed, managed_attached], idle_buffers: 8}
measure: {min_samples: 3}
expect:
  - claim: On a discrete card, managed memory's cost is page faults inside the kernel
    when: {integrated: false}
    metric: kernel_wait
    of: {kernel: vector_add, memory: managed, init: host, reuse: 1, idle_buffers: 0}
    over: {memory: pinned}
    above: 10
  - claim: Initialising on the device removes that cost
    metric: kernel_wait
    of: {kernel: vector_add, init: device}
    over: {init: host}
    when: {integrated: false}
    below: 0.2
  - claim: So does prefetching
    metric: kernel_wait
    of: {kernel: vector_add, memory: managed_prefetch}
    over: {memory: managed}
    below: 0.2
  - claim: On a discrete card, zero-copy crosses the bus again for every reuse
    when: {integrated: false}
    metric: kernel_wait
    of: {memory: zero_copy, reuse: 20}
    over: {reuse: 1}
    above: 10
  - claim: On a Jetson, the cost is in the launch call, and idle managed buffers add to it
    when: {integrated: true, concurrent_managed_access: false}
    metric: launch_call
    of: {memory: managed, idle_buffers: 8}
    over: {memory: managed_attached}
    above: 1.2
