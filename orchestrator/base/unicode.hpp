#pragma once

#include <string>
#include <string_view>

namespace gpusweep {

// The text with a space for each character that could drive a terminal or reorder a line, unless it
// is among `kept`. A byte that is no UTF-8 becomes U+FFFD.
std::string printable(std::string_view text, std::string_view kept = "");

// Equal for names that differ only in letter case or Unicode form.
std::string caseless(const std::string& name);

}  // namespace gpusweep
