#include "cli/command.hpp"

#include <fmt/format.h>

#include "base/quantity.hpp"

namespace gpusweep {

format arguments::style(format otherwise) const {
  return parsed("--format", [](const auto& name) { return parse_named<format>(name, "format"); })
      .value_or(otherwise);
}

std::optional<std::int64_t> arguments::integer(const std::string& name, std::int64_t least,
                                               std::int64_t most) const {
  const auto value = parsed(name, parse_count);
  if (value && (*value < least || *value > most)) {
    throw input_error(
        fmt::format("{} must be from {} to {}, not {}", name, least, most, one(name)));
  }
  return value;
}

}  // namespace gpusweep
