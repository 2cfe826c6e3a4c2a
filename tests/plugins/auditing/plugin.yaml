name: auditing
description: Acts as a GPU's plugin does towards baselines, risks and the sanitizer. It measures nothing.
axes: true
metrics:
  reading: {decides: true}
  rounds_seen: {description: How many rounds its memo knows of., unit: count, better: neither}
  rounds_at_end: {description: The same in a pass after the last., unit: count, better: neither, pass: sustained}
