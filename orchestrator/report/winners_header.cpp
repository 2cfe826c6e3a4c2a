// The C++ header of `tune --emit`. Users' text enters it only as an escaped literal, or as an
// identifier that is made of it.
#include <fmt/format.h>
#include <set>

#include "base/quantity.hpp"
#include "report/commands/winners_report.hpp"

namespace gpusweep {
namespace {

constexpr std::string_view opening = R"(// The winners of `gpusweep tune`, which wrote this file.
//
// For each experiment, pick() takes a device's name, as cudaDeviceProp has it, or a target's name,
// and then the sizes. It gives the settings that won there at the nearest sizes, or null if that device
// has no winner. From C++14 on, it can be called while compiling.
#pragma once

#ifndef GPUSWEEP_TUNED_CONSTEXPR
#if __cplusplus >= 201402L
#define GPUSWEEP_TUNED_CONSTEXPR constexpr
#else
#define GPUSWEEP_TUNED_CONSTEXPR inline
#endif

namespace gpusweep_tuned {

struct dimensions {
  unsigned x, y, z;
};

constexpr bool is_same_text(const char* a, const char* b) {
  return *a == *b && (*a == 0 || is_same_text(a + 1, b + 1));
}

// The larger over the smaller.
constexpr double size_ratio(double a, double b) {
  return a < b ? size_ratio(b, a) : b > 0 ? a / b : 1 + (a - b);
}

}  // namespace gpusweep_tuned
#endif
)";

// The language's words, common macros in lower case, and the header's own names.
constexpr std::string_view reserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue decltype default delete do double dynamic_cast else enum explicit export "
    "extern false float for friend goto if inline int long mutable namespace new noexcept not "
    "not_eq "
    "nullptr operator or or_eq private protected public register reinterpret_cast requires return "
    "short signed sizeof static static_assert static_cast struct switch template this thread_local "
    "throw true try typedef typeid typename typeof union unsigned using virtual void volatile "
    "wchar_t while xor xor_eq errno i386 linux stderr stdin stdout unix best chosen device "
    "dimensions distance each is_same_text least pick settings size_ratio target winner winners ";

// In lower case, since a define's own name may be a macro where the header is included.
std::string identifier_for(const std::string& name, std::set<std::string>& taken) {
  std::string made = lower(name);
  std::ranges::replace_if(made, [](char c) { return !is_plain({&c, 1}, ""); }, '_');
  if (made.empty() || made.front() == '_' || is_digits(made.substr(0, 1))) made.insert(0, "x");
  while (reserved.find(' ' + made + ' ') != std::string_view::npos || !taken.insert(made).second)
    made += '_';
  return made;
}

std::string string_literal(const std::string& text) {
  std::string made = "\"";
  for (const char c : text) {
    made += is_plain({&c, 1}, " _-+.,:/=()")
                ? std::string(1, c)
                : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return made + '"';
}

bool is_count(const std::string& text) {
  return is_digits(text) && text.size() <= 18 && (text == "0" || text.front() != '0');
}

bool is_whole(const std::string& text) {
  return is_count(text.starts_with('-') ? text.substr(1) : text);
}

bool is_real(const std::string& text) {
  const auto parts = split_quantity(text);
  return is_whole(text) || (parts && parts->unit.empty() && !is_digits(text));
}

bool is_dimensions(const std::string& text) {
  const std::vector<std::string> sides = split(text, ',');
  const auto fits = [](const std::string& each) { return is_count(each) && each.size() <= 9; };
  return sides.size() <= 3 && std::ranges::all_of(sides, fits);
}

// One parameter, with the narrowest type that holds all its values. Where it doesn't apply, it is
// zero or empty.
class member {
 public:
  member(std::string name, const std::vector<value_map>& rows, std::set<std::string>& taken,
         bool is_size)
      : name_(std::move(name)), identifier_(identifier_for(name_, taken)) {
    const auto all_are = [&](auto test) {
      return std::ranges::all_of(
          rows, [&](const value_map& row) { return !row.contains(name_) || test(row.at(name_)); });
    };
    if (all_are(is_whole)) {
      type_ = "long long";
    } else if (all_are(is_real)) {
      type_ = "double";
    } else if (!is_size && all_are([](auto& text) { return text == "true" || text == "false"; })) {
      type_ = "bool";
    } else if (!is_size && all_are(is_dimensions)) {
      type_ = "dimensions";
    }
  }

  [[nodiscard]] const std::string& identifier() const { return identifier_; }
  [[nodiscard]] std::string declaration() const { return type_ + ' ' + identifier_; }
  [[nodiscard]] bool is_text() const { return type_ == "const char*"; }

  [[nodiscard]] std::string literal_in(const value_map& row) const {
    const auto found = row.find(name_);
    if (is_text()) return string_literal(found != row.end() ? found->second : "");
    if (found == row.end()) return "{}";
    if (type_ == "double") return fmt::format("{:#}", parse_real(found->second));
    if (type_ != "dimensions") return found->second;
    std::vector<std::string> sides = split(found->second, ',');
    sides.resize(3, "1");
    return '{' + join(sides, ", ") + '}';
  }

 private:
  std::string name_;
  std::string identifier_;
  std::string type_ = "const char*";
};

std::string pick_function(const std::vector<member>& sizes) {
  std::string parameters;
  std::string tests;
  std::string distance = "1";
  for (const member& each : sizes) {
    parameters += ", " + each.declaration();
    if (each.is_text()) {
      tests += fmt::format("    if (!is_same_text(each.{0}, {0})) continue;\n", each.identifier());
    } else {
      distance += fmt::format(" * size_ratio(double(each.{0}), double({0}))", each.identifier());
    }
  }
  return fmt::format(
      R"(static GPUSWEEP_TUNED_CONSTEXPR const settings* pick(const char* device{}) {{
  const settings* best = nullptr;
  double least = 0;
  for (const winner& each : winners) {{
    if (!is_same_text(each.device, device) && !is_same_text(each.target, device)) continue;
{}    const double distance = {};
    if (least > 0 && distance >= least) continue;
    best = &each.chosen;
    least = distance;
  }}
  return best;
}}
)",
      parameters, tests, distance);
}

