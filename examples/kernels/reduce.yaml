description: A templated reduction, by type and block size
kernels:
  reduce:
    source: reduce.cu
    function: reduce<T, BLOCK>
    parameters: {T: float, BLOCK: 256}
    threads: BLOCK
    extent: elements
    flops: elements
    args:
      - {name: values, type: "const T*", count: elements}
      - {name: sums, type: "T*", count: blocks, role: out}
      - {name: n, type: unsigned, value: elements}
    check: {against: reduce_simple, compare: sum}
  reduce_simple:
    source: reduce.cu
    function: reduce_simple<T>
    args:
      - {name: values, type: "const T*", count: elements}
      - {name: sums, type: "T*", count: threads, role: out}
      - {name: n, type: unsigned, value: elements}
matrix:
  kernel: reduce
  T: [float, double, int]
  BLOCK: [128, 512]
  blocks: [auto, 4/sm]
