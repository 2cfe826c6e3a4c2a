if(GPUSWEEP_HAS_CUDA)
  add_executable(device_copy programs/device_copy.cpp)
  target_link_libraries(device_copy PRIVATE gpusweep_sdk_cuda)
endif()

add_executable(generate_nights programs/generate_nights.cpp)
target_link_libraries(generate_nights PRIVATE gpusweep_exchange)

add_executable(rank_parameters programs/rank_parameters.cpp)
target_link_libraries(rank_parameters PRIVATE gpusweep_explain gpusweep_store)

add_executable(generate_trace programs/generate_trace.cpp)
target_link_libraries(generate_trace PRIVATE gpusweep_store)
