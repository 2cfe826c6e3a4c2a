name: pairing
description: Has a second kernel, and hands that one's cell to a second worker. It measures nothing.
axes: true
parameters:
  other: {type: kernel, default: spin}
  other_duration: {type: duration, default: 2ms, applies_when: {other: spin}}
  fate: {description: Of the second worker., type: choice, values: [fine, crash, wrong, hang], default: fine}
metrics:
  reading: {unit: count, better: neither}
  late: {description: 100 in the first round and 0 in the others., unit: "%", summary: mean}
