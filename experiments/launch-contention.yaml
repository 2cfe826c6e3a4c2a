# yaml-language-server: $schema=../schema/experiment.schema.json
#
# Why do launches slow down with several host threads, and does the occupancy query see other
# kernels? See docs/studies/launch-contention.md.
name: launch-contention
description: Launch cost and GPU busy share against host threads
plugin: contention
matrix:
  kernel: spin
  duration: 2us
  grid: 1x32
  host_threads: [1, 2, 4, 8]
  query: [none, occupancy]
# The query's effect is a few percent, so it takes more rounds and launches to resolve.
measure: {rounds: 12, max_samples: 5000, budget: 100ms}
expect:
  - claim: Threads queue for the driver, so each launch takes longer
    metric: launch_call
    of: {host_threads: 8}
    over: {host_threads: 1}
    above: 1.5
  - claim: Eight threads launch far less than eight times as much
    metric: launch_rate
    of: {host_threads: 8}
    over: {host_threads: 1}
    below: 5
  - claim: The query lowers the launch rate of contending threads
    metric: launch_rate
    of: {host_threads: 8, query: occupancy}
    over: {query: none}
    below: 1
---
name: launch-contention-occupancy
description: Predicted and observed blocks on an SM, beside a resident kernel
plugin: contention
matrix:
  kernel: spin
  duration: 50us
  grid: 16/sm x 256
  background: [0, 50]
measure: {max_samples: 20}
expect:
  - claim: The occupancy query ignores the resident kernel
    metric: predicted_blocks_per_sm
    of: {background: 50}
    over: {background: 0}
    above: 0.99
    below: 1.01
  - claim: In truth only half as many blocks fit
    metric: observed_blocks_per_sm
    of: {background: 50}
    over: {background: 0}
    below: 0.7
---
name: launch-contention-profiler
description: How much of a launch's cost is the profiler's
plugin: contention
matrix:
  kernel: spin
  duration: 2us
  grid: 1x32
  host_threads: [1, 2]
  profiler: ["off", cupti]
measure: {max_samples: 1000}
expect:
  - claim: Without a profiler, a second thread adds little to a launch
    metric: launch_call
    of: {host_threads: 2, profiler: "off"}
    over: {host_threads: 1}
    below: 1.5
  - claim: A profiler adds much to the launches of two threads
    metric: launch_call
    of: {host_threads: 2, profiler: cupti}
    over: {profiler: "off"}
    above: 1.3
