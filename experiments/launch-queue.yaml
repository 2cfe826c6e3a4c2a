# yaml-language-server: $schema=../schema/experiment.schema.json
#
# Why does a loop fall off a cliff after some steps? See docs/studies/launch-queue.md.
name: launch-queue
description: A loop whose kernels take longer than their launches
plugin: queue
matrix:
  kernel: spin
  duration: 20us
  grid: 1x32
  steps: 60
  sync_every: [0, 10]
measure: {min_samples: 2}
expect:
  - claim: Until the queue is full, a launch returns long before its kernel has run
    when: {integrated: false}
    metric: enqueue_time
    below: 10us
  - claim: Once it is full, each launch waits for one kernel
    metric: blocked_enqueue_time
    of: {sync_every: 0}
    above: 15us
  - claim: Synchronising only moves the wait
    metric: step_time
    of: {sync_every: 10}
    over: {sync_every: 0}
    above: 0.95
    below: 1.05
---
name: launch-queue-cures
description: Steps of 50 pairs of a zeroing and a 1024 x 1024 matrix add
plugin: queue
matrix:
  kernel: matrix_add
  steps: 20
  clear: true
  submit: [launches, graph, fused]
measure: {min_samples: 3}
expect:
  - claim: Fusing the kernels is the cure
    metric: step_time
    of: {submit: fused}
    over: {submit: launches}
    below: 0.6
  - claim: A graph gains less, since the device still runs every kernel
    metric: step_time
    of: {submit: graph}
    over: {submit: fused}
    above: 1.2
