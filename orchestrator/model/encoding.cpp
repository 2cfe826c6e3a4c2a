#include "model/encoding.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

#include "model/error.hpp"
#include "model/text.hpp"

namespace gpusweep {
namespace {

std::string from_utf16(std::string_view bytes, bool big_endian, std::string_view file) {
  std::u16string units;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const unsigned first = static_cast<unsigned char>(bytes[i]);
    const unsigned second = static_cast<unsigned char>(bytes[i + 1]);
    units += static_cast<char16_t>(big_endian ? first << 8U | second : second << 8U | first);
  }
  const auto damaged = fmt::format("{}:1:1: the UTF-16 text is damaged; save it as UTF-8", file);
  if (bytes.size() % 2 != 0) throw input_error(damaged);
  try {
    return boost::locale::conv::utf_to_utf<char>(units, boost::locale::conv::stop);
  } catch (const boost::locale::conv::conversion_error&) {
    throw input_error(damaged);
  }
}

void require_utf8(const std::string& text, std::string_view file) {
  namespace utf = boost::locale::utf;
  std::size_t line = 1;
  std::size_t column = 1;
  for (auto next = text.begin(); next != text.end(); ++column) {
    const auto point = utf::utf_traits<char>::decode(next, text.end());
    if (point == utf::illegal || point == utf::incomplete || point == 0) {
      throw input_error(fmt::format("{}:{}:{}: this is not UTF-8 text; save the file as UTF-8",
                                    file, line, column));
    }
    if (point == '\n') {
      ++line;
      column = 0;
    }
  }
}

}  // namespace

std::string decode_text(std::string bytes, std::string_view file) {
  // Without a mark, UTF-16 shows by the zero half of its first, ASCII, character.
  const bool half_zero = bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0);
  if (half_zero || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    bytes = from_utf16(bytes, bytes[0] == 0 || bytes[0] == '\xFE', file);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  bytes = replace_all(std::move(bytes), "\r\n", "\n");
  std::ranges::replace(bytes, '\r', '\n');
  require_utf8(bytes, file);
  return bytes;
}

}  // namespace gpusweep
