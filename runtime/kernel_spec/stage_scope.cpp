#include "kernel_spec/stage_scope.hpp"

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
  for (const argument_definition& each : stage_->arguments) {
    if (starts_with(name, each.name + "."))
      return property(each, name.substr(each.name.size() + 1));
  }
  throw std::invalid_argument(name + " can't decide the grid that it comes from");
}

double stage_scope::property(const argument_definition& argument, const std::string& name) const {
  stage_scope inner = *this;
  if (++inner.depth_ > 4)
    throw std::invalid_argument("the count of " + argument.name + " depends on itself");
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

value_type stage_scope::type_of(const argument_definition& argument) const {
  return parse_value_type(cell_->substituted(argument.type));
}

buffer_shape stage_scope::shape_of(const argument_definition& argument) const {
  const value_type type = type_of(argument);
  std::vector<std::uint64_t> all = sizes(argument.count);
  if (all.empty()) {
    const file_values values = cell_->values_in(argument.file, type, 0);
    all.push_back((values.bytes->size() - values.offset) / type.bytes());
  }
  all.resize(3, 1);
  if (static_cast<double>(all[0]) * static_cast<double>(all[1]) * static_cast<double>(all[2]) >
      largest_size) {
    throw std::invalid_argument("it has more than 10^15 items");
  }
  buffer_shape shape = {all[0], all[1] * all[2], all[0] * type.bytes()};
  if (argument.pitched) {
    // Also whole items, so that a kernel may count its rows in either.
    const std::uint64_t step = pitch_alignment * (type.lanes == 3 ? 3 : 1);
    shape.pitch = divide_up(shape.pitch, step) * step;
  }
  return shape;
}

}  // namespace sdk
}  // namespace gpusweep
