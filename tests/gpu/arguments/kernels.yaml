kernels:
  simple: &simple
    source: kernels.cu
    threads: 128
    blocks: 16
    args:
      - &x {name: x, type: "const float*", count: 2048}
      - &y {name: y, type: "float*", count: 2048, role: out}
  nested:
    <<: &checked {<<: *simple, check: {against: simple}}
    args:
      - name: all
        type: job
        fields: [*x, *y, {name: through, type: line, fields: [{name: terms, type: double, value: [2, 1]}]}]
  symbolic:
    <<: *checked
    symbols: [{name: terms, type: float, fill: 2 - i}, {name: source, type: "const float*", count: 2048, fill: i / 2}]
    args: [*y]
    check: {against: of_halves}
  of_halves: {<<: *simple, function: simple, args: [{<<: *x, fill: i / 2}, *y]}
  textured:
    <<: *checked
    args:
      - {name: x, type: cudaTextureObject_t, texel: float, count: [128, 16]}
      - {name: ones, type: cudaTextureObject_t, texel: float, count: 128, fill: 1}
      - {name: y, type: cudaSurfaceObject_t, texel: float, count: [128, 16], role: out}
  narrow:
    <<: *checked
    args: [*x, {name: two, type: "const bf16*", count: 2048, fill: 2}, {name: one, type: "const fp8*", count: 2048, fill: 1}, *y]
  aliased:
    <<: *checked
    args:
      - *x
      - {name: again, type: "const float*", same_as: x}
      - {name: none, type: "const float*", value: null}
      - {name: order, type: "const int*", count: 2048, fill: i * 7 % 2048}
      - *y
  together: {<<: *checked, cooperative: true, args: [*x, {name: between, type: "float*", count: 2048, role: scratch}, *y]}
  roomy: {<<: *checked, shared_bytes: 65536}
  clustered: {<<: *checked, cluster: 2}
