#include "exchange/json_reader.hpp"

// RapidJSON 1.1 learns that its stack is too small by adding to a pointer that starts as null.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#include <rapidjson/internal/stack.h>
#pragma clang attribute pop
#endif

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <charconv>
#include <cmath>

#include "base/error.hpp"

namespace gpusweep {
namespace {

using nlohmann::json;

constexpr std::size_t most_json_bytes = std::size_t{1} << 30U;
constexpr std::size_t most_levels = 64;

// These two are as RapidJSON's parser wants them. nlohmann's own refuses NaN.
// NOLINTBEGIN(readability-identifier-naming,readability-convert-member-functions-to-static)
class character_stream {
 public:
  using Ch = char;

  explicit character_stream(text_reader text) : text_(std::move(text)) { refill(); }

  [[nodiscard]] char Peek() const { return piece_[next_]; }
  char Take() {
    const char taken = Peek();
    if (!has_ended() && ++next_ == piece_.size()) refill();
    return taken;
  }
  [[nodiscard]] std::size_t Tell() const { return next_; }
  // Only for parsing in place.
  char* PutBegin() { return nullptr; }
  void Put(char /*unused*/) {}
  std::size_t PutEnd(char* /*unused*/) { return 0; }

  [[nodiscard]] bool has_ended() const { return piece_.empty(); }
  [[nodiscard]] std::ptrdiff_t line() const {
    return line_ + std::ranges::count(piece_.substr(0, next_), '\n');
  }
  void forget() { held_ = 0; }

 private:
  void refill() {
    line_ = line();
    next_ = 0;
    piece_ = text_.next();
    held_ += piece_.size();
    if (held_ > most_json_bytes)
      throw input_error("one run, or one file of another tool, is over the limit of 1 GiB");
  }

  text_reader text_;
  std::string piece_;
  std::size_t next_ = 0;
  std::ptrdiff_t line_ = 1;
  std::size_t held_ = 0;
};

// RapidJSON calls the methods that hide its own.
// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
class tree_builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, tree_builder> {
 public:
  tree_builder(json& root, std::function<bool(const json&)> take)
      : root_(&root), take_(std::move(take)) {}

  bool Null() { return add(nullptr) != nullptr; }
  bool Bool(bool value) { return add(value) != nullptr; }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    return add(std::string(text, size)) != nullptr;
  }
  bool RawNumber(const char* text, unsigned size, bool /*copy*/) {
    std::int64_t whole = 0;
    if (const auto read = std::from_chars(text, text + size, whole);
        read.ptr == text + size && read.ec == std::errc{})
      return add(whole) != nullptr;
    double real = NAN;
    std::from_chars(text, text + size, real);
    return add(std::isfinite(real) ? json(real) : json()) != nullptr;
  }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    key_.assign(text, size);
    return true;
  }
  bool StartObject() { return open(json::object()); }
  bool StartArray() { return open(json::array()); }
  bool EndArray(unsigned /*count*/) {
    open_.pop_back();
    return true;
  }
  bool EndObject(unsigned /*count*/) {
    open_.pop_back();
    if (open_.size() == 1 && root_->is_array() && take_(root_->back()))
      root_->erase(root_->size() - 1);
    return true;
  }

  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  void drop_unfinished() {
    if (open_.size() > 2) *open_[2] = nullptr;
  }

 private:
  json* add(json value) {
    if (open_.empty()) return &(*root_ = std::move(value));
    json& parent = *open_.back();
    return &(parent.is_array() ? parent.emplace_back(std::move(value))
                               : parent[key_] = std::move(value));
  }

  bool open(json value) {
    if (open_.size() >= most_levels)
      throw input_error(
          fmt::format("the JSON nests deeper than the limit of {} levels", most_levels));
    open_.push_back(add(std::move(value)));
    return true;
  }

  json* root_;
  std::function<bool(const json&)> take_;
  std::vector<json*> open_;
  std::string key_;
};
// NOLINTEND(readability-identifier-naming,readability-convert-member-functions-to-static)

}  // namespace

json_file read_json(text_reader text, const std::function<bool(const json&)>& take) {
  json_file file;
  character_stream characters(std::move(text));
  tree_builder builder(file.root, [&](const json& element) {
    const bool is_taken = take(element);
    if (is_taken) characters.forget();
    return is_taken;
  });
  rapidjson::Reader parser;
  constexpr unsigned flags =
      unsigned{rapidjson::kParseNanAndInfFlag} | unsigned{rapidjson::kParseNumbersAsStringsFlag};
  if (!parser.Parse<flags>(characters, builder).IsError()) return file;
  const std::string place = fmt::format("parse error at line {}: ", characters.line());
  if (!characters.has_ended())
    throw input_error(place + rapidjson::GetParseError_En(parser.GetParseErrorCode()));
  builder.drop_unfinished();
  file.cut_short = place + "the file ends before its JSON does";
  return file;
}

}  // namespace gpusweep
