#pragma once

#include <optional>

#include "experiment/draft/source_stream.hpp"

namespace gpusweep {

// What a name stands for at one place of a source, and all that may change it. Whatever isn't
// plainly a read counts as a change.
struct variable_uses {
  // The declaration, or an assignment.
  struct write {
    std::size_t name;
    std::optional<std::size_t> member;  // 0 to 2, for x to z
    std::string operation;              // "*" in *=
    std::size_t value;                  // its first token; or the ( or { after a declared name
    bool always_runs;                   // on the way to that place
  };

  std::vector<write> writes;  // those before that place, from the declaration on
  bool is_dim3 = false;

  // Nothing but these writes, each run at most once and in this order, can give it its value.
  bool is_followed = true;
};

// None if no declaration of that name is in scope there.
std::optional<variable_uses> uses_of(const source_stream& source, const std::string& name,
                                     std::size_t place);

}  // namespace gpusweep
