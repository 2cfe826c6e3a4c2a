#pragma once

#include <functional>
#include <istream>
#include <nlohmann/json.hpp>

#include "exchange/json/json_fault.hpp"

namespace gpusweep {

struct json_file {
  nlohmann::json documents = nlohmann::json::array();  // most files have one
  // Set if the text stops short. The last document then has what came before, with null for the
  // value that was open three levels down.
  std::string cut_short;
};

// Reads JSON, with NaN and Infinity as null, since benchmarks write those. `take` is offered each
// element of a list at the top as soon as it is whole, and what it takes isn't kept. Throws an
// input_error with its place, but without the file's name.
json_file read_json(std::istream& bytes, const std::string& file,
                    const std::function<bool(const nlohmann::json&)>& take);

// The message of a fault in what read_json() gave for these bytes, with its place in front.
std::string with_place(const json_fault& fault, const json_file& parsed, std::istream& bytes,
                       const std::string& file);

}  // namespace gpusweep
