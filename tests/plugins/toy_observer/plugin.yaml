name: toy_observer
description: Has a loop that writes to fresh pages, and an observer that counts the faults.
parameters:
  pages: {type: count, default: 1, description: That one turn writes to.}
metrics:
  turn_time: {decides: true}
