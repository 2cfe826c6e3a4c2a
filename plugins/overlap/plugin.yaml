name: overlap
description: Whether the work on several streams runs at the same time.
method: 1
axes: true

parameters:
  event:
    description: Where an event is recorded after each kernel.
    type: choice
    values: [none, default_stream, own_stream]
    default: none
  order:
    description: Issue each stream's copies and kernel together, or each stage on all streams in turn.
    type: choice
    values: [depth_first, breadth_first]
    default: depth_first

metrics:
  makespan:
    description: From the first call until every stream is done, by the host's clock.
    decides: true
  speedup:
    description: "Over running them one by one: one stream's time alone, times the streams, over makespan."
    unit: ratio
    better: higher
  peak_concurrency:
    description: The most kernels that ran at once, by timestamps that the device took.
    unit: count
    better: higher
  copy_overlap:
    description: The share of the time spent copying in which a kernel ran too. Only for modes that copy.
    unit: "%"
    better: higher
