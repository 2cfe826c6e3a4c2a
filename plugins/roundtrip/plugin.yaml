name: roundtrip
description: The time from the host's request until the host sees every block's result.
method: 2
axes: true

parameters:
  dispatch:
    description: >-
      Launch and synchronise; launch a graph and synchronise; launch and poll a flag that the kernel
      sets; or signal a resident kernel through handoff.cuh.
    type: choice
    values: [launch, graph, flag, persistent]
    default: launch
  poll:
    description: Which of the resident kernel's threads read the host's flag.
    type: choice
    values: [leader, per_block, every_thread]
    default: leader
    applies_when: {dispatch: persistent}
  wait:
    description: How the host waits when it synchronises.
    type: choice
    values: [spin, yield, block]
    default: spin
    scope: process
    applies_when: {dispatch: [launch, graph]}
  chain:
    description: Kernels in one round trip. A resident kernel takes a hand-off for each.
    type: count
    role: size
    min: 1
    max: 1000
    default: 1
  period:
    description: The host sleeps so that round trips start this far apart, as a camera's frames do.
    type: duration
    role: size
    max: 1s
    default: 0

metrics:
  round_trip:
    description: By the host's clock, with the copies or prefetches of the memory mode.
    decides: true
  launch_call:
    description: The part spent in launch calls. Absent for `persistent`.
  start_delay:
    description: From the request until the first kernel starts, under CUPTI, which adds to it.
    clock: device
    traced: true
  traced_time:
    description: From then until the last kernel ends. These three are absent for `persistent`.
    clock: device
    traced: true
  finish_delay:
    description: From then until the host knows. Absent for `flag` if the host knows sooner.
    clock: device
    traced: true
