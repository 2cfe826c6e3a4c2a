#include "base/unicode.hpp"

#include <utf8proc.h>
#include <algorithm>
#include <cstdlib>
#include <memory>

namespace gpusweep {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

bool is_control(utf8proc_int32_t point) {
  const utf8proc_category_t category = utf8proc_category(point);
  const bool sets_direction = point == 0x061C || point == 0x200E || point == 0x200F ||
                              (point >= 0x202A && point <= 0x202E) ||
                              (point >= 0x2066 && point <= 0x2069);
  return sets_direction || category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP;
}

}  // namespace

std::string printable(std::string_view text, std::string_view kept) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c >= ' ' && c < 0x7F; }))
    return std::string(text);
  std::string shown;
  while (!text.empty()) {
    utf8proc_int32_t point = -1;
    const utf8proc_ssize_t size = utf8proc_iterate(bytes_of(text), std::ssize(text), &point);
    std::string_view character =
        text.substr(0, static_cast<std::size_t>(std::max<utf8proc_ssize_t>(size, 1)));
    text.remove_prefix(character.size());
    if (size < 0) {
      character = "\uFFFD";
    } else if (is_control(point) && kept.find(character) == std::string_view::npos) {
      character = " ";
    }
    shown += character;
  }
  return shown;
}

std::string caseless(const std::string& name) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> folded(
      utf8proc_NFKC_Casefold(bytes_of(name)), std::free);
  return folded ? reinterpret_cast<const char*>(folded.get()) : name;
}

}  // namespace gpusweep
