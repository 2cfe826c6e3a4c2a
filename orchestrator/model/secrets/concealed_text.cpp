#include "model/secrets/concealed_text.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>
#include <array>
#include <deque>
#include <span>
#include <sstream>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/secrets/secrets.hpp"
#include "protocol/secrets.hpp"

namespace gpusweep {
namespace {

constexpr std::string_view yaml_blanks = " \t\r\n";

struct written_variable {
  std::string name;
  std::string value;
};

// Finds where the values of `command.env` are written, through any aliases and merges. The text may
// come from an import, so this asks no more of it than to be YAML.
class variable_finder : public YAML::EventHandler {
 public:
  std::multimap<std::size_t, written_variable> find(const std::string& text) {
    std::istringstream stream(text);
    try {
      YAML::Parser parser(stream);
      // On a stray comma the parser yields empty documents for ever.
      for (std::size_t left = text.size(); left > 0 && parser.HandleNextDocument(*this);) --left;
    } catch (const YAML::Exception&) {  // NOLINT(bugprone-empty-catch): what it has read counts
    }
    for (item* document : root_.items) follow(*document, std::array{"command", "env"});
    return std::move(found_);
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(mark, anchor); }
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t anchor) override {
    open_.back()->items.push_back(anchors_.at(anchor));
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    add(mark, anchor).text = value;
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(&add(mark, anchor));
    open_.back()->is_list = true;
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(&add(mark, anchor));
  }
  void OnSequenceEnd() override { open_.pop_back(); }
  void OnMapEnd() override { open_.pop_back(); }

 private:
  struct item {
    std::size_t position = 0;
    std::string text;
    std::vector<item*> items;  // of a mapping, keys and values in turn
    bool is_list = false;
    bool was_followed = false;
  };

  item& add(const YAML::Mark& mark, YAML::anchor_t anchor) {
    item& made = all_.emplace_back();
    made.position = static_cast<std::size_t>(std::max(mark.pos, 0));
    open_.back()->items.push_back(&made);
    return *(anchors_[anchor] = &made);
  }

  void follow(item& from, std::span<const char* const> keys) {
    if (std::exchange(from.was_followed, true)) return;
    for (item* merged : from.is_list ? from.items : std::vector<item*>()) follow(*merged, keys);
    for (std::size_t i = 0; !from.is_list && i + 1 < from.items.size(); i += 2) {
      const std::string& key = from.items[i]->text;
      item& value = *from.items[i + 1];
      if (key == "<<") {
        follow(value, keys);
      } else if (keys.empty()) {
        found_.insert({value.position, {key, value.text}});
      } else if (fold(key) == keys.front()) {
        follow(value, keys.subspan(1));
      }
    }
  }

  std::deque<item> all_;
  item root_;
  std::vector<item*> open_{&root_};
  std::map<YAML::anchor_t, item*> anchors_;
  std::multimap<std::size_t, written_variable> found_;
};

// A scalar's position is that of its anchor or tag, if it has one.
std::size_t start_of_scalar(const std::string& text, std::size_t at) {
  while (at < text.size() && (text[at] == '&' || text[at] == '!'))
    at = text.find_first_not_of(yaml_blanks, text.find_first_of(yaml_blanks, at));
  return std::min(at, text.size());
}

// Without quotes, the text differs from the value only in its blanks.
std::size_t end_of_scalar(const std::string& text, std::size_t at, const std::string& value) {
  const char first = text[at];
  if (first == '"' || first == '\'') {
    for (++at; at < text.size(); ++at) {
      if (first == '"' ? text[at] == '\\' : text.compare(at, 2, "''") == 0) {
        ++at;
      } else if (text[at] == first) {
        return at + 1;
      }
    }
    return text.size();
  }
  if (first == '|' || first == '>') at = std::min(text.find('\n', at), text.size());
  for (const char c : value) {
    if (yaml_blanks.find(c) == std::string_view::npos)
      at = std::min(text.find_first_not_of(yaml_blanks, at), text.size() - 1) + 1;
  }
  return at;
}

// "{batch}" passes on what the cell's name says anyway.
bool is_only_parameter(const std::string& value) {
  return value.starts_with('{') && value.ends_with('}') &&
         is_plain(value.substr(1, value.size() - 2), "_");
}

// Where a line's comment starts, or npos.
std::size_t start_of_comment(std::string_view line) {
  char quote = '\0';
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool starts_word =
        at == 0 || std::string_view(" \t[{,").find(line[at - 1]) != std::string_view::npos;
    if (quote != '\0') {
      if (line[at] == quote) quote = '\0';
    } else if (starts_word && line[at] == '#') {
      return at;
    } else if (starts_word && (line[at] == '"' || line[at] == '\'')) {
      quote = line[at];
    }
  }
  return std::string::npos;
}

