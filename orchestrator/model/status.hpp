#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "model/enum_names.hpp"

namespace gpusweep {

enum class cell_status : std::uint8_t {
  pending,
  ok,
  unsupported,
  wrong_result,
  error,
  crashed,
  timeout
};
constexpr auto enum_names(cell_status /*tag*/) {
  return std::to_array<std::string_view>(
      {"pending", "ok", "unsupported", "wrong_result", "error", "crashed", "timeout"});
}

// An unsupported cell is a fact about the target, not a failure.
constexpr bool is_failure(cell_status status) {
  return status != cell_status::pending && status != cell_status::ok &&
         status != cell_status::unsupported;
}

enum class run_status : std::uint8_t { running, complete, interrupted };
constexpr auto enum_names(run_status /*tag*/) {
  return std::to_array<std::string_view>({"running", "complete", "interrupted"});
}

enum class run_kind : std::uint8_t { full, partial, confirmation };
constexpr auto enum_names(run_kind /*tag*/) {
  return std::to_array<std::string_view>({"full", "partial", "confirmation"});
}

enum class run_source : std::uint8_t { measured, imported, published };
constexpr auto enum_names(run_source /*tag*/) {
  return std::to_array<std::string_view>({"measured", "imported", "published"});
}

enum class claim_verdict : std::uint8_t { holds, fails, inconclusive, not_applicable };
constexpr auto enum_names(claim_verdict /*tag*/) {
  return std::to_array<std::string_view>({"holds", "fails", "inconclusive", "not_applicable"});
}

// From the most pressing to the least. `unconfirmed` was a suspect that didn't repeat.
enum class change_verdict : std::uint8_t {
  broken,
  regressed,
  changed,
  improved,
  fixed,
  removed,
  unconfirmed
};
constexpr auto enum_names(change_verdict /*tag*/) {
  return std::to_array<std::string_view>(
      {"broken", "regressed", "changed", "improved", "fixed", "removed", "unconfirmed"});
}

}  // namespace gpusweep
