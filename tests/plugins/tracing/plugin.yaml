name: tracing
description: Plays kernels to the stand-in for CUPTI. Its readings are test data, not measurements.
parameters:
  id: {type: count, default: 0}
  blocks: {description: One kernel of so many takes the place of the two., type: count, default: 0}
  fault: {type: choice, values: [none, crash, lost, skewed], default: none}
metrics:
  reading: {description: How many cells its process had traced before., unit: count, decides: true}
  start_delay: {traced: true}
  traced_time: {traced: true}
  finish_delay: {traced: true}
