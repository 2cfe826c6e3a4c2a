name: copying
description: Times a subject that is no kernel, but a call of cudaMemcpyAsync.
axes: true
parameters:
  bytes_short: {description: How much it fails to copy., type: count, default: 0}
metrics:
  total_time: {decides: true}
