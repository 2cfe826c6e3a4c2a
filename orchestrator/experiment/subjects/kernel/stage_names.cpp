#include "experiment/subjects/kernel/stage_names.hpp"

#include <fmt/format.h>

#include "kernel_spec/expression.hpp"
#include "support/strings.hpp"

namespace gpusweep {

void refuse_keys(const yaml::fields& given, std::initializer_list<const char*> keys,
                 std::string_view cause) {
  for (const char* key : keys) {
    if (const yaml::node* found = given.find(key)) found->fail(fmt::format("`{}` {}", key, cause));
  }
}

stage_names::stage_names(const kernel_parameters& declared)
    : declared_(&declared), variables_(declared.names()) {
  variables_.insert(variables_.end(), {"elements", "sm_count"});
  for (const char* grid : {"threads", "blocks"}) {
    for (const char* part : {"", ".x", ".y", ".z"})
      variables_.push_back(fmt::format("{}{}", grid, part));
  }
}

void stage_names::add_buffer(const std::string& label) {
  for (const char* part : {"count", "pitch", "stride"})
    variables_.push_back(fmt::format("{}.{}", label, part));
}

std::vector<std::string> words_in(std::string code) {
  std::ranges::replace_if(code, std::not_fn(sdk::is_name_character), ' ');
  return split(code, ' ');
}

bool stage_names::note_declared_in(const std::string& code) {
  bool found = false;
  for (const std::string& word : words_in(code)) {
    if (!declared_->has(word)) continue;
    used_.insert(word);
    found = true;
  }
  return found;
}

void stage_names::note_braces_in(const yaml::node& option) {
  const std::vector<std::string> pieces = split(option.text, '{');
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const std::string name = pieces[i].substr(0, pieces[i].find('}'));
    // Other braces are the option's own, as in -DWEIGHTS={1,2}.
    if (!is_plain(name, "_") || is_digits(name.substr(0, 1))) continue;
    if (!note_declared_in(name)) fail_unknown(option, name, "options");
  }
}

void stage_names::fail_unknown(const yaml::node& source, const std::string& name,
                               const std::string& key) const {
  const bool is_slip = std::ranges::any_of(variables_, [&](const std::string& known) {
    return name != known && is_near_miss(name, known);
  });
  source.fail(fmt::format(
      "unknown name {} in {}{}", json_quote(name), key,
      is_slip ? suggest(name, variables_) : "; declare it under the kernel's `parameters`"));
}

std::string stage_names::checked(const yaml::node& source, const std::string& key, bool has_index) {
  const std::string& text = source.scalar(key);
  if (text == "true" || text == "false") return text == "true" ? "1" : "0";
  const auto parsed = at_node(source, [&] { return sdk::expression(text); });
  for (const std::string& name : parsed.variables()) {
    if (std::ranges::count(variables_, name) == 0 && (!has_index || name != "i"))
      fail_unknown(source, name, key);
    used_.insert(name.substr(0, name.find('.')));
  }
  return text;
}

std::string stage_names::expression(const yaml::fields& given, const std::string& key,
                                    bool has_index) {
  return given.find(key) != nullptr ? checked(given.at(key), key, has_index) : "";
}

sdk::text_list stage_names::expressions(const yaml::fields& given, const std::string& key,
                                        std::size_t most) {
  sdk::text_list all;
  for (const yaml::node* each : given.list(key)) all.push_back(checked(*each, key, false));
  if (all.size() > most)
    given.at(key).fail(fmt::format("{} has at most {} values, not {}", key, most, all.size()));
  return all;
}

}  // namespace gpusweep
