// Prints each GPU's compute capability, as in "87". Old toolkits have no -arch=native.
#include <cuda_runtime_api.h>
#include <iostream>

int main() {
  cudaDeviceProp properties;
  for (int i = 0; cudaGetDeviceProperties(&properties, i) == cudaSuccess; ++i)
    std::cout << properties.major << properties.minor << '\n';
}
