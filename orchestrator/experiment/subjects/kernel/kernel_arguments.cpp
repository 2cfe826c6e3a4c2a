#include "experiment/subjects/kernel/kernel_arguments.hpp"

#include <fmt/format.h>

#include "kernel_spec/value_type.hpp"

namespace gpusweep {
namespace {

using sdk::argument_definition;
using sdk::argument_kind;

constexpr std::size_t most_items = 1024;   // of one stage, with all their fields
constexpr std::size_t most_values = 4096;  // in the list for an array

yaml::fields argument_fields(const yaml::node& source) {
  return {source, "an argument", {"name",    "type",       "value",   "count",   "pitched",
                                  "role",    "fill",       "range",   "file",    "fields",
                                  "reset",   "partial",    "same_as", "texel",   "filter",
                                  "address", "normalized", "read",    "storage", "layered"}};
}

// The first is the default.
std::string choice_in(const yaml::fields& given, const std::string& key,
                      const std::vector<std::string>& words) {
  std::string word = fold(given.text_or(key, words.front()));
  if (std::ranges::count(words, word) == 0)
    given.at(key).fail(fmt::format("unknown {} {}{}", key, json_quote(word), suggest(word, words)));
  return word;
}

argument_kind kind_of(const yaml::fields& given, const std::string& type) {
  const std::string name = sdk::base_type_name(type);
  if (name == "cudaTextureObject_t" || given.find("texel") != nullptr)
    return name == "cudaSurfaceObject_t" ? argument_kind::surface : argument_kind::texture;
  if (name == "cudaSurfaceObject_t") return argument_kind::surface;
  if (name == "cudaStream_t") return argument_kind::stream;
  if (given.find("fields") != nullptr) return argument_kind::structure;
  const yaml::node* value = given.find("value");
  const bool is_null =
      value != nullptr && (value->type == yaml::kind::null || value->text == "nullptr");
  return is_null && type.find('*') != std::string::npos ? argument_kind::null
                                                        : argument_kind::numbers;
}

// Where an item stands, which decides the keys that it may have.
enum class place : std::uint8_t { argument, symbol, field, input_column, output_column };

bool is_column(place where) {
  return where >= place::input_column;
}

class argument_reader {
 public:
  argument_reader(stage_names& names, kernel_files& files, kernel_stage& stage)
      : names_(&names), files_(&files), stage_(&stage) {}

  void read(const yaml::fields& entry) {
    std::vector<const yaml::node*> top = entry.list("args");
    if (top.size() > sdk::most_arguments)
      top[sdk::most_arguments]->fail(fmt::format("the limit is {} arguments", sdk::most_arguments));
    for (const yaml::node* each : entry.list("symbols")) top.push_back(each);
    list_names(top, "");
    for (const auto& [path, name] : paths_) {
      if (counted_.contains(path)) names_->add_buffer(label_of(path));
    }
    for (const yaml::node* each : entry.list("args"))
      stage_->definition.arguments.push_back(read_item(*each, "", place::argument));
    for (const yaml::node* each : entry.list("symbols"))
      stage_->definition.symbols.push_back(read_item(*each, "", place::symbol));
    for (const auto& [source, reads] : aliases_) require_target(*source, reads);
  }

 private:
  void list_names(const std::vector<const yaml::node*>& items, const std::string& prefix) {
    for (const yaml::node* each : items) {
      const yaml::fields given = argument_fields(*each);
      const std::string& name = given.at("name").scalar("name");
      if (!is_plain(name, prefix.empty() ? "_:" : "_.[]"))
        given.at("name").fail("an argument's name has letters, digits and underscores");
      if (!paths_.emplace(prefix + name, name).second)
        given.at("name").fail("another argument is also called " + name);
      if (paths_.size() > most_items)
        each->fail(fmt::format("the limit is {} arguments, symbols and fields", most_items));
      ++uses_[name];
      if (given.find("value") == nullptr && given.find("same_as") == nullptr)
        counted_.insert(prefix + name);
      list_names(given.list("fields"), prefix + name + '.');
    }
  }

  [[nodiscard]] std::string label_of(const std::string& path) const {
    return uses_.at(paths_.at(path)) == 1 ? paths_.at(path) : path;
  }

