name: lifecycle
description: A buffer's whole life under a memory mode, phase by phase, by the host's clock.
method: 1
axes: true

parameters:
  init:
    description: Which side writes the inputs. Under `device` and `pool` it is always the device.
    type: choice
    values: [host, device]
    default: host
    applies_when: {memory: {not: [device, pool]}}
  reuse:
    description: Launches for each transfer.
    type: count
    role: size
    min: 1
    max: 1000
    default: 1
  idle_buffers:
    description: Further buffers of the same mode and size, touched but unused.
    type: count
    role: size
    min: 0
    max: 10000
    default: 0

metrics:
  total_time: {description: From allocating to freeing., kind: total, decides: true}
  allocate_time: {description: Allocating the buffers., kind: phase}
  init_time: {description: Writing the inputs., kind: phase}
  to_device_time: {description: "Copying, prefetching or attaching them, until that is done.", kind: phase}
  launch_call: {description: "One launch call, as the mean over `reuse`.", kind: phase, repeats: reuse}
  kernel_wait: {description: "Waiting for the kernels, which includes their page faults.", kind: phase}
  to_host_time: {description: Bringing the outputs back., kind: phase}
  host_read_time: {description: "Reading them, which includes the host's page faults.", kind: phase}
  free_time: {description: Freeing the buffers., kind: phase}
