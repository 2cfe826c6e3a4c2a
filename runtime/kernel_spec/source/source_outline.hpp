#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

// What a CUDA file seems to declare, read without a compiler. It serves drafts and the lists in
// error messages. Nothing that is launched depends on it.
namespace gpusweep {
namespace sdk {

struct declaration {
  std::string type;  // "const float*"
  std::string name;
  std::vector<std::string> extents;  // of an array
  std::string initial;               // what follows `=`
};

struct function_outline {
  std::string name;  // with its namespaces
  bool is_kernel = false;
  bool is_device = false;
  std::vector<declaration> template_parameters;
  std::vector<declaration> parameters;
  std::vector<std::string> body;  // its tokens
};

struct source_outline {
  void add(const std::string& text);

  // Of a struct by any of its names. Null if it isn't known.
  const std::vector<declaration>* fields_of(const std::string& type) const;

  std::vector<function_outline> functions;  // those that have a body
  std::vector<declaration> symbols;         // __constant__ and __device__ variables
  std::map<std::string, std::vector<declaration>> structs;
  std::map<std::string, std::string> aliases;  // typedefs, constants and plain macros
  std::set<std::string> words;                 // every token
};

}  // namespace sdk
}  // namespace gpusweep
