#include "base/encoding.hpp"

#include <fmt/format.h>
#include <rapidjson/encodedstream.h>
#include <sstream>

#include "base/error.hpp"

namespace gpusweep {

namespace {

// A file's bytes from its start, as RapidJSON reads them. Each keeps its own place in the file.
// NOLINTBEGIN(readability-identifier-naming)
class byte_stream {
 public:
  using Ch = char;

  explicit byte_stream(std::istream& file) : file_(&file) { refill(); }

  [[nodiscard]] const char* Peek4() const { return held_.size() >= 4 ? held_.data() : nullptr; }
  char Take() {
    if (next_ == held_.size()) refill();
    return has_ended() ? '\0' : held_[next_++];
  }
  [[nodiscard]] bool has_ended() const { return held_.empty(); }
  [[nodiscard]] bool has_failed() const { return file_->bad(); }

 private:
  void refill() {
    offset_ += std::ssize(held_);
    next_ = 0;
    held_.resize(text_reader::piece_bytes);
    file_->clear(file_->rdstate() & std::ios::badbit);
    file_->seekg(offset_).read(held_.data(), std::ssize(held_));
    held_.resize(static_cast<std::size_t>(file_->gcount()));
  }

  std::istream* file_;
  std::streamoff offset_ = 0;
  std::string held_;
  std::size_t next_ = 0;
};
// NOLINTEND(readability-identifier-naming)

struct string_sink {
  // NOLINTNEXTLINE(readability-identifier-naming): the name that RapidJSON calls
  void Put(char byte) { text += byte; }

  std::string text;
};

}  // namespace

// RapidJSON's streams tell the encoding and convert it. Unlike ICU, they add no tables to a static
// build.
struct text_reader::state {
  explicit state(std::istream& from) : bytes(from), units(bytes) {}

  byte_stream bytes;
  rapidjson::AutoUTFInputStream<unsigned, byte_stream> units;
};

text_reader::text_reader(std::istream& bytes, std::string file)
    : state_(std::make_shared<state>(bytes)), file_(std::move(file)) {}

std::string text_reader::next() {
  auto& units = state_->units;
  string_sink piece;
  while (piece.text.size() < piece_bytes && (units.Peek() != 0 || !state_->bytes.has_ended())) {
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
  if (state_->bytes.has_failed())
    throw input_error(
        fmt::format("{}: can't read it: {}", file_, std::generic_category().message(errno)));
  return std::move(piece.text);
}

std::string decode_text(const std::string& bytes, std::string_view file) {
  std::istringstream stream(bytes);
  text_reader reader(stream, std::string(file));
  std::string text;
  for (std::string piece = reader.next(); !piece.empty(); piece = reader.next()) text += piece;
  return text;
}

}  // namespace gpusweep
