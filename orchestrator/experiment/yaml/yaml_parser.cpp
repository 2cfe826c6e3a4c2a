// Builds our own tree from yaml-cpp's parser events. Its tree doesn't merge `<<`, accepts duplicate
// keys and cycles, and has no limits.
#include "experiment/yaml/yaml_parser.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>
#include <algorithm>
#include <cerrno>
#include <fstream>
#include <set>
#include <sstream>
#include <system_error>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace gpusweep::yaml {
namespace {

// The text being parsed. Turns yaml-cpp's byte offsets into lines and columns of characters.
class source_text {
 public:
  source_text(std::string text, const std::string& file)
      : text_(std::move(text)), file_(std::make_shared<const std::string>(file)) {
    node place;
    for (const char byte : text_) {
      places_.emplace_back(place.line, place.column);
      place.column = byte == '\n' ? 1 : place.column + text_width({&byte, 1});
      place.line += byte == '\n' ? 1 : 0;
    }
    places_.emplace_back(place.line, place.column);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

  [[nodiscard]] node node_at(std::size_t offset) const {
    node made;
    made.file = file_;
    std::tie(made.line, made.column) = places_[std::min(offset, text_.size())];
    return made;
  }

  // yaml-cpp reads some tab-indented files, but into the wrong structure.
  void refuse_tab_indentation() const {
    std::size_t start = 0;
    for (const std::string& line : split(text_, '\n')) {
      const auto content = line.find_first_not_of(" \t");
      if (content != std::string::npos && line[content] != '#' && line.find('\t') < content)
        node_at(start + line.find('\t')).fail("a tab is used for indentation; use spaces");
      start += line.size() + 1;
    }
  }

  // yaml-cpp lets an unclosed quote swallow the rest of the file.
  void refuse_unclosed_quote(std::size_t offset) const {
    const auto start = text_.find_first_of("\"'|>", offset);
    if (start == std::string::npos || text_[start] == '|' || text_[start] == '>') return;
    const char quote = text_[start];
    for (std::size_t i = start + 1; i < text_.size(); ++i) {
      const bool escape = quote == '"' ? text_[i] == '\\' : text_.compare(i, 2, "''") == 0;
      if (escape) {
        ++i;
      } else if (text_[i] == quote) {
        return;
      }
    }
    node_at(start).fail("this quote is never closed");
  }

 private:
  std::string text_;
  std::shared_ptr<const std::string> file_;
  std::vector<std::pair<std::size_t, std::size_t>> places_;
};

std::size_t offset_of(const YAML::Mark& mark) {
  return static_cast<std::size_t>(std::max(mark.pos, 0));
}

// Word processors turn quotes into curly ones, which YAML takes as part of the text.
std::string without_curly_quotes(const std::string& text) {
  constexpr std::size_t width = 3;
  const bool quoted = (text.starts_with("\u201C") && text.ends_with("\u201D")) ||
                      (text.starts_with("\u2018") && text.ends_with("\u2019"));
  return quoted ? text.substr(width, text.size() - 2 * width) : text;
}

// Turns a mapping's alternating keys and values into entries. Its own keys win over merged ones,
// and earlier merges over later ones.
void pair_up(node& mapping) {
  std::set<std::string> keys;
  std::vector<entry> written;
  for (std::size_t i = 0; i + 1 < mapping.items.size(); i += 2) {
    const node& key = *mapping.items[i];
    if (key.type != kind::scalar) key.fail("a key must be a name; is there a stray comma?");
    if (!keys.insert(key.text).second) key.fail("duplicate key " + json_quote(key.text));
    written.push_back({mapping.items[i], mapping.items[i + 1]});
  }
  mapping.items.clear();
  for (const entry& each : written) {
    if (each.key->text != "<<") {
      mapping.entries.push_back(each);
      continue;
    }
    for (const node* merged : each.value->as_list()) {
      for (const entry& inherited : merged->mapping("what `<<` merges")) {
        if (keys.insert(inherited.key->text).second) mapping.entries.push_back(inherited);
      }
    }
  }
}

class tree_builder : public YAML::EventHandler {
 public:
  explicit tree_builder(const source_text& source) : source_(&source) {}

