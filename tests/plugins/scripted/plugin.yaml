name: scripted
description: Does as its parameters say. Its readings are test data, not measurements.
parameters:
  behaviour:
    type: choice
    values: [fine, crash, exit, hang, wrong, throw, unsupported, chatty, nan, undeclared, silent,
             garbage, endless_line, half_record]
    default: fine
  from_round: {description: It behaves well before this round., type: count, default: 1}
  sleep: {type: duration, default: 0}
  id: {type: count, default: 0, own_worker: 77}
  level: {description: Round r reads level + (r - 1) * slope., type: real, default: 10}
  slope: {type: real, default: 0}
  group: {type: count, default: 0, scope: process}
metrics:
  reading: {decides: true}
  pid: {unit: count, better: neither}
  cores: {description: How many the measuring thread may run on., unit: count, better: neither}
build: {cpu: [scripted.cpp]}
series:
  steps: {unit: count}
