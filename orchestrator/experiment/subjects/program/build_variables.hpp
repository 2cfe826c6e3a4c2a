#pragma once

#include "experiment/subjects/program/own_program.hpp"

namespace gpusweep {

// Its arguments, with spaces between them.
std::string text_of(const own_program::command& command);

// Whether it stands there as a whole, and not as part of a longer name.
bool has_word(std::string_view text, std::string_view word);

// Whether the program's build may read this variable of its environment. Any tool may read any
// variable, so that is so unless something shows that it is meant for the running program alone.
bool build_may_read(const own_program& program, const std::string& variable,
                    const text_template& value);

}  // namespace gpusweep
