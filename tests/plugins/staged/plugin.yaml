name: staged
description: >-
  Plays a sequence to the stand-in for CUPTI: debayer for 4 us, then blur twice. Its readings are test
  data, not measurements.
parameters:
  parts: {type: choice, values: [stages, kernels, fused], default: stages}
  blur: {description: The first blur's time. The second takes 2 us., type: duration, default: 10us}
metrics:
  total: {decides: true}
  traced_time: {traced: true}
