#pragma once

#include <nlohmann/json.hpp>
#include <vector>

#include "base/error.hpp"

namespace gpusweep {

// What is wrong with a value of a parsed file, which json_file can turn into a line and a column.
class json_fault : public input_error {
 public:
  json_fault(const std::string& cause, const nlohmann::json& value)
      : input_error(cause), values{&value} {}

  // What was being read, the innermost first. They are only compared, since some may be gone.
  std::vector<const nlohmann::json*> values;
};

// Without the library's number in front.
inline std::string cause_of(const nlohmann::json::exception& error) {
  const std::string_view message = error.what();
  return std::string(message.substr(message.find("] ") + 2));
}

// Calls `read` with the value, and makes any error in that a json_fault.
template <class Read>
auto read_at(const nlohmann::json& value, const Read& read) {
  try {
    return read(value);
  } catch (json_fault& fault) {
    fault.values.push_back(&value);
    throw;
  } catch (const input_error& error) {
    throw json_fault(error.what(), value);
  } catch (const nlohmann::json::exception& error) {
    throw json_fault(cause_of(error), value);
  }
}

}  // namespace gpusweep
