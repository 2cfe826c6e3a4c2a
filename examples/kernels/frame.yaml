description: A kernel that takes a texture and a struct, and reads a constant table
kernels:
  filter:
    source: frame.cu
    parameters: {width: 1920, height: 1080}
    extent: [width, height]
    symbols:
      - {name: weights, type: float, count: 3}
    args:
      - {name: image, type: cudaTextureObject_t, texel: float, count: [width, height]}
      - name: to
        type: frame
        fields:
          - {name: size, type: int2, value: [width, height]}
          - {name: pixels, type: "float*", count: [width, height], role: out}
    check: {against: filter_simple}
  filter_simple:
    source: frame.cu
    extent: width * height
    args:
      - {name: image, type: "const float*", count: [width, height]}
      - {name: weights, type: "const float*", count: 3}
      - {name: pixels, type: "float*", count: [width, height], role: out}
      - {name: width, type: int, value: width}
      - {name: height, type: int, value: height}
matrix:
  kernel: filter
  threads: [[32, 8]]
