name: pacing
description: Reports ten made-up frames, of which one misses its deadline. It measures nothing.
metrics:
  response_time: {decides: true}
  allowed_time: {better: neither, clock: none}
series:
  response_time: {limit: allowed_time}
