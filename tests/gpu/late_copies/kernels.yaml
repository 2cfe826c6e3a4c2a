kernels:
  plain: &plain
    source: kernels.cu
    blocks: 16
    threads: 64
    args:
      - &x {name: x, type: "const float*", count: 256}
      - &y {name: y, type: "float*", count: 4096, role: out}
  loads: &checked {<<: *plain, function: loads<false>, check: {against: plain}}
  loads_hastily: {<<: *checked, function: loads<true>}
  stores: {<<: *checked, function: stores<false>}
  stores_hastily: {<<: *checked, function: stores<true>}
  by_pointer: {<<: *checked, function: loads_by_pointer<false>}
  by_pointer_hastily: {<<: *checked, function: loads_by_pointer<true>}
  tracked: {<<: *checked, function: "tracked<4, false>"}
  tracked_hastily: {<<: *checked, function: "tracked<4, true>"}
  bulk: {<<: *checked, function: "tracked<16, false>"}
  bulk_hastily: {<<: *checked, function: "tracked<16, true>"}
  launcher: &called
    source: kernels.cu
    call: launcher<false>
    args: [*x, *y, &stream {name: stream, type: cudaStream_t}]
    check: {against: plain}
  launcher_hastily: {<<: *called, call: launcher<true>}
  joins: &forked
    <<: *called
    call: joins<false>
    args: [*x, *y, {name: between, type: "float*", count: 4096, role: scratch}, *stream]
  joins_hastily: {<<: *forked, call: joins<true>}
matrix:
  kernel:
    [loads, loads_hastily, stores, stores_hastily, by_pointer, by_pointer_hastily, tracked, tracked_hastily,
     bulk, bulk_hastily, launcher, launcher_hastily, joins, joins_hastily]