  argument_definition read_item(const yaml::node& source, const std::string& prefix, place where) {
    const yaml::fields given = argument_fields(source);
    argument_definition made;
    made.name = given.at("name").text;
    made.label = label_of(prefix + made.name);
    made.type = given.at("type").scalar("type");
    made.kind = kind_of(given, made.type);
    if (!names_->note_declared_in(made.type) && made.is(argument_kind::numbers) &&
        sdk::base_type_name(made.type) != "auto")
      at_node(given.at("type"), [&] { return sdk::parse_value_type(made.type); });
    if (!made.is(argument_kind::texture))
      refuse_keys(given, {"filter", "address", "normalized", "read"},
                  "is for a cudaTextureObject_t");
    if (!made.is_image())
      refuse_keys(given, {"storage", "layered"}, "is for a texture or a surface");
    made.states_reset = given.find("reset") != nullptr;
    made.is_reset = given.flag("reset");

    if (made.has_star() || made.is_image() || made.is(argument_kind::stream)) {
      if (is_column(where))
        source.fail(
            "an array of structs can't hold addresses; give each struct, as in `name: parts[0]`");
      read_address(given, made);
    } else {
      read_held(given, made, where);
    }
    place inner = is_column(where) ? where : place::field;
    if (made.has_star() || !made.count.empty()) {
      const bool is_filled = made.has_star() ? made.reads() : where != place::output_column;
      inner = is_filled ? place::input_column : place::output_column;
    }
    for (const yaml::node* each : given.list("fields"))
      made.fields.push_back(read_item(*each, prefix + made.name + '.', inner));
    return made;
  }

  void read_address(const yaml::fields& given, argument_definition& made) {
    if (made.is(argument_kind::stream) && !stage_->definition.is_call)
      given.at("type").fail("only a host function, named by `call`, takes a stream");
    if (!made.is(argument_kind::null))
      refuse_keys(given, {"value"},
                  "is for numbers; a pointer takes `count` and `fill`, or `value: null`");
    if (made.is_image()) read_image(given, made);
    if (made.is(argument_kind::stream) || made.is(argument_kind::null) ||
        given.find("same_as") != nullptr) {
      refuse_keys(given,
                  {"count", "pitched", "fill", "range", "file", "fields", "reset", "partial"},
                  "has no use where there is no buffer of its own");
      if (made.is(argument_kind::stream) || made.is(argument_kind::null)) return;
      made.same_as = given.at("same_as").scalar("same_as");
      read_role(given, made, false);
      aliases_.emplace_back(&given.at("same_as"), made.reads());
      return;
    }
    made.count = names_->expressions(given, "count", 3);
    if (made.count.empty() && given.find("file") == nullptr)
      given.at("count").fail("count is empty");
    made.pitched =
        made.is_image() ? !made.image.in_array && made.count.size() == 2 : given.flag("pitched");
    if (made.pitched && made.count.size() < 2)
      given.at("pitched").fail("a pitched image needs `count: [width, height]`");
    read_role(given, made, true);
    made.is_partial = given.flag("partial");
    buffers_[made.label] = made.use;
    if (made.reads()) {
      read_contents(given, made);
    } else if (made.use == sdk::role::scratch && given.text_or("fill", "") == "0") {
      refuse_keys(given, {"range", "file"}, "has no use beside `fill`");
      made.fill = std::string("0");
    } else {
      refuse_keys(given, {"fill", "range", "file"},
                  "is for inputs; an output that the kernel also reads has the role inout");
    }
  }

  // What lies in the argument, the symbol or the struct itself.
  void read_held(const yaml::fields& given, argument_definition& made, place where) {
    refuse_keys(given, {"pitched", "role", "same_as", "partial"},
                "is for pointers, such as \"float*\"");
    if (where != place::symbol) refuse_keys(given, {"reset"}, "is for pointers and symbols");
    if (where == place::argument)
      refuse_keys(given, {"count", "fill", "range", "file"}, "is for pointers, such as \"float*\"");
    made.count = names_->expressions(given, "count", 3);
    const bool has_contents = is_column(where) || !made.count.empty() ||
                              given.find("fill") != nullptr || given.find("range") != nullptr ||
                              given.find("file") != nullptr;
    if (made.is(argument_kind::structure) || (has_contents && given.find("value") == nullptr)) {
      refuse_keys(given, {"value"}, "is for numbers; each of a struct's `fields` has its own");
      if (where != place::output_column) read_contents(given, made);
      return;
    }
    refuse_keys(given, {"fill", "range", "file"}, "has no use beside `value`");
    made.value = names_->expressions(given, "value", where == place::argument ? 4 : most_values);
    if (made.value.empty()) given.at("value").fail("value is empty");
  }

