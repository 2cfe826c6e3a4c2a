#include "experiment/draft/argument_draft.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "kernel_spec/value_type.hpp"

namespace gpusweep {
namespace {

constexpr int deepest_struct = 4;

std::optional<sdk::value_type> number_type(const std::string& name) {
  try {
    return sdk::parse_value_type(name);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

bool is_const(const sdk::declaration& declared) {
  return declared.type.find("const") < declared.type.find('*');
}

bool holds(const sdk::function_outline& function, const std::vector<std::string>& tokens) {
  return !std::ranges::search(function.body, tokens).empty();
}

}  // namespace

argument_draft::argument_draft(const sdk::source_outline& source,
                               const sdk::function_outline& kernel,
                               std::map<std::string, std::string> types)
    : source_(&source), kernel_(&kernel), types_(std::move(types)) {
  std::vector<std::string> counts;
  for (const sdk::declaration& each : kernel.parameters) {
    if (each.type.find('*') != std::string::npos) continue;
    const auto type = number_type(plain_type(each.type));
    if (!type) return;
    if (!sdk::is_real(type->element) && each.type != "bool") counts.push_back(each.name);
  }
  is_linear_ = counts.size() == 1 && !holds(kernel, {counts[0], "*"}) &&
               !holds(kernel, {"*", counts[0]}) && !has({"blockIdx", ".", "y"});
}

bool argument_draft::has(const std::vector<std::string>& tokens) const {
  return holds(*kernel_, tokens) || std::ranges::any_of(source_->functions, [&](const auto& each) {
           return each.is_device && holds(each, tokens) &&
                  holds(*kernel_, {each.name.substr(each.name.rfind(':') + 1)});
         });
}

// Without typedefs, qualifiers and stars.
std::string argument_draft::plain_type(const std::string& written) const {
  std::string name = sdk::base_type_name(replace_all(written, "&", ""));
  if (types_.contains(name)) return types_.at(name);
  for (int step = 0; step < deepest_struct && !number_type(name) && source_->aliases.contains(name);
       ++step)
    name = sdk::base_type_name(source_->aliases.at(name));
  return name;
}

std::string argument_draft::buffer_keys(const sdk::declaration& declared) const {
  return fmt::format("count: {}{}", is_linear_ ? "elements" : "size^3",
                     is_const(declared) ? "" : ", role: inout");
}

std::string argument_draft::image_keys(bool is_surface) const {
  std::string texel = "float";
  std::string count = "[size, size]";
  for (const auto& [fetch, shape] : {std::pair{"tex1Dfetch", "size^3"},
                                     {"tex1D", "size, storage: array"},
                                     {"tex3D", "[size, size, size]"},
                                     {"tex2D", "[size, size]"}}) {
    for (const char* type : {"float", "float2", "float4", "int", "uint", "uchar4"}) {
      if (is_surface || !has({fetch, "<", type, ">"})) continue;
      texel = type;
      count = shape;
    }
  }
  return fmt::format("type: cuda{}Object_t, texel: {}, count: {}{}",
                     is_surface ? "Surface" : "Texture", texel, count,
                     is_surface ? ", role: inout" : "");
}

std::string argument_draft::number_keys(const sdk::declaration& declared, place where) const {
  const bool is_pointer = declared.type.find('*') != std::string::npos ||
                          (where == place::argument && !declared.extents.empty());
  const std::string plain = plain_type(declared.type);
  const auto type = number_type(plain);
  // Which typedef holds may depend on an #if, so that is left to the compiler. An enum is an int.
  std::string name = plain == sdk::base_type_name(declared.type) ? plain : "auto";
  if (!type) name = is_pointer ? "uint8_t" : "int";
  if (is_pointer) {
    return fmt::format("type: \"{}{}*\", {}", is_const(declared) ? "const " : "", name,
                       buffer_keys(declared));
  }
  if (where == place::column || !declared.extents.empty())
    return fmt::format("type: {}, fill: random", name);
  std::string value = is_linear_ ? "elements" : "size";
  if (!type || plain == "bool" || sdk::size_of(type->element) == 1) value = "0";
  if (type && sdk::is_real(type->element)) value = "0.5";
  const std::vector<std::string> lanes(type ? type->lanes : 1, value);
  return fmt::format("type: {}, value: {}", name,
                     lanes.size() > 1 ? "[" + join(lanes, ", ") + "]" : value);
}

std::string argument_draft::item(const sdk::declaration& declared, place where, int depth) const {
  const std::string indent(static_cast<std::size_t>(6 + 4 * depth), ' ');
  const auto line = [&](const std::string& keys) {
    return fmt::format("{}- {{name: {}, {}}}\n", indent, declared.name, keys);
  };
  const auto stars = std::ranges::count(declared.type, '*');
  const std::string plain = plain_type(declared.type);
  const bool is_image = plain == "cudaTextureObject_t" || plain == "cudaSurfaceObject_t";
  // What is left out of a struct is zero.
  if ((stars > 0 || is_image) && where != place::argument &&
      (where == place::column || !declared.extents.empty()))
    return "";
  if (stars > 1) return line(fmt::format("type: {}, value: null", json_quote(declared.type)));
  if (is_image) return line(image_keys(plain == "cudaSurfaceObject_t"));
  const std::vector<sdk::declaration>* fields = source_->fields_of(plain);
  if (fields == nullptr || number_type(plain)) return line(number_keys(declared, where));

  std::string inner;
  const bool is_array = where == place::column || stars > 0 || !declared.extents.empty();
  for (const sdk::declaration& each : *fields) {
    if (depth < deepest_struct && is_plain(each.name, "_") && !is_digits(each.name))
      inner += item(each, is_array ? place::column : place::field, depth + 1);
  }
  std::string keys = stars > 0 ? replace_all(buffer_keys(declared), "size^3", "size^2") : "";
  if (stars == 0 && !declared.extents.empty()) keys = "count: 1";
  return fmt::format(
      "{0}- name: {1}\n{0}  type: {2}\n{3}{0}  fields:{4}", indent, declared.name,
      json_quote(declared.type),
      keys.empty() ? "" : fmt::format("{}  {}\n", indent, replace_all(keys, ", ", "\n  " + indent)),
      inner.empty() ? " []\n" : "\n" + inner);
}

std::string argument_draft::arguments() const {
  std::string lines;
  for (std::size_t i = 0; i < kernel_->parameters.size(); ++i) {
    sdk::declaration declared = kernel_->parameters[i];
    if (declared.name.empty()) declared.name = fmt::format("argument_{}", i + 1);
    lines += item(declared, place::argument, 0);
  }
  return lines;
}

std::string argument_draft::symbols() const {
  std::string lines;
  std::set<std::string> names;
  for (const sdk::declaration& each : kernel_->parameters) names.insert(each.name);
  for (const sdk::declaration& each : source_->symbols) {
    if (each.initial.empty() && has({each.name.substr(each.name.rfind(':') + 1)}) &&
        names.insert(each.name).second)
      lines += item(each, place::field, 0);
  }
  return lines;
}

}  // namespace gpusweep
