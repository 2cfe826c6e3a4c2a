#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sdk/jit/ptx/ptx.hpp"
#include "sdk/workload/grid.hpp"

namespace gpusweep {
namespace sdk {

// Among which threads of a block something may differ.
enum class spread : std::uint8_t { none, between_warps, within_warps };

// Which of a kernel's instructions all threads of a block run together. It errs toward divergence.
class divergence {
 public:
  divergence(const ptx_function& kernel, const dimensions& threads);

  // Of whether threads run this instruction of this block.
  spread of_running(std::size_t block, const ptx_instruction& instruction) const;

  // What a register is a copy of, if only one `mov` writes it. Else the operand itself.
  std::string value_of(const std::string& operand) const;

  // Whether a loop's end depends on what another block may write meanwhile.
  bool polls() const;

 private:
  bool propagate(std::size_t block);
  spread of_name(const std::string& name) const;
  spread of_result(const ptx_instruction& instruction) const;
  bool picks_whole_warps(const ptx_instruction& instruction) const;

  const ptx_function* kernel_;
  dimensions threads_;
  std::vector<std::vector<std::size_t>> dependent_;
  std::vector<spread> blocks_;
  std::map<std::string, spread> registers_;
  std::map<std::string, std::vector<const ptx_instruction*>> writers_;
  std::set<std::string> polled_;
};

}  // namespace sdk
}  // namespace gpusweep
