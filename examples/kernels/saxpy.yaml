kernels:
  saxpy:
    source: saxpy.cu
    defines: {UNROLL: 1}
    extent: ceil(elements / UNROLL)
    flops: 2 * elements
    args: &args
      - {name: n, type: int, value: elements}
      - {name: a, type: float, value: 2}
      - {name: x, type: "float*", count: elements, role: in, fill: random}
      - {name: y, type: "float*", count: elements, role: inout, fill: 1}
    check: {against: saxpy_simple, rtol: 1e-6}
  saxpy_simple: {source: saxpy.cu, extent: elements, args: *args}
matrix: {kernel: saxpy, UNROLL: [1, 4], memory: [device, managed], elements: 2^20}
