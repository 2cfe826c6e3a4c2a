#include "experiment/kernel_stage.hpp"

#include <fmt/format.h>

#include "kernel_spec/expression.hpp"
#include "kernel_spec/value_type.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace {

// The SDK's errors, at a place in the file.
template <class Action>
auto at_node(const yaml::node& where, Action action) {
  try {
    return action();
  } catch (const std::invalid_argument& error) {
    where.fail(error.what());
  }
}

void refuse_keys(const yaml::fields& given, std::initializer_list<const char*> keys,
                 std::string_view cause) {
  for (const char* key : keys) {
    if (const yaml::node* found = given.find(key)) found->fail(fmt::format("`{}` {}", key, cause));
  }
}

yaml::fields argument_fields(const yaml::node& source) {
  return {source,
          "an argument",
          {"name", "type", "value", "count", "pitched", "role", "fill", "range", "file"}};
}

class stage_reader {
 public:
  stage_reader(const yaml::fields& entry, const kernel_parameters& declared, kernel_files& files)
      : entry_(&entry), declared_(&declared), files_(&files), variables_(declared.names()) {}

  kernel_stage read(const std::string& name) {
    sdk::stage_definition& stage = made_.definition;
    stage.name = name;
    read_code();
    name_variables();
    for (const yaml::node* each : entry_->list("args"))
      stage.arguments.push_back(read_argument(argument_fields(*each)));
    stage.extent = expressions(*entry_, "extent", 3);
    stage.threads = expressions(*entry_, "threads", 3);
    stage.blocks = expressions(*entry_, "blocks", 3);
    stage.shared_bytes = expression(*entry_, "shared_bytes");
    stage.bytes = expression(*entry_, "bytes");
    stage.flops = expression(*entry_, "flops");
    if (!stage.blocks.empty())
      refuse_keys(*entry_, {"extent"}, "has no use where `blocks` is fixed");
    return std::move(made_);
  }

 private:
  void read_code() {
    sdk::stage_definition& stage = made_.definition;
    for (const yaml::node* each : entry_->list("include_dirs"))
      stage.include_dirs.push_back(files_->path_in(*each, "include_dirs"));
    stage.source = files_->add_source(entry_->at("source"), stage.include_dirs, made_.paths);
    stage.function = entry_->text_or("function", stage.name);
    if (!is_plain(stage.function, "_:<>, *-+()")) {
      entry_->at("function")
          .fail("a function is named as in C++, like filters::blur or reduce<T, 256>");
    }
    note_declared_in(stage.function);
    for (const yaml::node* each : entry_->list("defines")) {
      if (each->type == yaml::kind::scalar) stage.defines.push_back(each->text);
      for (const yaml::entry& with_default : each->entries)
        stage.defines.push_back(with_default.key->text);
    }
    for (const yaml::node* each : entry_->list("options")) {
      if (!each->scalar("options").starts_with('-'))
        each->fail("a compiler option starts with -, like --use_fast_math");
      stage.options.push_back(each->text);
    }
  }

  void name_variables() {
    variables_.insert(variables_.end(), {"elements", "sm_count"});
    for (const char* grid : {"threads", "blocks"}) {
      for (const char* part : {"", ".x", ".y", ".z"})
        variables_.push_back(fmt::format("{}{}", grid, part));
    }
    name_set arguments;
    for (const yaml::node* each : entry_->list("args")) {
      const yaml::fields given = argument_fields(*each);
      const std::string& name = given.at("name").scalar("name");
      if (!is_plain(name, "_"))
        given.at("name").fail("an argument's name has letters, digits and underscores");
      if (!arguments.insert(name).second)
        given.at("name").fail("another argument is also called " + name);
      if (arguments.size() > sdk::most_arguments)
        each->fail(fmt::format("the limit is {} arguments", sdk::most_arguments));
      if (given.find("value") != nullptr) continue;
      for (const char* part : {"count", "pitch", "stride"})
        variables_.push_back(fmt::format("{}.{}", name, part));
    }
  }

  // Gives whether there was any.
  bool note_declared_in(std::string code) {
    std::ranges::replace_if(code, [](char c) { return !sdk::is_name_character(c); }, ' ');
    bool found = false;
    for (const std::string& word : split(code, ' ')) {
      if (!declared_->has(word)) continue;
      made_.used.insert(word);
      found = true;
    }
    return found;
  }

