description: A camera's frame through two kernels, launched, as a graph, and resident
plugin: roundtrip
kernels:
  debayer:
    source: filter.cu
    function: camera::debayer
    parameters: {width: 1280, height: 720}
    extent: [width, height]
    args:
      - {name: raw, type: "const uint8_t*", count: [width, height], pitched: true}
      - {name: raw_stride, type: size_t, value: raw.stride}
      - {name: gray, type: "float*", count: [width, height], pitched: true, role: out}
      - {name: stride, type: size_t, value: gray.stride}
      - {name: width, type: int, value: width}
      - {name: height, type: int, value: height}
  blur_simple: &blur
    source: filter.cu
    function: camera::blur_simple
    defines: {RADIUS: 1}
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
matrix:
  kernel: filter
  grid: {blocks: auto, threads: [32, 8]}
  RADIUS: [1, 3]
  dispatch: [launch, graph, persistent]
