#pragma once

#include <functional>
#include <map>
#include <string>

namespace gpusweep::test {

// Each takes any bytes. Refusing them is fine; it throws only if the parser broke a promise.
const std::map<std::string, std::function<void(const std::string&)>>& fuzzed_parsers();

}  // namespace gpusweep::test
