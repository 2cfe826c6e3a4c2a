name: one_stream
description: Reports whether its worker was promised one stream. It measures nothing.
axes: true
metrics:
  promised: {unit: count, better: neither}
