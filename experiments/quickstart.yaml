# yaml-language-server: $schema=../schema/experiment.schema.json
#
# A first look at a machine. It fits a Jetson TK1, and its `device` cells also run on `--target cpu`,
# which shows at what size the GPU starts to pay.
description: A light and a heavy kernel at two sizes, with the data resident or copied
matrix:
  kernel: [vector_add, fma]
  elements: [2^14, 2^20]
  memory: [device, pinned]
