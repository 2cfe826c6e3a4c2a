# gpusweep finds this file from any directory below it. Paths are relative to it.
database: gpusweep.db

# What `plan` and `run` take when they are given no path.
experiments: [.]

# Directories with your own plugins.
# plugin_paths: [plugins]

# `local` (GPU 0) and `cpu` need no entry.
# targets:
#   second-card: {gpu: 1, cpus: [4, 5], env: {CUDA_DEVICE_MAX_CONNECTIONS: 32}}
