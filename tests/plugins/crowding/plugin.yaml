name: crowding
description: Says that its workers may open together, and logs what each does. It measures nothing.
parameters:
  id: {type: count, default: 0}
  group: {type: count, default: 0, scope: process}
  fault: {description: From the third round on., type: choice, values: [none, crash, greedy], default: none}
metrics:
  pid: {unit: count, better: neither}
