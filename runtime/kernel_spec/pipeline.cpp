#include "kernel_spec/pipeline.hpp"

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

role role_named(const std::string& name) {
  if (name == "in") return role::in;
  if (name == "out") return role::out;
  return name == "inout" ? role::inout : role::scratch;
}

// What a stage writes for a later one to read never leaves the device.
role followed_by(role earlier, role later) {
  if (is_input(earlier)) return earlier == role::in && later == role::in ? role::in : role::inout;
  return is_output(later) ? role::out : role::scratch;
}

double value_of(const std::string& expression, element_type type, const stage_scope& scope) {
  const double value =
      scope.evaluate(expression, is_real(type) ? arithmetic::real : arithmetic::whole);
  if (!holds(type, value)) throw std::invalid_argument(concat(value, " doesn't fit its type"));
  return value;
}

std::vector<unsigned char> bytes_of(const argument_definition& given, const value_type& type,
                                    const stage_scope& scope) {
  if (given.value.size() != type.lanes) {
    throw std::invalid_argument(
        concat("its type takes ", type.lanes, " values, not ", given.value.size()));
  }
  std::vector<unsigned char> bytes(type.bytes());
  for (unsigned i = 0; i < type.lanes; ++i)
    store_element(type.element, bytes.data(), i, value_of(given.value[i], type.element, scope));
  return bytes;
}

own_buffer buffer_of(const argument_definition& given, const value_type& type,
                     const stage_scope& scope) {
  own_buffer made = {given.name, type, role_named(given.role), scope.shape_of(given), {}, false, 0,
                     0,          true};
  if (!given.file.empty()) {
    made.file = scope.cell().values_in(given.file, type, made.shape.count());
  } else if (given.fill == "index") {
    made.counts_up = true;
    value_of(concat(made.element_count() - 1), type.element, scope);
  } else if (!given.range.empty()) {
    made.least = value_of(given.range[0], type.element, scope);
    made.most = value_of(given.range[1], type.element, scope);
    if (made.most < made.least) throw std::invalid_argument("its range ends before it starts");
    made.repeats = false;  // they may be indices, whose spread decides what the cache holds
  } else if (given.fill == "random") {
    made.most = type.element == element_type::int8 ? 127 : 255;
    if (is_real(type.element)) made.most = 1;
  } else if (!given.fill.empty()) {
    made.least = made.most = value_of(given.fill, type.element, scope);
  }
  return made;
}

std::size_t share(pipeline& all, const own_buffer& wanted) {
  for (std::size_t i = 0; i < all.buffers.size(); ++i) {
    own_buffer& earlier = all.buffers[i];
    if (earlier.name != wanted.name) continue;
    if (earlier.shape.bytes() != wanted.shape.bytes()) {
      throw std::invalid_argument(concat("it has ", wanted.shape.bytes(), " bytes here, but ",
                                         earlier.shape.bytes(),
                                         " in an earlier kernel of the sequence"));
    }
    earlier.use = followed_by(earlier.use, wanted.use);
    return i;
  }
  all.buffers.push_back(wanted);
  return all.buffers.size() - 1;
}

void add_stage(pipeline& all, const stage_definition& given, const stage_scope& scope,
               const grid& shape) {
  own_stage stage = {shape, {}};
  double moved = 0;
  for (const argument_definition& each : given.arguments) {
    try {
      const value_type type = scope.type_of(each);
      if (!type.is_pointer) {
        stage.arguments.push_back({0, bytes_of(each, type, scope)});
        continue;
      }
      const own_buffer buffer = buffer_of(each, type, scope);
      const int passes = (is_input(buffer.use) ? 1 : 0) + (is_output(buffer.use) ? 1 : 0);
      moved += passes * static_cast<double>(buffer.shape.count() * type.bytes());
      stage.arguments.push_back({share(all, buffer), {}});
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(concat("argument ", each.name, ": ", error.what()));
    }
  }
  all.bytes += given.bytes.empty() ? moved : scope.evaluate(given.bytes, arithmetic::real);
  if (!given.flops.empty()) all.flops += scope.evaluate(given.flops, arithmetic::real);
  all.stages.push_back(stage);
}

void take_contents(own_buffer& to, const own_buffer& from) {
  if (from.file.bytes &&
      (from.element_count() != to.element_count() || from.type.element != to.type.element)) {
    throw std::invalid_argument(
        concat("the kernel that checks it has another type or count for ", to.name));
  }
  own_buffer same = from;
  same.type = to.type;
  same.use = to.use;
  same.shape = to.shape;
  to = same;
}

}  // namespace

const own_buffer* pipeline::find(const std::string& name) const {
  for (const own_buffer& each : buffers) {
    if (each.name == name) return &each;
  }
  return nullptr;
}

pipeline lay_out(const std::vector<stage_definition>& stages, const cell_scope& cell,
                 const grid_chooser& choose) {
  pipeline all;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    try {
      const stage_scope before(cell, stages[i]);
      const grid shape = choose(i, before);
      add_stage(all, stages[i], before.with_grid(shape), shape);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(concat("kernel ", stages[i].name, ": ", error.what()));
    }
  }
  return all;
}

void align_reference(pipeline& against, const pipeline& checked, bool of_sums) {
  bool compares = false;
  for (own_buffer& each : against.buffers) {
    const own_buffer* same = checked.find(each.name);
    if (same == nullptr) continue;
    if (is_input(each.use) && is_input(same->use)) take_contents(each, *same);
    if (!is_output(each.use) || !is_output(same->use)) continue;
    compares = true;
    if (!of_sums && each.element_count() != same->element_count()) {
      throw std::invalid_argument(concat(
          each.name, " has ", same->element_count(), " elements, but ", each.element_count(),
          " in the kernel that checks it; for partial sums, add `compare: sum` to the check"));
    }
  }
  if (!compares)
    throw std::invalid_argument("the kernel that checks it has no output of the same name");
}

}  // namespace sdk
}  // namespace gpusweep
