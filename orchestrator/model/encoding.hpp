#pragma once

#include <string>
#include <string_view>

namespace gpusweep {

// Turns a text file as editors and spreadsheets save it (UTF-8 or UTF-16, with or without a byte
// order mark, any line ending) into UTF-8 with "\n". Other encodings can't be told apart, so they
// are an input_error that names `file` and the line.
std::string decode_text(std::string bytes, std::string_view file);

}  // namespace gpusweep
