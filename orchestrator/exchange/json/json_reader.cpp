#include "exchange/json/json_reader.hpp"

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <charconv>
#include <cmath>

#include "exchange/json/json_place.hpp"
#include "exchange/json/json_stream.hpp"

namespace gpusweep {
namespace {

using nlohmann::json;

constexpr std::size_t most_json_bytes = std::size_t{1} << 30U;
constexpr std::size_t most_levels = 64;
constexpr const char* too_long = "one run, or one file of another tool, is over the limit of 1 GiB";

// Adds the steps that lead to `wanted` to the path, if it is there.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than most_levels
bool find_path(const json& from, const json* wanted, json_path& path) {
  if (&from == wanted) return true;
  if (!from.is_structured()) return false;
  for (const auto& [key, value] : from.items()) {
    path.push_back(key);
    if (find_path(value, wanted, path)) return true;
    path.pop_back();
  }
  return false;
}

// `path` is that of `within`.
std::string placed(const json_fault& fault, const json& within, json_path path, std::istream& bytes,
                   const std::string& file) {
  for (const json* each : fault.values) {
    if (find_path(within, each, path) && !path.empty())
      return fmt::format("at {}: {}", place_in_json(bytes, file, path), fault.what());
  }
  return fault.what();
}

// RapidJSON calls the methods that hide its own.
// NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)
class tree_builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, tree_builder> {
 public:
  // `take` also gets the element's index.
  tree_builder(json& root, std::function<bool(const json&, std::size_t)> take)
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
    if (open_.size() == 1 && root_->is_array() &&
        take_(root_->back(), taken_ + root_->size() - 1)) {
      root_->erase(root_->size() - 1);
      ++taken_;
    }
    return true;
  }

  // NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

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
  std::function<bool(const json&, std::size_t)> take_;
  std::size_t taken_ = 0;
  std::vector<json*> open_;
  std::string key_;
};

}  // namespace

json_file read_json(std::istream& bytes, const std::string& file,
                    const std::function<bool(const json&)>& take) {
  json_file parsed;
  json_stream characters(text_reader(bytes, file));
  characters.allow(most_json_bytes, too_long);
  const auto offer = [&](const json& element, std::size_t index) {
    try {
      const bool is_taken = take(element);
      if (is_taken) characters.allow(most_json_bytes, too_long);
      return is_taken;
    } catch (const json_fault& fault) {
      const json_path path{std::to_string(parsed.documents.size() - 1), std::to_string(index)};
      throw input_error(placed(fault, element, path, bytes, file));
    }
  };
  for (rapidjson::Reader parser; !characters.has_ended(); characters.skip_any_of(" \t\n")) {
    tree_builder builder(parsed.documents.emplace_back(), offer);
    if (!parser.Parse<json_parse_flags>(characters, builder).IsError()) continue;
    const std::string place = fmt::format("parse error at {}: ", characters.place());
    if (!characters.has_ended())
      throw input_error(place + rapidjson::GetParseError_En(parser.GetParseErrorCode()));
    builder.drop_unfinished();
    parsed.cut_short = place + "the file ends before its JSON does";
  }
  return parsed;
}

std::string with_place(const json_fault& fault, const json_file& parsed, std::istream& bytes,
                       const std::string& file) {
  return placed(fault, parsed.documents, {}, bytes, file);
}

}  // namespace gpusweep
