name: command
description: >-
  Any program, as the experiment's `command` section describes it. That section adds the parameters,
  and the metrics that the program prints or writes to a file.
method: 1
program: true

parameters:
  what_if:
    description: >-
      Changes one habit of the program from outside, to show what that edit would gain. A cell whose
      results then differ is a `wrong_result`, and one that has no such habit is `unsupported`.
    type: choice
    role: setting
    values: [as_written, non_blocking_streams, pinned_copies, pooled_allocations, prefetched, zero_copy]
    default: as_written

metrics:
  wall_time:
    description: >-
      From the program's start until it has exited. It decides only if the experiment has neither
      `metrics` nor `results`, or gives it a margin of its own.
    decides: true
  max_rss:
    description: The peak resident size of its largest process.
    unit: B
  failed_benchmarks:
    description: With `results`, how many of that file's benchmarks failed.
    unit: count
    decides: true
  launches:
    description: With `trace`, the kernels that it launches. `launches:KERNEL` counts one kernel's.
    unit: count
    better: neither
    traced: true
  traced_time:
    description: >-
      With `trace`, the times of all its launches added up, by CUPTI's records. `traced_time:KERNEL`
      is the time of one launch of that kernel.
    clock: device
    traced: true
    decides: true
  summed_time:
    description: >-
      With `trace`, `summed_time:KERNEL` is the times of one kernel's launches added up. That is its
      share of `traced_time`.
    clock: device
    traced: true
  traced_copy_time:
    description: >-
      With `trace`, `traced_copy_time:to_device`, `:to_host` and `:other` are the times of the copies
      that go that way, added up.
    clock: device
    traced: true
  traced_wait_time:
    description: >-
      With `trace`, `traced_wait_time:device`, `:stream` and `:event` are the times for which its
      threads wait for one of those, added up.
    traced: true
