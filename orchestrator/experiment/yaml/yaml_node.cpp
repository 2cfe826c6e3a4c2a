#include "experiment/yaml/yaml_node.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "base/quantity.hpp"
#include "model/parameter.hpp"

namespace gpusweep::yaml {

std::string node::where() const {
  return fmt::format("{}:{}:{}", *file, line, column);
}

void node::fail(std::string_view cause) const {
  throw input_error(fmt::format("{}: {}", where(), cause));
}

const std::string& node::scalar(std::string_view what) const {
  if (type == kind::null) fail(fmt::format("{} has no value", what));
  if (type != kind::scalar) {
    fail(
        fmt::format("{} takes one value, not a {}", what, type == kind::list ? "list" : "mapping"));
  }
  return text;
}

const std::vector<entry>& node::mapping(std::string_view what) const {
  if (type != kind::mapping) {
    const bool lacks_space = text.find(':') != std::string::npos;
    fail(fmt::format("{} must be a mapping of `key: value` pairs{}", what,
                     lacks_space ? "; put a space after the colon" : ""));
  }
  return entries;
}

std::vector<const node*> node::as_list() const {
  if (type != kind::list) return {this};
  return transformed(items, [](const node_ptr& item) { return item.get(); });
}

int node::integer(std::string_view what, int least, int most) const {
  const std::int64_t value = read(what, parse_count);
  if (value < least || value > most) {
    fail(fmt::format("{} must be from {} to {}, not {}", what, least, most, text));
  }
  return static_cast<int>(value);
}

bool node::boolean(std::string_view what) const {
  parameter flag;
  flag.name = what;
  flag.type = parameter_type::boolean;
  return read(what, [&](const std::string& value) { return flag.parse(value)->text == "true"; });
}

fields::fields(const node& source, std::string_view what, const std::vector<std::string>& keys)
    : source_(&source), what_(what) {
  for (const auto& [key, value] : source.mapping(what)) {
    const std::string name = fold(key->text);
    if (std::ranges::find(keys, name) == keys.end()) {
      key->fail(
          fmt::format("unknown key {} in {}{}", json_quote(key->text), what, suggest(name, keys)));
    }
    if (!values_.emplace(name, value.get()).second) {
      key->fail(fmt::format("duplicate key {}", json_quote(key->text)));
    }
  }
}

const node* fields::find(const std::string& key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? nullptr : found->second;
}

const node& fields::at(const std::string& key) const {
  const node* value = find(key);
  if (value == nullptr) source_->fail(fmt::format("{} needs the key \"{}\"", what_, key));
  return *value;
}

std::string fields::text_or(const std::string& key, const std::string& otherwise) const {
  const node* value = find(key);
  return value == nullptr ? otherwise : std::string(trim(value->scalar(key)));
}

bool fields::flag(const std::string& key, bool otherwise) const {
  return find(key) != nullptr ? at(key).boolean(key) : otherwise;
}

std::vector<const node*> fields::list(const std::string& key) const {
  const node* value = find(key);
  if (value == nullptr || value->type == kind::null) return {};
  return value->as_list();
}

std::vector<entry> fields::mapping(const std::string& key) const {
  const node* value = find(key);
  if (value == nullptr || value->type == kind::null) return {};
  return value->mapping(key);
}

}  // namespace gpusweep::yaml
