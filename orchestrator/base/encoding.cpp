#include "base/encoding.hpp"

#include <fmt/format.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/istreamwrapper.h>
#include <rapidjson/stringbuffer.h>
#include <sstream>

#include "base/error.hpp"

namespace gpusweep {

// RapidJSON's streams tell the encoding and convert it. Unlike ICU, they add no tables to a static
// build.
struct text_reader::state {
  explicit state(std::istream& from) : bytes(&from), wrapped(from), units(wrapped) {}

  std::istream* bytes;
  rapidjson::IStreamWrapper wrapped;
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::IStreamWrapper> units;
};

text_reader::text_reader(std::istream& bytes, std::string file)
    : state_(std::make_shared<state>(bytes)), file_(std::move(file)) {}

std::string text_reader::next() {
  auto& units = state_->units;
  rapidjson::StringBuffer piece;
  while (piece.GetSize() < piece_bytes && (units.Peek() != 0 || state_->bytes->good())) {
    unsigned point = 0;
    if (!rapidjson::AutoUTF<unsigned>::Decode(units, &point) || point == 0) {
      throw input_error(fmt::format("{}:{}:{}: this is not UTF-8 text; save the file as UTF-8",
                                    file_, line_, column_));
    }
    if (point == '\r' && units.Peek() == '\n') continue;
    if (point == '\r') point = '\n';
    rapidjson::UTF8<>::Encode(piece, point);
    line_ += point == '\n' ? 1 : 0;
    column_ = point == '\n' ? 1 : column_ + 1;
  }
  if (state_->bytes->bad())
    throw input_error(
        fmt::format("{}: can't read it: {}", file_, std::generic_category().message(errno)));
  return {piece.GetString(), piece.GetSize()};
}

std::string decode_text(const std::string& bytes, std::string_view file) {
  std::istringstream stream(bytes);
  text_reader reader(stream, std::string(file));
  std::string text;
  for (std::string piece = reader.next(); !piece.empty(); piece = reader.next()) text += piece;
  return text;
}

}  // namespace gpusweep
