name: queue
description: What a loop of launches really costs, and when the host starts to block.
method: 1
axes: true

parameters:
  steps:
    description: Steps in the loop.
    type: count
    role: size
    min: 1
    max: 100000
    default: 100
  launches_per_step:
    description: Runs of the kernel in each step, on each stream.
    type: count
    role: size
    min: 1
    max: 1000
    default: 50
  sync_every:
    description: Synchronise after this many steps; 0 is never.
    type: count
    role: setting
    min: 0
    default: 0
  clear:
    description: Zero the outputs between launches. A fused kernel leaves out zeros that it would overwrite.
    type: boolean
    role: size
    default: false
  submit:
    description: A step is separate launches, one graph, or one kernel that loops over the body.
    type: choice
    values: [launches, graph, fused]
    default: launches

metrics:
  step_time:
    description: "The true cost: the whole loop until the device is idle, over its steps."
    clock: none
    decides: true
  queue_depth:
    description: Launches of an empty kernel that the driver accepts behind a long one before it blocks.
    unit: count
    better: neither
  enqueue_time:
    description: The host's time for one call, in steps that leave the queue less than half full.
  blocked_enqueue_time:
    description: The same, in steps that find it full. Absent if none does.

series:
  host_step_time:
    description: Each step as the host's clock sees it.
    against: step_time
