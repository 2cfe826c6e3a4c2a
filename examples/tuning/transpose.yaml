description: The best tile for a transpose on the CPU, at two sizes
plugin: command
command:
  files: [../program/Makefile, ../program/src]
  build: [make, -C, ../program, "TILE={tile}"]
  run: [../program/transpose, "{size}"]
  parameters: {tile: 1, size: 512}
  metrics:
    latency: {pattern: 'latency: ([0-9.]+) ms', unit: ms}
matrix:
  tile: {from: 1, to: 256, step: 1}
  size: [512, 2048]
tune: {over: tile, minimise: latency, budget: 24}
