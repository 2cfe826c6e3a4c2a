# yaml-language-server: $schema=../schema/experiment.schema.json
#
# Why does a persistent kernel slow down with more threads? See docs/studies/persistent-kernel.md.
name: persistent-kernel
description: Round trips by dispatch, grid and way of polling
plugin: roundtrip
matrix:
  kernel: write_index
  # The first five are those of the forum post. 1x20, 8x32, 16x32, 16x128 and 1/sm fit a TK1.
  grid: [1x20, 8x32, 16x32, 16x128, 16x512, 1/sm x 512]
  dispatch: [launch, graph, flag, persistent]
  poll: [leader, per_block, every_thread]
measure: {min_samples: 20}
expect:
  - claim: When every thread polls, the round trip grows with the warps
    metric: round_trip
    of: {poll: every_thread, grid: 16x512}
    over: {grid: 1x20}
    above: 10
  - claim: One poller for each block still costs more than one leader
    metric: round_trip
    of: {poll: per_block, grid: 16x128}
    over: {poll: leader}
    above: 2
  - claim: When one leader polls, the grid hardly matters
    metric: round_trip
    of: {poll: leader, grid: [16x512, 1/sm x 512]}
    over: {grid: 1x20}
    below: 1.6
  - claim: A resident kernel with a leader beats a graph launch
    metric: round_trip
    of: {poll: leader}
    over: {dispatch: graph}
    below: 0.8
---
name: persistent-kernel-solver
description: A solver's loop, 500 iterations of a 20 us kernel
plugin: roundtrip
matrix:
  kernel: spin
  duration: 20us
  grid: 1/sm x 256
  dispatch: [launch, graph, flag, persistent]
measure: {min_samples: 500, timeline: true}
expect:
  - claim: The solver's iteration is shorter with a resident kernel
    metric: round_trip
    of: {dispatch: persistent}
    over: {dispatch: launch}
    below: 0.95
---
name: persistent-kernel-chain
description: The chain length at which a graph pays
plugin: roundtrip
matrix:
  kernel: write_index
  grid: 8x32
  chain: [1, 2, 4, 16, 64]
  dispatch: [launch, graph]
measure: {min_samples: 16}
expect:
  - claim: A graph pays for a chain of 16 or more
    metric: round_trip
    of: {dispatch: graph, chain: [16, 64]}
    over: {dispatch: launch}
    below: 0.8
---
name: persistent-kernel-paced
description: The tail when requests come at a fixed rate, as from a fast camera
plugin: roundtrip
matrix:
  kernel: write_index
  grid: 8x32
  period: 1ms
  dispatch: [launch, graph, persistent]
measure: {min_samples: 100}
expect:
  - claim: A resident kernel has the shorter tail too
    metric: round_trip
    statistic: p99
    of: {dispatch: persistent}
    over: {dispatch: launch}
    below: 1
