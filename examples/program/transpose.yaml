description: Which tile suits a transposition? The program is built for each, and prints its own times
plugin: command
command:
  files: [Makefile, src]
  build: [make, "TILE={tile}"]
  run: [./transpose, "{size}"]
  parameters: [tile, size]
  metrics:
    latency: {pattern: 'latency: ([0-9.]+) ms', unit: ms}
matrix: {tile: [1, 8, 256], size: [128, 2048]}
require: [tile <= size]
