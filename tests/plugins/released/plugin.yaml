name: released
description: Written as for release 0.1.0. Its readings are test data, not measurements.
metrics:
  reading: {decides: true}
  own_trace: {traced: true}