// The winners are of one experiment, and search the same parameters.
std::string definitions_for(const std::vector<const winner*>& all) {
  const auto rows =
      transformed(all, [](const winner* each) { return parse_settings(each->settings); });
  std::set<std::string> size_names;
  for (const winner* each : all) {
    for (const auto& [name, value] : parse_settings(each->search.fixed)) {
      const auto first = rows.front().find(name);
      if (std::ranges::count(split(each->search.sizes, ','), name) > 0 ||
          (first != rows.front().end() && first->second != value))
        size_names.insert(name);
    }
  }
  std::set<std::string> taken;
  const auto chosen = transformed(split(all.front()->search.over, ','),
                                  [&](auto& name) { return member(name, rows, taken, false); });
  const auto sizes =
      transformed(size_names, [&](auto& name) { return member(name, rows, taken, true); });

  std::string text = "struct settings {\n";
  for (const member& each : chosen) text += fmt::format("  {};\n", each.declaration());
  text += fmt::format("  bool {};  // false if its outputs were compared with nothing\n",
                      identifier_for("verified", taken));
  text += "};\n\nstruct winner {\n  const char* target;\n  const char* device;\n";
  for (const member& each : sizes) text += fmt::format("  {};\n", each.declaration());
  text += "  settings chosen;\n};\n\nconstexpr winner winners[] = {\n";
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto literal = [&](const member& each) { return each.literal_in(rows[i]); };
    text += fmt::format("    {{{}, {}, ", string_literal(all[i]->target),
                        string_literal(all[i]->device));
    for (const member& each : sizes) text += literal(each) + ", ";
    text += fmt::format("{{{}, {}}}}},{}\n", join(transformed(chosen, literal), ", "),
                        all[i]->verified, all[i]->verified ? "" : "  // unverified");
  }
  return text + "};\n\n" + pick_function(sizes);
}

}  // namespace

std::string winners_header(const std::vector<winner>& all) {
  std::map<std::string, std::vector<const winner*>> by_experiment;
  for (const winner& each : all) {
    std::vector<const winner*>& own = by_experiment[each.search.experiment];
    if (own.empty() || own.front()->search.over == each.search.over) own.push_back(&each);
  }
  std::string text(opening);
  std::set<std::string> taken;
  for (const auto& [name, own] : by_experiment) {
    text += fmt::format(
        "\nnamespace gpusweep_tuned {{\nnamespace {0} {{\n\n{1}\n}}  // namespace {0}\n"
        "}}  // namespace gpusweep_tuned\n",
        identifier_for(name, taken), definitions_for(own));
  }
  return text;
}

}  // namespace gpusweep
