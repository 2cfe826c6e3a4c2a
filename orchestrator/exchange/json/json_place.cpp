#include "exchange/json/json_place.hpp"

#include "exchange/json/json_stream.hpp"

namespace gpusweep {
namespace {

// Stops the parser at a path. RapidJSON calls the methods that hide its own.
// NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)
class path_seeker : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, path_seeker> {
 public:
  path_seeker(const json_stream& characters, const json_path& wanted)
      : characters_(&characters), wanted_(&wanted) {}

  bool Default() { return start_value() && end_token(); }
  bool StartObject() { return open(false); }
  bool StartArray() { return open(true); }
  bool EndObject(unsigned /*count*/) { return close(); }
  bool EndArray(unsigned /*count*/) { return close(); }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    path_.back().assign(text, size);
    return end_token();
  }

  // Where the token before the value ends.
  [[nodiscard]] std::size_t offset() const { return offset_; }

 private:
  bool start_value() {
    if (levels_.back().is_list) path_.back() = std::to_string(levels_.back().count++);
    return path_ != *wanted_;
  }
  bool end_token() {
    offset_ = characters_->Tell();
    return true;
  }
  bool open(bool is_list) {
    if (!start_value()) return false;
    levels_.push_back({is_list, 0});
    path_.emplace_back();
    return end_token();
  }
  bool close() {
    levels_.pop_back();
    path_.pop_back();
    return end_token();
  }

  struct level {
    bool is_list;
    std::size_t count;
  };

  const json_stream* characters_;
  const json_path* wanted_;
  std::vector<level> levels_{{true, 0}};  // the file is a list of documents
  json_path path_{""};
  std::size_t offset_ = 0;
};
// NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

}  // namespace

std::string place_in_json(std::istream& bytes, const std::string& file, const json_path& path) {
  json_stream characters(text_reader(bytes, file));
  path_seeker seeker(characters, path);
  rapidjson::Reader parser;
  for (bool goes_on = true; goes_on;)
    goes_on = !parser.Parse<json_parse_flags>(characters, seeker).IsError();

  json_stream again(text_reader(bytes, file));
  while (!again.has_ended() && again.Tell() < seeker.offset()) again.Take();
  again.skip_any_of(" \t\n,:");
  if (path.size() == 1) return again.place();
  return again.place() + " (/" + join({path.begin() + 1, path.end()}, "/") + ")";
}

}  // namespace gpusweep
