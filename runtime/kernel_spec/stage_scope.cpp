#include "kernel_spec/stage_scope.hpp"

#include <algorithm>
#include <cmath>

#include "kernel_spec/data_file.hpp"
#include "protocol/worker.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// A petabyte: far beyond any device, and far from overflow.
const double largest_size = 1e15;

// cudaMallocPitch's on current cards, and a multiple of every other's.
const std::uint64_t pitch_alignment = 512;

double number_in(const std::string& name, const std::string& value) {
  if (value == "true" || value == "false") return value == "true" ? 1 : 0;
  const variable_reader none = [&](const std::string& /*word*/) -> double {
    throw std::invalid_argument(concat(name, " is ", value, ", which is no number"));
  };
  return evaluate(value, none, arithmetic::real);
}

}  // namespace

const std::string* cell_scope::declared(const std::string& name) const {
  const std::string key = protocol::own_prefix + name;
  return parameters.has(key) && !parameters.is(key, protocol::unset_define) ? &parameters.text(key)
                                                                            : nullptr;
}

std::string cell_scope::substituted(const std::string& code) const {
  std::string result;
  std::string word;
  for (const char c : code + ' ') {
    if (is_name_character(c)) {
      word += c;
      continue;
    }
    const std::string* value = declared(word);
    (result += value != nullptr ? *value : word) += c;
    word.clear();
  }
  result.pop_back();
  return result;
}

std::string cell_scope::with_braces_filled(const std::string& option) const {
  const std::size_t open = option.find('{');
  const std::size_t close = option.find('}', open);
  if (close == std::string::npos) return option;
  const std::string name = option.substr(open + 1, close - open - 1);
  const std::string* value = declared(name);
  if (value == nullptr && parameters.has(protocol::own_prefix + name))
    throw std::invalid_argument(name + " has no value; give it one in the matrix");
  // nvcc hands some of its options to a shell.
  const auto is_plain = [](char c) {
    return is_name_character(c) || c == '.' || c == '-' || c == '+';
  };
  if (value != nullptr && !std::all_of(value->begin(), value->end(), is_plain))
    throw std::invalid_argument(
        concat(name, " stands in an option, so it must be a number or a plain word"));
  return (value != nullptr ? option.substr(0, open) + *value : option.substr(0, close + 1)) +
         with_braces_filled(option.substr(close + 1));
}

file_values cell_scope::values_in(const std::string& path, const value_type& type,
                                  std::uint64_t count) const {
  const std::shared_ptr<const std::string> bytes = file(path);
  const std::size_t offset = values_offset(path, *bytes, type.element);
  const std::size_t size = bytes->size() - offset;
  if (size == 0) throw std::invalid_argument(path + " holds no values");
  if (size % type.bytes() != 0 || (count != 0 && size / type.bytes() != count)) {
    throw std::invalid_argument(
        concat(path, " holds ", static_cast<double>(size) / static_cast<double>(type.bytes()),
               " items, not ", count != 0 ? concat(count) : "a whole number"));
  }
  return {bytes, offset};
}

cell_scope scope_on_target(const cell& cell, const kernel_definition& kernel, unsigned sm_count) {
  std::map<std::string, std::string> digests;
  for (const file_definition& each : kernel.files) digests[each.path] = each.digest;
  const auto read = [digests](const std::string& path) -> std::shared_ptr<const std::string> {
    static std::map<std::string, std::shared_ptr<const std::string>> loaded;
    std::shared_ptr<const std::string>& bytes = loaded[digests.at(path)];
    if (!bytes)
      bytes = std::make_shared<const std::string>(read_file(cached_file(digests.at(path))));
    return bytes;
  };
  return {static_cast<const settings&>(cell), sm_count, read};
}

void stage_scope::learn(const std::string& name, const dimensions& sizes) {
  grid_[name] = static_cast<double>(sizes.volume());
  grid_[name + ".x"] = sizes.x;
  grid_[name + ".y"] = sizes.y;
  grid_[name + ".z"] = sizes.z;
}

stage_scope stage_scope::with_types(stage_types types) const {
  stage_scope wider = *this;
  wider.types_ = std::make_shared<const stage_types>(std::move(types));
  return wider;
}

stage_scope stage_scope::with_threads(const dimensions& threads) const {
  stage_scope wider = *this;
  wider.learn("threads", threads);
  return wider;
}

stage_scope stage_scope::with_grid(const grid& shape) const {
  stage_scope wider = with_threads(shape.threads);
  wider.learn("blocks", shape.blocks);
  return wider;
}

double stage_scope::variable(const std::string& name) const {
  if (const std::string* value = cell_->declared(name)) return number_in(name, *value);
  if (cell_->parameters.has(protocol::own_prefix + name))
    throw std::invalid_argument(name + " has no value; give it one in the matrix");
  if (grid_.count(name) != 0) return grid_.at(name);
  if (name == "sm_count") return cell_->sm_count;
  if (name == "elements") return number_in(name, cell_->parameters.text(name));
  const std::size_t dot = name.rfind('.');
  for (const described_item& each : items_of(*stage_)) {
    if (dot != std::string::npos && each.given->label == name.substr(0, dot))
      return property(*each.given, name.substr(dot + 1));
  }
  throw std::invalid_argument(name + " can't decide the grid that it comes from");
}

