#pragma once

#include <map>
#include <string>

// An experiment's file as a run stores it.
namespace gpusweep {

struct concealed_text {
  // The file, with a stand-in for each value of `command.env` that isn't harmless and for each
  // secret elsewhere. Concealing it again changes nothing.
  std::string text;
  std::map<std::string, std::string> originals;  // what each stand-in replaced
};

// It also learns the file's variables.
concealed_text conceal_text(const std::string& file_text);

// Puts back what `source` has for the stand-ins of `stored`. Throws input_error if it lacks one.
std::string reveal_text(const std::string& stored, const concealed_text& source);

bool has_stand_ins(const std::string& text);

}  // namespace gpusweep
