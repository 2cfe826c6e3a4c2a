#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "base/encoding.hpp"

namespace gpusweep {

struct json_file {
  nlohmann::json root;
  // Set if the text stops short. `root` then has what came before, with null for the value that was
  // open three levels down.
  std::string cut_short;
};

// Reads JSON, with NaN and Infinity as null, since benchmarks write those. `take` is offered each
// element of a list at the top as soon as it is whole, and what it takes isn't kept. Throws an
// input_error without the file's name.
json_file read_json(text_reader text, const std::function<bool(const nlohmann::json&)>& take);

}  // namespace gpusweep
