#include "model/text_template.hpp"

namespace gpusweep {
namespace {

// The name of the "{name}" with which the text starts, if it does.
std::string_view name_at_start(std::string_view text) {
  if (!text.starts_with('{')) return "";
  const std::size_t end = text.find_first_of("{}", 1);
  if (end == std::string_view::npos || text[end] != '}') return "";
  const std::string_view name = text.substr(1, end - 1);
  return is_plain(name, "_") && !is_digits(name.substr(0, 1)) ? name : "";
}

}  // namespace

text_template::text_template(std::string_view text) : texts_(1) {
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const std::string_view inner = name_at_start(rest.substr(1));
    const std::string_view name = name_at_start(rest);
    if (!inner.empty() && rest[0] == '$') {
      texts_.back() += rest.substr(0, inner.size() + 3);
      at += inner.size() + 3;
    } else if (!inner.empty() && rest[0] == '{' && rest.substr(inner.size() + 3).starts_with('}')) {
      texts_.back() += rest.substr(1, inner.size() + 2);
      at += inner.size() + 4;
    } else if (!name.empty()) {
      names_.emplace_back(name);
      texts_.emplace_back();
      at += name.size() + 2;
    } else {
      texts_.back() += text[at++];
    }
  }
}

std::string text_template::filled(const cell& values) const {
  std::string text = texts_.front();
  for (std::size_t i = 0; i < names_.size(); ++i)
    text.append(values.find(names_[i])->text).append(texts_[i + 1]);
  return text;
}

}  // namespace gpusweep
