#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/cell.hpp"

namespace gpusweep {

// Text in which {name} stands for a parameter's value, and {{name}} for "{name}". Any other brace
// is plain text, as is a shell's ${name}.
class text_template {
 public:
  explicit text_template(std::string_view text = "");

  // One in which no brace has a meaning.
  static text_template verbatim(std::string_view text) {
    text_template made;
    made.texts_.front() = text;
    return made;
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  // All of it but the names.
  [[nodiscard]] std::string plain_text() const { return join(texts_, " "); }

  // The cell must have them all. Nothing in a value has a meaning.
  [[nodiscard]] std::string filled(const cell& values) const;

 private:
  std::vector<std::string> texts_;  // before each name, and after the last
  std::vector<std::string> names_;
};

}  // namespace gpusweep
