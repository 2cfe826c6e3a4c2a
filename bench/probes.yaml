kernels:
  copy: &gather
    source: probes.cu
    function: gather
    threads: 256
    extent: 2^26
    args:
      - &x {name: x, type: const float*, count: 2^26, role: in, fill: 0.0114889}
      - &y {name: y, type: float*, count: 2^26, role: out}
      - &stride {name: stride, type: unsigned, value: 1}
  strided:
    <<: *gather
    extent: 2^22
    args: [*x, {<<: *y, count: 2^22}, {<<: *stride, value: 16}]
  arithmetic:
    source: probes.cu
    function: multiply_add<1024>
    threads: 256
    extent: 2^22
    args: [{<<: *y, count: 2^22}]
  chain:
    source: probes.cu
    threads: 32
    args: [{<<: *y, count: 32}, {name: steps, type: int, value: 1000}]
matrix: {kernel: [copy, strided, arithmetic, chain]}
