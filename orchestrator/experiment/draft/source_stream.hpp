#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace gpusweep {

// The tokens of some CUDA files, with what a draft must know to trust them: how they nest, and
// which of them an #if may remove. Every branch of each #if is there.
class source_stream {
 public:
  static constexpr std::size_t nowhere = std::string::npos;

  struct token {
    std::string text;
    bool is_conditional = false;
    std::size_t parent = nowhere;  // the bracket that it is in, or closes
    std::size_t close = nowhere;   // of a bracket that it opens
    std::size_t statement = 0;     // where its statement starts
  };

  struct macro {
    std::vector<std::string> body;  // the first that it is given, with any parameters before it
    bool has_parameters = false;
    bool is_certain = true;  // no #if, #undef or second #define bears on it
  };

  void add(const std::string& text);

  // An empty token beyond either end.
  [[nodiscard]] const token& at(std::size_t position) const;
  [[nodiscard]] const std::string& text(std::size_t position) const { return at(position).text; }
  [[nodiscard]] std::size_t size() const { return tokens_.size(); }

  [[nodiscard]] std::span<const std::size_t> places_of(const std::string& name) const;
  [[nodiscard]] const macro* find_macro(const std::string& name) const;
  [[nodiscard]] bool is_in_a_macro(const std::string& name) const;

  // Whether one of these words is among the tokens from `first` up to `end`.
  [[nodiscard]] bool has_any(std::size_t first, std::size_t end,
                             std::initializer_list<const char*> words) const;

  // The first comma, semicolon, closing bracket or >>> from there on that no bracket holds.
  [[nodiscard]] std::size_t end_of_item(std::size_t first) const;

  // Whether the tokens from there on are these characters, as in "<<<".
  [[nodiscard]] bool spells(std::size_t first, std::string_view characters) const;

  // The name before the parentheses that hold this token. Empty if it isn't in such.
  [[nodiscard]] std::string callee_around(std::size_t position) const;

 private:
  void add_token(const std::string& text, bool is_conditional);
  void add_macro(std::span<const std::string> directive, bool is_conditional);

  std::vector<token> tokens_;
  std::vector<std::size_t> open_;
  std::size_t statement_ = 0;
  std::map<std::string, std::vector<std::size_t>> places_;
  std::map<std::string, macro> macros_;
  std::set<std::string> words_of_macros_;
};

bool is_identifier(const std::string& token);
bool is_one_of(const std::string& token, std::initializer_list<std::string_view> words);

}  // namespace gpusweep
