# yaml-language-server: $schema=../schema/experiment.schema.json
#
# Will my frame meet its deadline while something else uses the GPU? See docs/studies/shared-gpu.md.
name: shared-gpu
description: A 50 us frame beside a neighbour whose blocks fill the device for 2 ms
plugin: sharing
matrix:
  kernel: spin
  duration: 50us
  grid: 8x256
  # No small multiple of this is one of 2 ms, so the frames meet every phase of the neighbour.
  period: 5236us
  deadline: 500us
  isolation: [alone, stream, priority, process, partition]
measure: {rounds: 5, max_samples: 100}
expect:
  - claim: In another stream or process, the neighbour delays a frame many times over
    metric: response_time
    of: {isolation: [stream, process]}
    over: {isolation: alone}
    above: 5
  - claim: A higher priority doesn't help against long blocks
    metric: response_time
    of: {isolation: priority}
    over: {isolation: stream}
    above: 0.6
  - claim: With SMs of its own, a frame meets its deadline
    metric: response_time
    statistic: p99
    of: {isolation: partition}
    below: 500us
---
name: shared-gpu-short-blocks
description: The same frame beside a neighbour of many blocks of 20 us
plugin: sharing
matrix:
  kernel: spin
  duration: 50us
  grid: 8x256
  period: 5236us
  deadline: 500us
  isolation: [stream, priority]
  neighbour_duration: 20us
  neighbour_blocks: 800/sm
measure: {rounds: 5, max_samples: 100}
expect:
  - claim: A higher priority lets a frame pass the neighbour's waiting blocks
    metric: response_time
    of: {isolation: priority}
    over: {isolation: stream}
    below: 0.3
  - claim: It then meets its deadline
    metric: response_time
    statistic: p99
    of: {isolation: priority}
    below: 500us
  - claim: That costs the neighbour little
    metric: neighbour_share
    of: {isolation: priority}
    above: 90%
