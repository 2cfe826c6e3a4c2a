description: A CUB reduction and a Thrust sort, each checked on the host
kernels:
  cub_sum:
    source: primitives.cu
    call: cub_sum
    args:
      - &values {name: values, type: "const int*", count: elements, range: [0, 15]}
      - &sum {name: sum, type: "int*", count: 1, role: out}
      - &n {name: n, type: int, value: elements}
      - {name: space, type: "uint8_t*", count: 2^20, role: scratch}
      - {name: space_bytes, type: size_t, value: space.count}
      - &stream {name: stream, type: cudaStream_t}
    check: {against: host_sum}
  thrust_sort:
    source: primitives.cu
    call: thrust_sort
    args:
      - &keys {name: keys, type: "int*", count: elements, role: inout, range: [0, 2^30], reset: true}
      - *n
      - *stream
    check: {against: host_sort}
  host_sum: {source: primitives.cu, call: host_sum, on_host: true, args: [*values, *sum, *n]}
  host_sort: {source: primitives.cu, call: host_sort, on_host: true, args: [*keys, *n]}
matrix:
  include:
    - {kernel: cub_sum, elements: 2^25}
    - {kernel: thrust_sort, elements: 2^22}
