name: sharing
description: Whether a periodic frame meets its deadline while a neighbour keeps the GPU busy.
method: 1
axes: true

parameters:
  period:
    description: A frame, which is one run of the cell's kernel, is released this often.
    type: duration
    role: size
    min: 10us
    max: 10s
    default: 5ms
  deadline:
    description: How long after its release a frame must be complete.
    type: duration
    role: size
    values: [period]
    min: 1us
    default: period
  isolation:
    description: >-
      Where the neighbour runs: nowhere, in another stream, in a stream of lower priority, in another
      process, or on the SMs that the frame's partition leaves.
    type: choice
    role: setting
    values: [alone, stream, priority, process, partition]
    default: alone
  partition_sms:
    description: The frame's own SMs. The driver rounds it up to what the device allows.
    type: count
    role: setting
    values: [least]
    min: 1
    max: 4096
    default: least
    applies_when: {isolation: partition}
  neighbour:
    description: The kernel that runs beside the frames, again and again, on device memory.
    noun: kernel
    type: kernel
    role: size
    default: spin
    applies_when: {isolation: {not: alone}}
  neighbour_duration:
    description: How long each of the neighbour's blocks spins.
    type: duration
    role: size
    max: 1s
    default: 2ms
    applies_when: {neighbour: spin}
  neighbour_blocks:
    description: The neighbour's grid. For `spin`, `auto` just fills the device.
    type: dimensions
    role: size
    values: [auto]
    per_sm: true
    min: 1
    max: 4294967295
    default: auto
    applies_when: {isolation: {not: alone}}
  neighbour_elements:
    description: Elements in each of the neighbour's buffers.
    type: count
    role: size
    min: 1
    max: 2^40
    default: 2^24
    applies_when: {neighbour: {not: [empty, write_index, spin]}}

metrics:
  response_time:
    description: >-
      From a frame's planned release until the host has its results. A round has `max_samples`
      frames, or as many as fit in half the timeout.
    decides: true
  deadline_misses:
    description: The share of all frames that were complete only after their deadline.
    unit: "%"
    summary: mean
  allowed_time:
    description: The deadline.
    better: neither
    clock: none
  neighbour_rate:
    description: The neighbour's runs in each second, beside the frames.
    unit: 1/s
    better: higher
  neighbour_share:
    description: That rate, over the neighbour's rate with the whole device to itself.
    unit: "%"
    better: higher
  frame_sms:
    description: The SMs of the frame's partition.
    unit: count
    better: neither

series:
  response_time:
    description: Each frame's response time, in the order of release.
    limit: allowed_time
