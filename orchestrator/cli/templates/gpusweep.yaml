# gpusweep finds this file from any directory below it. Paths are relative to it.
database: gpusweep.db

# What `plan` and `run` take when they are given no path.
experiments: [.]

# Directories with your own plugins.
# plugin_paths: [plugins]

# `local` (GPU 0) and `cpu` need no entry.
# targets:
#   orin: {ssh: nvidia@orin.lab, before: sudo jetson_clocks}   # then: gpusweep deploy orin
#   cluster: {slurm: {partition: gpu, gres: "gpu:1", jobs: 4}}
#   second-card: {gpu: 1, cpus: [4, 5], env: {CUDA_DEVICE_MAX_CONNECTIONS: 32}}

# For `gpusweep nightly`, which `gpusweep schedule --at 02:30 --install` runs every night.
# nightly:
#   pull: true      # first fast-forward this repository
#   deploy: true    # to targets whose deployment is stale
#   on_regression: mail -s "gpusweep found a change" "$USER"