  std::string checked(const yaml::node& source, const std::string& key) {
    const std::string& text = source.scalar(key);
    if (text == "true" || text == "false") return text == "true" ? "1" : "0";
    const auto parsed = at_node(source, [&] { return sdk::expression(text); });
    for (const std::string& name : parsed.variables()) {
      if (std::ranges::count(variables_, name) == 0) {
        const bool is_slip = std::ranges::any_of(
            variables_, [&](const std::string& known) { return is_near_miss(name, known); });
        source.fail(fmt::format(
            "unknown name {} in {}{}", json_quote(name), key,
            is_slip ? suggest(name, variables_) : "; declare it under the kernel's `parameters`"));
      }
      made_.used.insert(name.substr(0, name.find('.')));
    }
    return text;
  }

  std::string expression(const yaml::fields& given, const std::string& key) {
    return given.find(key) != nullptr ? checked(given.at(key), key) : "";
  }

  sdk::text_list expressions(const yaml::fields& given, const std::string& key, std::size_t most) {
    sdk::text_list all;
    for (const yaml::node* each : given.list(key)) all.push_back(checked(*each, key));
    if (all.size() > most)
      given.at(key).fail(fmt::format("{} has at most {} values, not {}", key, most, all.size()));
    return all;
  }

  sdk::argument_definition read_argument(const yaml::fields& given) {
    sdk::argument_definition argument;
    argument.name = given.at("name").text;
    argument.type = given.at("type").scalar("type");
    if (!note_declared_in(argument.type))
      at_node(given.at("type"), [&] { return sdk::parse_value_type(argument.type); });
    if (argument.type.find('*') == std::string::npos) {
      refuse_keys(given, {"count", "pitched", "role", "fill", "range", "file"},
                  "is for pointers, such as \"float*\"");
      argument.value = expressions(given, "value", 4);
      if (argument.value.empty()) given.at("value").fail("value is empty");
      return argument;
    }
    refuse_keys(given, {"value"}, "is for numbers; a pointer takes `count` and `fill`");
    argument.count = expressions(given, "count", 3);
    if (argument.count.empty() && given.find("file") == nullptr)
      given.at("count").fail("count is empty");
    argument.pitched = given.flag("pitched");
    if (argument.pitched && argument.count.size() < 2)
      given.at("pitched").fail("a pitched image needs `count: [width, height]`");
    read_role(given, argument);
    read_contents(given, argument);
    return argument;
  }

  static void read_role(const yaml::fields& given, sdk::argument_definition& argument) {
    static const std::vector<std::string> roles{"in", "out", "inout", "scratch"};
    const bool is_const = argument.type.find("const") < argument.type.find('*');
    argument.role =
        is_const && given.find("role") == nullptr ? "in" : fold(given.at("role").scalar("role"));
    if (std::ranges::count(roles, argument.role) == 0) {
      given.at("role").fail("unknown role " + json_quote(argument.role) +
                            suggest(argument.role, roles));
    }
  }

  void read_contents(const yaml::fields& given, sdk::argument_definition& argument) {
    if (!argument.role.starts_with("in")) {
      refuse_keys(given, {"fill", "range", "file"},
                  "is for inputs; an output that the kernel also reads has the role inout");
      return;
    }
    if (const yaml::node* file = given.find("file")) {
      refuse_keys(given, {"fill", "range"}, "has no use beside `file`");
      argument.file = files_->add_data(*file, made_.paths);
      return;
    }
    argument.fill = fold(given.text_or("fill", "random"));
    if (argument.fill != "random") refuse_keys(given, {"range"}, "is for `fill: random`");
    if (argument.fill != "random" && argument.fill != "index")
      argument.fill = expression(given, "fill");
    argument.range = expressions(given, "range", 2);
    if (argument.range.size() == 1) given.at("range").fail("a range is [least, most]");
  }

  const yaml::fields* entry_;
  const kernel_parameters* declared_;
  kernel_files* files_;
  std::vector<std::string> variables_;
  kernel_stage made_;
};

}  // namespace

kernel_stage read_stage(const std::string& name, const yaml::fields& entry,
                        const kernel_parameters& declared, kernel_files& files) {
  return stage_reader(entry, declared, files).read(name);
}

}  // namespace gpusweep
