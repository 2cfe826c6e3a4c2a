#pragma once

#include <stdexcept>
#include <string>

#include "kernels/copy.hpp"
#include "kernels/empty.hpp"
#include "kernels/fma.hpp"
#include "kernels/matmul.hpp"
#include "kernels/matrix_add.hpp"
#include "kernels/reduce.hpp"
#include "kernels/spin.hpp"
#include "kernels/stencil.hpp"
#include "kernels/vector_add.hpp"
#include "kernels/write_index.hpp"

namespace gpusweep {
namespace kernels {

template <class... Kernels>
struct kernel_list {};

// The values of `kernel` in sdk/axes.yaml.
using all = kernel_list<empty, write_index, spin, copy, vector_add, matrix_add, fma,
                        reduction<tree_into_scratch>, reduction<tree_in_place>,
                        reduction<serial_loop>, stencil, matmul>;

// `Maker::make<Kernel>()` for the kernel of that name.
template <class Maker>
typename Maker::result make_named(const std::string& name, kernel_list<> /*none left*/) {
  throw std::invalid_argument("this build of the plugin has no kernel " + name);
}

template <class Maker, class First, class... Rest>
typename Maker::result make_named(const std::string& name, kernel_list<First, Rest...> /*left*/) {
  if (name == First::name()) return Maker::template make<First>();
  return make_named<Maker>(name, kernel_list<Rest...>());
}

}  // namespace kernels
}  // namespace gpusweep