double stage_scope::property(const argument_definition& argument, const std::string& name) const {
  stage_scope inner = *this;
  if (++inner.depth_ > 4)
    throw std::invalid_argument("the count of " + argument.label + " depends on itself");
  const buffer_shape shape = inner.shape_of(argument);
  if (name == "count") return static_cast<double>(shape.count());
  const std::uint64_t stride = shape.pitch / type_of(argument).bytes();
  return static_cast<double>(name == "pitch" ? shape.pitch : stride);
}

double stage_scope::evaluate(const std::string& expression, arithmetic mode) const {
  return sdk::evaluate(
      expression, [this](const std::string& name) { return variable(name); }, mode);
}

std::uint64_t stage_scope::size(const std::string& expression, std::uint64_t least) const {
  const double value = evaluate(expression, arithmetic::whole);
  if (value != std::floor(value) || value < static_cast<double>(least) || value > largest_size) {
    throw std::invalid_argument(concat('"', expression, "\" gives ", value,
                                       ", not a whole number from ", least, " to 10^15"));
  }
  return static_cast<std::uint64_t>(value);
}

std::vector<std::uint64_t> stage_scope::sizes(const text_list& expressions) const {
  std::vector<std::uint64_t> all;
  for (const std::string& each : expressions) all.push_back(size(each));
  return all;
}

formula stage_scope::formula_of(const std::string& text, arithmetic mode) const {
  const expression parsed(text);
  std::vector<operand> values;
  std::size_t position = parsed.variables().size();
  for (const std::string& name : parsed.variables()) {
    const bool is_index = name == "i" && !cell_->parameters.has(protocol::own_prefix + name);
    if (is_index) position = values.size();
    values.emplace_back(is_index ? 0 : variable(name));
  }
  if (position == values.size()) return nullptr;
  return [parsed, values, position, mode](std::uint64_t index) mutable -> double {
    values[position].number = static_cast<double>(index);
    return parsed.evaluate(values, mode);
  };
}

const compiled_type* stage_scope::compiled(const argument_definition& argument) const {
  return types_ ? &types_->at(&argument) : nullptr;
}

value_type stage_scope::declared_type_of(const argument_definition& argument) const {
  const compiled_type* known = compiled(argument);
  if (argument.is_image()) return parse_value_type(cell_->substituted(argument.image.texel) + '*');
  if (argument.is(argument_kind::structure)) {
    return {element_type::uint8, known != nullptr ? static_cast<unsigned>(known->bytes) : 1,
            argument.has_star()};
  }
  if (base_type_name(argument.type) != "auto")
    return parse_value_type(cell_->substituted(argument.type));
  if (known == nullptr) return {element_type::float64, 1, argument.has_star()};
  if (known->lanes == 0)
    throw std::invalid_argument("`auto` is for numbers and vectors; give its type or its `fields`");
  return {known->element, known->lanes, argument.has_star()};
}

value_type stage_scope::type_of(const argument_definition& argument) const {
  const value_type declared = declared_type_of(argument);
  const compiled_type* known = compiled(argument);
  if (known == nullptr || !argument.is(argument_kind::numbers) || known->lanes == 0 ||
      !is_narrow(known->element) || declared.bytes() % size_of(known->element) != 0)
    return declared;
  const auto lanes = static_cast<unsigned>(declared.bytes() / size_of(known->element));
  if (!declared.is_pointer && lanes != declared.lanes) return declared;
  return {known->element, lanes, declared.is_pointer};
}

buffer_shape stage_scope::shape_of(const argument_definition& argument) const {
  const value_type type = type_of(argument);
  std::vector<std::uint64_t> all = sizes(argument.count);
  if (all.empty() && !argument.file.empty()) {
    const file_values values = cell_->values_in(argument.file, declared_type_of(argument), 0);
    all.push_back((values.bytes->size() - values.offset) / type.bytes());
  } else if (all.empty() && !argument.value.empty()) {
    all.push_back(divide_up(argument.value.size(), type.lanes));
  } else if (all.empty() && compiled(argument) != nullptr) {
    all.push_back(compiled(argument)->items);
  }
  all.resize(3, 1);
  if (static_cast<double>(all[0]) * static_cast<double>(all[1]) * static_cast<double>(all[2]) >
      largest_size) {
    throw std::invalid_argument("it has more than 10^15 items");
  }
  buffer_shape shape = {all[0], all[1] * all[2], all[0] * type.bytes()};
  if (argument.pitched) {
    // Also whole items, so that a kernel may count its rows in either.
    std::uint64_t step = pitch_alignment;
    while (step % type.bytes() != 0) step += pitch_alignment;
    shape.pitch = divide_up(shape.pitch, step) * step;
  }
  return shape;
}

}  // namespace sdk
}  // namespace gpusweep
