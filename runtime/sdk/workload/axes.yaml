# The four axes, which a plugin takes with `axes: true` in its plugin.yaml.
# Cell keys leave out defaults, so a default here never changes.

kernel:
  description: The kernel to measure.
  noun: kernel
  type: choice
  role: size
  values: [empty, write_index, spin, copy, vector_add, matrix_add, fma, reduce_tree,
           reduce_in_place, reduce_serial, stencil, matmul]
  default: vector_add
duration:
  description: How long the kernel spins, by the device's own clock.
  type: duration
  role: size
  max: 10s
  default: 10us
  applies_when: {kernel: spin}
intensity:
  description: Fused multiply-adds for each element.
  type: count
  role: size
  min: 1
  max: 2^23
  default: 64
  applies_when: {kernel: fma}
elements:
  description: Elements in each buffer. Matrix kernels use the largest square that fits.
  type: count
  role: size
  min: 1
  max: 2^40
  default: 2^20
  applies_when: {kernel: {not: [empty, write_index, spin]}}
shared_bytes:
  description: Dynamic shared memory for each block, if that is more than the kernel needs.
  type: size
  role: setting
  min: 0
  max: 1GiB
  default: 0

blocks:
  description: Blocks in the grid. `auto` covers the data, and `N/sm` is N for each SM.
  type: dimensions
  role: setting
  values: [auto]
  per_sm: true
  min: 1
  max: 4294967295
  default: auto
threads:
  description: Threads in a block. `auto` is the occupancy API's choice.
  type: dimensions
  role: setting
  values: [auto]
  min: 1
  max: 65536
  default: 256

memory:
  description: Where the kernel's buffers live, and how the data gets there.
  noun: memory mode
  type: choice
  role: setting
  values: [device, pageable, pinned, registered, zero_copy, managed, managed_prefetch,
           managed_attached, pool]
  default: device
  # After one cudaStreamAttachMemAsync, a launch and wait took 35 us instead of 9 for the rest of the
  # process (H200, driver 580).
  own_worker: [managed_attached]

streams:
  description: Streams for each host thread, each with its own buffers. `default` is the legacy stream.
  type: count
  role: size
  values: [default]
  min: 1
  max: 1024
  default: 1
stream_kind:
  description: How the streams relate to the legacy default stream.
  noun: stream kind
  type: choice
  values: [non_blocking, blocking, per_thread]
  default: non_blocking
  applies_when: {streams: {not: default}}
priorities:
  description: With `staggered`, streams take the device's priorities in turn, the highest first.
  type: choice
  values: [equal, staggered]
  default: equal
  applies_when: {streams: {not: default}}