  std::vector<node_ptr> take_documents() { return std::move(documents_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // On a stray comma the parser yields empty documents for ever, without moving on.
    if (mark.pos == last_start_) at(mark).fail("unexpected character; is there a stray comma?");
    last_start_ = mark.pos;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    node empty = at(mark);
    // The mark is that of the next token, often lines away, so point at the key instead.
    if (!open_.empty() && open_.back().value.type == kind::mapping &&
        open_.back().value.items.size() % 2 == 1) {
      empty.line = open_.back().value.items.back()->line;
      empty.column = open_.back().value.items.back()->column;
    }
    add_leaf(std::move(empty), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const bool quoted = tag == "!";
    if (quoted) source_->refuse_unclosed_quote(offset_of(mark));
    node scalar = at(mark);
    scalar.type = kind::scalar;
    scalar.text = quoted ? value : without_curly_quotes(value);
    add_leaf(std::move(scalar), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) at(mark).fail("this alias refers to the value that contains it");
    count(found->second.nodes, found->second.levels, at(mark));
    attach(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(kind::mapping, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct subtree {
    node_ptr root;
    std::size_t nodes = 1;
    std::size_t levels = 0;
  };
  struct open_collection {
    node value;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::size_t nodes = 1;
    std::size_t levels = 1;
  };

  [[nodiscard]] node at(const YAML::Mark& mark) const { return source_->node_at(offset_of(mark)); }

  void count(std::size_t nodes, std::size_t levels, const node& place) {
    nodes_ += nodes;
    if (nodes_ > most_nodes) {
      place.fail(fmt::format("aliases expand the file beyond the limit of {} nodes", most_nodes));
    }
    if (open_.size() + levels > most_levels) {
      place.fail(fmt::format("the file nests deeper than the limit of {} levels", most_levels));
    }
  }

  void add_leaf(node leaf, YAML::anchor_t anchor) {
    count(1, 0, leaf);
    attach({std::make_shared<const node>(std::move(leaf))}, anchor);
  }

  void open(kind type, const YAML::Mark& mark, YAML::anchor_t anchor) {
    node value = at(mark);
    value.type = type;
    count(1, 1, value);
    open_.push_back({std::move(value), anchor});
  }

  void close() {
    open_collection done = std::move(open_.back());
    open_.pop_back();
    if (done.value.type == kind::mapping) pair_up(done.value);
    attach({std::make_shared<const node>(std::move(done.value)), done.nodes, done.levels},
           done.anchor);
  }

  void attach(const subtree& child, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = child;
    if (open_.empty()) {
      if (child.root->type != kind::null) documents_.push_back(child.root);
      return;
    }
    open_collection& parent = open_.back();
    parent.value.items.push_back(child.root);
    parent.nodes += child.nodes;
    parent.levels = std::max(parent.levels, child.levels + 1);
  }

  const source_text* source_;
  std::vector<node_ptr> documents_;
  std::vector<open_collection> open_;
  std::map<YAML::anchor_t, subtree> anchors_;
  std::size_t nodes_ = 0;
  int last_start_ = -1;
};

std::string plain_words(const std::string& message) {
  if (message == YAML::ErrorMsg::END_OF_SEQ_FLOW) return "a `[` before this place is never closed";
  if (message == YAML::ErrorMsg::END_OF_MAP_FLOW) return "a `{` before this place is never closed";
  if (message == YAML::ErrorMsg::END_OF_MAP || message == YAML::ErrorMsg::END_OF_SEQ)
    return "this doesn't fit what comes before it; check the indentation, commas and quotes";
  if (message == YAML::ErrorMsg::MAP_VALUE)
    return "unexpected colon; check the indentation, or put quotes around text with a colon";
  if (message == YAML::ErrorMsg::EOF_IN_SCALAR) return "a quote before this place is never closed";
  return message;
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  std::string bytes(most_bytes + 1, '\0');
  if (in) in.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  if (!in.is_open() || in.bad()) {
    throw input_error(fmt::format("{}: can't read it: {}", path.string(),
                                  std::generic_category().message(errno)));
  }
  bytes.resize(static_cast<std::size_t>(in.gcount()));
  if (bytes.size() > most_bytes) {
    throw input_error(fmt::format("{}:1:1: the file is larger than the limit of {} KiB; split it",
                                  path.string(), most_bytes / 1024));
  }
  return bytes;
}

std::vector<node_ptr> parse(const std::string& bytes, const std::string& file) {
  const source_text source(replace_all(decode_text(bytes, file), "\u00A0", " "), file);
  source.refuse_tab_indentation();
  std::istringstream stream(source.text());
  tree_builder builder(source);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    source.node_at(offset_of(error.mark)).fail("invalid YAML: " + plain_words(error.msg));
  }
  return builder.take_documents();
}

}  // namespace gpusweep::yaml
