# The runtime's folders, and which others each may use. The Makefile beside this includes it and
# runtime/CMakeLists.txt parses it, so keep to comments and lines of the form `name = words`.
# A folder's sources are the .cpp and .cu files in it, and in the folders directly below it.

standard = 11

protocol.uses =
support.uses =
handoff.uses =
agent.uses = protocol support
sdk/api.uses = protocol support
worker.uses = sdk/api
sdk/workload.uses = sdk/api
kernels.uses = sdk/workload
kernel_spec.uses = protocol sdk/workload
audit.uses = kernel_spec
sdk/jit.uses = handoff kernels kernel_spec
sdk/cupti.uses = sdk/api
sdk/counters.uses = sdk/cupti
sdk/energy.uses = sdk/api
sdk/sanitizer.uses = sdk/api
program_spec.uses = protocol support
sdk/program.uses = program_spec sdk/cupti sdk/sanitizer
launcher.uses = protocol support
injection.uses = sdk/cupti
what_if.uses = protocol support
sdk/cpu.uses = kernels kernel_spec sdk/cupti sdk/energy
sdk/cuda.uses = audit sdk/jit sdk/counters sdk/energy sdk/sanitizer

# Each of these folders has a main.cpp, and becomes the program gpusweep-FOLDER.
programs = agent launcher worker

# Each of these has an entry.cpp, and becomes the library gpusweep-FOLDER.so beside them.
libraries = injection what_if

# These come into a program before its own libraries. So they export only what their exports.map
# lists, and hold their own C++ library where the compiler has one: the program's may be newer.
preloaded = what_if

# Every plugin may use these, beside its backend's folder.
sdk = sdk/jit sdk/cupti sdk/program

# These run nothing in a timed loop, so a target compiles each as one file, which halves its time.
joined = agent audit kernel_spec launcher program_spec sdk/energy sdk/jit sdk/program sdk/sanitizer
