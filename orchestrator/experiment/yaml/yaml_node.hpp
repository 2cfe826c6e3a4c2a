#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace gpusweep::yaml {

struct node;
using node_ptr = std::shared_ptr<const node>;

struct entry {
  node_ptr key;
  node_ptr value;
};

enum class kind : std::uint8_t { null, scalar, list, mapping };

// A YAML value that knows where it was written. Aliases and merges are already resolved, and
// scalars are plain text: their parameter gives them a type.
struct node {
  kind type = kind::null;
  std::string text;
  std::vector<node_ptr> items;
  std::vector<entry> entries;
  std::shared_ptr<const std::string> file;
  std::size_t line = 1;
  std::size_t column = 1;

  // "file:line:column"
  [[nodiscard]] std::string where() const;
  [[noreturn]] void fail(std::string_view cause) const;

  // These fail unless the node has that shape. `what` names it in the message.
  [[nodiscard]] const std::string& scalar(std::string_view what) const;
  [[nodiscard]] const std::vector<entry>& mapping(std::string_view what) const;

  // A list's items; any other node counts as a list of itself.
  [[nodiscard]] std::vector<const node*> as_list() const;

  // Calls `action`, and adds this node's position to its input_error.
  template <class Action>
  auto locate(Action action) const {
    try {
      return action();
    } catch (const input_error& error) {
      fail(error.what());
    }
  }

  // Reads a scalar with one of the parse functions.
  template <class Parse>
  auto read(std::string_view what, Parse parse) const {
    const std::string& value = scalar(what);
    return locate([&] { return parse(value); });
  }

  [[nodiscard]] int integer(std::string_view what, int least, int most) const;
  [[nodiscard]] bool boolean(std::string_view what) const;
};

// A mapping with a fixed set of keys, in any letter case. Any other key is an error.
class fields {
 public:
  fields(const node& source, std::string_view what, const std::vector<std::string>& keys);

  [[nodiscard]] const node* find(const std::string& key) const;
  [[nodiscard]] const node& at(const std::string& key) const;
  [[nodiscard]] std::string text_or(const std::string& key, const std::string& otherwise) const;

  [[nodiscard]] bool flag(const std::string& key, bool otherwise = false) const;

  // What `parse` makes of the text under a key, if there is one.
  template <class Parse>
  auto parsed(const std::string& key, Parse parse) const {
    const node* value = find(key);
    return value != nullptr ? std::optional(value->read(key, parse)) : std::nullopt;
  }

  // The items or entries under a key that may be missing or left empty.
  [[nodiscard]] std::vector<const node*> list(const std::string& key) const;
  [[nodiscard]] std::vector<entry> mapping(const std::string& key) const;

 private:
  const node* source_;
  std::string what_;
  std::map<std::string, const node*> values_;
};

}  // namespace gpusweep::yaml
