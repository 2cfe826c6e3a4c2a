#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Keeps secrets, and values of the environment, out of all that is stored or shown. As in a CI
// system, a secret is masked from the moment that the process learns of it. Any thread may call
// these.
namespace gpusweep {

// A variable that an experiment or a target sets. This process's own are known from the start.
void learn_variable(const std::string& name, const std::string& value);

// With *** for each secret.
std::string masked(const std::string& text);

// For what a program has printed. It also masks the learnt values that are no secrets, except for
// short ones and paths.
std::string masked_output(const std::string& text);

// Of the values that masked_output() masks although they are no secrets. By these a worker knows
// them among its variables.
std::vector<std::string> digests_of_hidden_values();

// As masked(), for a file, in which `replace` gives the text for each secret.
std::string with_secrets_replaced(const std::string& text,
                                  const std::function<std::string(const std::string&)>& replace);

// Whether the value may be passed on: a setting of CUDA's that explains a figure, or a few letters
// or digits under a name that doesn't suggest a secret.
bool is_harmless(const std::string& name, const std::string& value);

// "hidden-1a2b3c", which changes with the value. It is too short to give away more than a hint.
std::string stand_in_for(std::string_view value);
bool is_stand_in(std::string_view text);

// A fact's value as it is stored, which is a stand-in for a variable that isn't harmless. It learns
// that variable.
std::string concealed_fact(const std::string& name, const std::string& value);

}  // namespace gpusweep