// Where the value starts in a comment that is a line of `env`, or npos.
std::size_t start_of_commented_value(const std::string& line, std::size_t comment, bool is_in_env) {
  const std::size_t start = std::min(line.find_first_not_of("# \t", comment), line.size());
  const std::size_t sign = line.find_first_of(":=", start);
  if (sign == std::string::npos) return sign;
  const std::string name = line.substr(start, sign - start);
  const std::size_t value = line.find_first_not_of(" \t\r", sign + 1);
  if (value == std::string::npos || !is_plain(name, "_") || name == "TODO" || name == "NOTE")
    return std::string::npos;
  const bool is_capitals = std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
  const bool starts_sentence = !is_capitals && name[0] >= 'A' && name[0] <= 'Z';
  const bool is_variable = (is_in_env && !starts_sentence) || fold(name) == "env" ||
                           protocol::is_secret_name(name) ||
                           (is_capitals && name.find('_') != std::string::npos);
  return is_variable && !is_harmless(name, std::string(trim(line.substr(value))))
             ? value
             : std::string::npos;
}

// YAML's parser skips comments, so this goes by the lines and their indentation.
std::string with_commented_values_replaced(
    const std::string& text, const std::function<std::string(const std::string&)>& replace) {
  std::vector<std::string> lines = split(text, '\n');
  std::size_t env_column = std::string::npos;
  for (std::string& line : lines) {
    const std::size_t column = line.find_first_not_of("# \t\r");
    if (column == std::string::npos) continue;
    const std::size_t comment = start_of_comment(line);
    if (column <= env_column && comment > column) env_column = std::string::npos;
    const std::size_t value =
        start_of_commented_value(line, comment, env_column != std::string::npos);
    if (lower(line.substr(column, 4)) == "env:") env_column = column;
    if (value == std::string::npos) continue;
    const std::size_t size = line.find_last_not_of(" \t\r") + 1 - value;
    line.replace(value, size, replace(line.substr(value, size)));
  }
  return join(lines, "\n");
}

bool is_in_comment(const std::string& text, std::size_t at) {
  const std::size_t start = text.rfind('\n', at) + 1;
  return start_of_comment(std::string_view(text).substr(start, at - start)) != std::string::npos;
}

std::size_t next_stand_in(const std::string& text, std::size_t from) {
  const std::string example = stand_in_for("");
  const std::string start = example.substr(0, example.find('-') + 1);
  for (from = text.find(start, from);
       from != std::string::npos && !is_stand_in(text.substr(from, example.size()));)
    from = text.find(start, from + 1);
  return from;
}

}  // namespace

concealed_text conceal_text(const std::string& file_text) {
  concealed_text made;
  const auto hide = [&](const std::string& original) {
    std::string stand_in = stand_in_for(original);
    if (stand_in != original) made.originals[stand_in] = original;
    return stand_in;
  };
  const std::string text = replace_all(file_text, "\u00A0", " ");  // as the experiment was read
  std::size_t copied = 0;
  if (lower(text).find("env") != std::string::npos) {
    for (const auto& [position, variable] : variable_finder().find(text)) {
      if (is_only_parameter(variable.value)) continue;
      learn_variable(variable.name, variable.value);
      const std::size_t start = start_of_scalar(text, position);
      if (is_harmless(variable.name, variable.value) || start < copied) continue;
      const std::size_t end = end_of_scalar(text, start, variable.value);
      made.text += text.substr(copied, start - copied) + hide(text.substr(start, end - start));
      copied = end;
    }
  }
  made.text = with_secrets_replaced(
      with_commented_values_replaced(made.text + text.substr(copied), hide), hide);
  if (made.originals.empty()) made.text = file_text;
  return made;
}

std::string reveal_text(const std::string& stored, const concealed_text& source) {
  const std::size_t size = stand_in_for("").size();
  std::string made;
  std::size_t copied = 0;
  for (std::size_t at = next_stand_in(stored, 0); at != std::string::npos;
       at = next_stand_in(stored, copied)) {
    const std::string stand_in = stored.substr(at, size);
    const auto original = source.originals.find(stand_in);
    if (original == source.originals.end() && source.text.find(stand_in) == std::string::npos &&
        !is_in_comment(stored, at)) {
      throw input_error(
          fmt::format("the value that line {} had as the run began is no longer there",
                      std::ranges::count(stored.substr(0, at), '\n') + 1));
    }
    made += stored.substr(copied, at - copied) +
            (original != source.originals.end() ? original->second : stand_in);
    copied = at + size;
  }
  return made + stored.substr(copied);
}

bool has_stand_ins(const std::string& text) {
  return next_stand_in(text, 0) != std::string::npos;
}

}  // namespace gpusweep
