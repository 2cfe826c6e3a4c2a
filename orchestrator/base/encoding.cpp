#include "model/encoding.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <sstream>
#include <utility>

#include "model/error.hpp"
#include "model/text.hpp"

namespace gpusweep {

std::string text_reader::from_utf16(std::string bytes) {
  const std::size_t high = is_big_endian_ ? 0 : 1;
  // The second half of a surrogate pair belongs with the first.
  if (bytes.size() == piece_bytes &&
      (static_cast<unsigned char>(bytes[piece_bytes - 2 + high]) & 0xFCU) == 0xD8U) {
    for (char c = 0; bytes.size() < piece_bytes + 2 && bytes_->get(c);) bytes += c;
  }
  std::u16string units;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const unsigned upper = static_cast<unsigned char>(bytes[i + high]);
    units += static_cast<char16_t>(upper << 8U | static_cast<unsigned char>(bytes[i + 1 - high]));
  }
  const auto damaged =
      fmt::format("{}:{}:1: the UTF-16 text is damaged; save it as UTF-8", file_, line_);
  if (bytes.size() % 2 != 0) throw input_error(damaged);
  try {
    return boost::locale::conv::utf_to_utf<char>(units, boost::locale::conv::stop);
  } catch (const boost::locale::conv::conversion_error&) {
    throw input_error(damaged);
  }
}

void text_reader::require_utf8(const std::string& text) {
  namespace utf = boost::locale::utf;
  for (auto next = text.begin(); next != text.end(); ++column_) {
    const auto point = utf::utf_traits<char>::decode(next, text.end());
    if (point == utf::illegal || point == utf::incomplete || point == 0) {
      throw input_error(fmt::format("{}:{}:{}: this is not UTF-8 text; save the file as UTF-8",
                                    file_, line_, column_));
    }
    if (point == '\n') {
      ++line_;
      column_ = 0;
    }
  }
}

std::string text_reader::read_piece() {
  std::string bytes(piece_bytes, '\0');
  bytes.resize(static_cast<std::size_t>(bytes_->read(bytes.data(), piece_bytes).gcount()));
  if (bytes_->bad())
    throw input_error(
        fmt::format("{}: can't read it: {}", file_, std::generic_category().message(errno)));
  if (is_first_ && bytes.size() >= 2) {
    // Without a mark, UTF-16 shows by the zero half of its first, ASCII, character.
    is_utf16_ = (bytes[0] == 0) != (bytes[1] == 0) || bytes.starts_with("\xFF\xFE") ||
                bytes.starts_with("\xFE\xFF");
    is_big_endian_ = bytes[0] == 0 || bytes[0] == '\xFE';
  }
  if (is_utf16_) return from_utf16(std::move(bytes));
  for (int i = 0; i < 3 && (static_cast<unsigned>(bytes_->peek()) & 0xC0U) == 0x80U; ++i)
    bytes += static_cast<char>(bytes_->get());
  return bytes;
}

// A piece is only empty at the end, since any other has more than a mark or half a line ending.
std::string text_reader::next() {
  std::string text = read_piece();
  if (std::exchange(is_first_, false) && text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (std::exchange(after_return_, text.ends_with('\r')) && text.starts_with('\n'))
    text.erase(0, 1);
  text = replace_all(std::move(text), "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  require_utf8(text);
  return text;
}

std::string decode_text(const std::string& bytes, std::string_view file) {
  std::istringstream stream(bytes);
  text_reader reader(stream, std::string(file));
  std::string text;
  for (std::string piece = reader.next(); !piece.empty(); piece = reader.next()) text += piece;
  return text;
}

}  // namespace gpusweep
