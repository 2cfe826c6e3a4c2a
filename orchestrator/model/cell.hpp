#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/manifest.hpp"

namespace gpusweep {

// One combination of parameter values.
struct cell {
  std::string key;                    // the settings that differ from their defaults, sorted
  std::vector<setting_ptr> settings;  // every parameter that applies, in the manifest's order

  [[nodiscard]] const setting* find(std::string_view name) const;
  [[nodiscard]] std::string params_json() const;

  // Like the key, but with the defaults too. parse_settings() reads it back.
  [[nodiscard]] std::string settings_text() const;
};

// Fills in defaults, drops what doesn't apply, and derives the key. Of two settings of one
// parameter the later counts. Settings that the manifest doesn't declare are kept.
cell make_cell(const manifest& plugin, std::span<const setting_ptr> given);

// Whether the axes give it a single stream, and its kernel is no host function, which may make
// more.
bool has_one_stream(const manifest& plugin, const cell& which);

// For each parameter of the type `kernel`, its name and a cell with that kernel. Such a cell has
// the file's own parameters, each axis AXIS from the parameter NAME_AXIS, and defaults for the
// rest.
std::vector<std::pair<std::string, cell>> further_kernels(const manifest& plugin,
                                                          const cell& which);

// The cells, and after them those.
std::vector<cell> with_further_kernels(const manifest& plugin, std::vector<cell> cells);

// Parameter names with their values as cell keys spell them.
using value_map = std::map<std::string, std::string, std::less<>>;

value_map parse_settings(std::string_view text);

// The cell whose settings_text() is `text`.
cell parse_cell(const manifest& plugin, std::string_view text);

}  // namespace gpusweep
