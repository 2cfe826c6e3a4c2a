# yaml-language-server: $schema=../schema/experiment.schema.json
#
# Why don't two streams overlap, and how many kernels can? See docs/studies/concurrent-kernels.md.
name: concurrent-kernels
description: Two one-block kernels, with an event recorded between them
plugin: overlap
matrix:
  kernel: spin
  duration: 2ms
  grid: 1x512
  streams: 2
  stream_kind: [blocking, non_blocking]
  event: [none, default_stream, own_stream]
measure: {min_samples: 3, budget: 10ms, timeline: true}
expect:
  - claim: An event on the default stream serialises blocking streams
    metric: makespan
    of: {stream_kind: blocking, event: default_stream}
    over: {event: none}
    above: 1.8
  - claim: Non-blocking streams overlap, wherever the event is
    metric: speedup
    of: {stream_kind: non_blocking}
    above: 1.8
  - claim: So do blocking streams with their own events
    metric: speedup
    of: {stream_kind: blocking, event: own_stream}
    above: 1.8
---
name: concurrent-kernels-copies
description: Four streams that each copy in, compute and copy out
plugin: overlap
matrix:
  kernel: fma
  intensity: 4096
  grid: 1/sm x 1024
  streams: 4
  memory: [pageable, pinned]
  order: [depth_first, breadth_first]
measure: {min_samples: 3, budget: 10ms, timeline: true}
expect:
  - claim: A copy back to pageable memory blocks the host, so nothing overlaps
    metric: copy_overlap
    of: {memory: pageable, order: depth_first}
    below: 5%
  - claim: Copies of pinned memory overlap with kernels
    metric: copy_overlap
    of: {memory: pinned, order: depth_first}
    above: 20%
---
name: concurrent-kernels-limit
description: How many kernels run at once
plugin: overlap
matrix:
  kernel: spin
  duration: 10ms
  grid: 1x32
  streams: [4, 32, 128, 129]
measure: {min_samples: 1, budget: 10ms}
expect:
  - claim: No more than 128 kernels run at once
    when: {concurrent_kernels: 128}
    metric: peak_concurrency
    of: {streams: [128, 129]}
    above: 127.5
    below: 128.5
  - claim: The 129th waits for one of the others to end
    when: {concurrent_kernels: 128}
    metric: makespan
    of: {streams: 129}
    over: {streams: 128}
    above: 1.7
---
name: concurrent-kernels-reductions
description: Three ways to sum 512 doubles in one block with 48 KiB of shared memory
plugin: overlap
matrix:
  kernel: [reduce_tree, reduce_in_place, reduce_serial]
  elements: 512
  grid: 1x512
  shared_bytes: 48KiB
  streams: 2
  stream_kind: blocking
  event: [none, default_stream]
measure: {min_samples: 16}
expect:
  - claim: The event costs each of the reductions time
    metric: makespan
    of: {event: default_stream}
    over: {event: none}
    above: 1.05
