description: Does a camera's filter keep its deadline beside cuBLAS?
plugin: sharing
kernels:
  debayer:
    source: ../kernels/filter.cu
    function: camera::debayer
    parameters: {width: 1280, height: 720}
    threads: [32, 8]
    extent: [width, height]
    args:
      - {name: raw, type: "const uint8_t*", count: [width, height], pitched: true}
      - {name: raw_stride, type: size_t, value: raw.stride}
      - {name: gray, type: "float*", count: [width, height], pitched: true, role: out}
      - {name: stride, type: size_t, value: gray.stride}
      - {name: width, type: int, value: width}
      - {name: height, type: int, value: height}
  blur_simple: &blur
    source: ../kernels/filter.cu
    function: camera::blur_simple
    defines: {RADIUS: 1}
    threads: [32, 8]
    extent: [width, height]
    args:
      - {name: gray, type: "const float*", count: [width, height], pitched: true}
      - {name: blurred, type: "float*", count: [width, height], pitched: true, role: out}
      - {name: stride, type: size_t, value: gray.stride}
      - {name: width, type: int, value: width}
      - {name: height, type: int, value: height}
  blur:
    <<: *blur
    function: camera::blur
    shared_bytes: 4 * (threads.x + 2 * RADIUS) * (threads.y + 2 * RADIUS)
  filter:
    sequence: [debayer, blur]
    check: {against: [debayer, blur_simple]}
  matmul_tiled:
    source: ../kernels/matmul.cu
    parameters: {n: 2048}
    threads: [16, 16]
    extent: [n, n]
    args:
      - &a {name: a, type: "const float*", count: [n, n]}
      - &b {name: b, type: "const float*", count: [n, n]}
      - &c {name: c, type: "float*", count: [n, n], role: out}
      - &n {name: n, type: unsigned, value: n}
  cublas:
    source: ../calls/gemm.cu
    call: run_gemm
    libraries: [cublas]
    args: [*a, *b, *c, *n, {name: stream, type: cudaStream_t}]
    check: {against: matmul_tiled}
matrix:
  kernel: filter
  period: 2ms
  deadline: 1ms
  neighbour: cublas
  isolation: [alone, priority, partition]
measure: {rounds: 5, max_samples: 250}
expect:
  - claim: With SMs of its own, the filter keeps its deadline
    metric: response_time
    statistic: p99.9
    of: {isolation: partition}
    below: 1ms
