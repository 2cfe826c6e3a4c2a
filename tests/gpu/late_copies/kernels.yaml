kernels:
  plain: &plain
    source: kernels.cu
    blocks: 16
    threads: 64
    args:
      - {name: x, type: "const float*", count: 256}
      - {name: y, type: "float*", count: 4096, role: out}
  loads: &checked {<<: *plain, function: loads<false>, check: {against: plain}}
  loads_hastily: {<<: *checked, function: loads<true>}
  stores: {<<: *checked, function: stores<false>}
  stores_hastily: {<<: *checked, function: stores<true>}
matrix: {kernel: [loads, loads_hastily, stores, stores_hastily]}