  static void read_role(const yaml::fields& given, argument_definition& made, bool is_needed) {
    const bool is_read_only = made.is(argument_kind::texture) ||
                              (made.has_star() && made.type.find("const") < made.type.find('*'));
    const bool is_stated = given.find("role") != nullptr;
    made.has_role = is_stated || is_read_only || is_needed;
    if (!is_stated && (is_read_only || !is_needed)) return;
    const yaml::node& stated = given.at("role");
    const std::vector<std::string> names(std::begin(sdk::role_names), std::end(sdk::role_names));
    made.use = static_cast<sdk::role>(std::ranges::find(names, choice_in(given, "role", names)) -
                                      names.begin());
    if (made.is(argument_kind::texture) && made.use != sdk::role::in)
      stated.fail("a kernel can only read a texture; it writes to a surface");
  }

  void read_contents(const yaml::fields& given, argument_definition& made) {
    const bool is_whole_file = made.has_star() && given.find("file") != nullptr;
    if (made.is(argument_kind::structure) && !is_whole_file) {
      refuse_keys(given, {"fill", "range", "file"}, "belongs to each of a struct's `fields`");
      return;
    }
    if (const yaml::node* file = given.find("file")) {
      refuse_keys(given, {"fill", "range"}, "has no use beside `file`");
      if (sdk::base_type_name(made.type) == "auto")
        file->fail("a `file` needs the type of its values, not `auto`");
      made.file = files_->add_data(*file, stage_->paths);
      return;
    }
    made.fill = fold(given.text_or("fill", "random"));
    if (made.fill != "random") refuse_keys(given, {"range"}, "is for `fill: random`");
    if (made.fill != "random" && made.fill != "index")
      made.fill = names_->expression(given, "fill", true);
    made.range = names_->expressions(given, "range", 2);
    if (made.range.size() == 1) given.at("range").fail("a range is [least, most]");
  }

  void read_image(const yaml::fields& given, argument_definition& made) {
    sdk::image_definition& image = made.image;
    refuse_keys(given, {"pitched"}, "follows from an image's `storage`");
    image.interpolates = choice_in(given, "filter", {"point", "linear"}) == "linear";
    image.address = choice_in(given, "address", {"clamp", "wrap", "mirror", "border"});
    image.reads_as_unit = choice_in(given, "read", {"element", "normalized"}) == "normalized";
    image.has_unit_coordinates = given.flag("normalized");
    image.is_layered = given.flag("layered");
    if ((image.address == "wrap" || image.address == "mirror") && !image.has_unit_coordinates)
      given.at("address").fail(image.address +
                               " needs `normalized: true`, or the device clamps instead");
    if (given.find("same_as") != nullptr) return;
    image.texel = given.at("texel").scalar("texel");
    if (!names_->note_declared_in(image.texel))
      at_node(given.at("texel"), [&] { return sdk::parse_value_type(image.texel); });

    const std::size_t dimensions = std::max<std::size_t>(given.list("count").size(), 1);
    if (image.is_layered && dimensions == 1)
      given.at("layered").fail("the layers are the last number of `count`");
    const bool is_sampled =
        image.interpolates || image.has_unit_coordinates || given.find("address") != nullptr;
    const bool needs_array = made.is(argument_kind::surface) || image.is_layered ||
                             dimensions == 3 || (dimensions == 1 && is_sampled);
    image.in_array = given.find("storage") != nullptr
                         ? choice_in(given, "storage", {"array", "linear"}) == "array"
                         : needs_array || dimensions == 2;
    if (needs_array && !image.in_array)
      given.at("storage").fail("surfaces, layers, volumes and sampled lines need `storage: array`");
  }

  void require_target(const yaml::node& same_as, bool reads) const {
    const auto target = buffers_.find(same_as.text);
    if (target == buffers_.end()) {
      same_as.fail(fmt::format("no buffer is called {}{}", json_quote(same_as.text),
                               suggest(same_as.text, transformed(buffers_, [](const auto& each) {
                                         return each.first;
                                       }))));
    }
    if (reads && target->second == sdk::role::out)
      same_as.fail("describe the buffer where it is read, and put `same_as` where it is written");
  }

  stage_names* names_;
  kernel_files* files_;
  kernel_stage* stage_;
  std::map<std::string, std::string> paths_;  // each with its last name
  std::map<std::string, int> uses_;           // of each name
  name_set counted_;
  std::map<std::string, sdk::role> buffers_;
  std::vector<std::pair<const yaml::node*, bool>>
      aliases_;  // each `same_as`, and whether it is read
};

}  // namespace

void read_arguments(const yaml::fields& entry, stage_names& names, kernel_files& files,
                    kernel_stage& stage) {
  argument_reader(names, files, stage).read(entry);
}

}  // namespace gpusweep
