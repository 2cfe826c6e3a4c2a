#include "kernel_spec/own_buffer.hpp"

#include <algorithm>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t most_members = 4096;

arithmetic arithmetic_of(element_type type) {
  return is_real(type) ? arithmetic::real : arithmetic::whole;
}

double fitting(double value, element_type type) {
  if (!holds(type, value)) throw std::invalid_argument(concat(value, " doesn't fit its type"));
  return value;
}

double value_of(const std::string& text, element_type type, const stage_scope& scope) {
  return fitting(scope.evaluate(text, arithmetic_of(type)), type);
}

formula listed_values(const argument_definition& given, const value_type& type,
                      const stage_scope& scope) {
  const compiled_type* known = scope.compiled(given);
  const bool is_list = known == nullptr || known->is_array;
  if (is_list ? given.value.size() % type.lanes != 0 : given.value.size() != type.lanes) {
    throw std::invalid_argument(
        concat("its type takes ", type.lanes, " values, not ", given.value.size()));
  }
  std::vector<double> values;
  for (const std::string& each : given.value) values.push_back(value_of(each, type.element, scope));
  return [values](std::uint64_t index) { return values[index % values.size()]; };
}

bool is_boolean(const argument_definition& given, const stage_scope& scope) {
  const compiled_type* known = scope.compiled(given);
  return base_type_name(given.type) == "bool" || (known != nullptr && known->is_bool);
}

fill_rule fill_of(const argument_definition& given, const own_buffer& buffer,
                  const stage_scope& scope) {
  const element_type type = buffer.type.element;
  fill_rule made;
  if (!given.file.empty()) {
    const value_type declared = scope.declared_type_of(given);
    made.file = scope.cell().values_in(given.file, declared, buffer.shape.count());
    // Only a header tells that a file holds other numbers, and not the bits of these.
    const bool is_typed = made.file.offset > 0 && is_real(declared.element);
    made.file_type = is_typed && declared.lanes == buffer.type.lanes ? declared.element : type;
  } else if (!given.value.empty()) {
    made.of_index = listed_values(given, buffer.type, scope);
  } else if (given.fill == "index") {
    made.of_index = [](std::uint64_t index) { return static_cast<double>(index); };
  } else if (!given.range.empty()) {
    made.least = value_of(given.range[0], type, scope);
    made.most = value_of(given.range[1], type, scope);
    if (made.most < made.least) throw std::invalid_argument("its range ends before it starts");
    // Wider numbers may be indices or coordinates, whose spread decides what the cache holds.
    made.repeats = is_narrow(type);
  } else if (given.fill == "random") {
    made.most = type == element_type::int8 ? 127 : 255;
    made.is_unbounded = !is_boolean(given, scope);
    if (is_real(type) || !made.is_unbounded) made.most = 1;
  } else if (!given.fill.empty()) {
    made.of_index = scope.formula_of(given.fill, arithmetic_of(type));
    if (!made.of_index) made.least = made.most = value_of(given.fill, type, scope);
  }
  // The ends show most mistakes, and `plan` can't afford all that lies between.
  if (made.of_index) {
    fitting(made.of_index(0), type);
    fitting(made.of_index(buffer.element_count() - 1), type);
  }
  return made;
}

// Of an array that a struct or a symbol holds.
void require_room(const argument_definition& given, const stage_scope& scope) {
  const compiled_type* known = scope.compiled(given);
  if (known == nullptr || known->is_pointer || given.is_image()) return;
  const std::uint64_t count = scope.shape_of(given).count();
  if (count <= known->items) return;
  throw std::invalid_argument(concat(given.name, " is given ", count,
                                     " items, but the source has room for ", known->items));
}

// Where a struct lies in each item of a buffer. Of the `many` there, it is number `which`.
struct struct_place {
  std::string name;
  std::size_t offset;
  std::uint64_t many;
  std::uint64_t which;
};

// A field's index runs over all of its numbers in the buffer.
own_buffer member_of(const argument_definition& field, const struct_place& place,
                     const own_buffer& parent, const stage_scope& scope) {
  own_buffer made;
  made.name = place.name;
  made.offset = place.offset;
  made.use = parent.use;
  made.type = scope.type_of(field);
  made.shape = {scope.shape_of(field).count(), parent.shape.count(), parent.type.bytes()};
  made.fill = fill_of(field, made, scope);
  if (parent.fill.file.bytes) {
    if (field.fill != "random" || !field.range.empty())
      throw std::invalid_argument(concat(made.name, " gets its values from the array's `file`"));
    made.fill = parent.fill;
  }
  if (const formula of_index = made.fill.of_index) {
    const std::uint64_t width = made.shape.width * made.type.lanes;
    made.fill.of_index = [of_index, width, place](std::uint64_t i) {
      return of_index((i / width * place.many + place.which) * width + i % width);
    };
  }
  return made;
}

void add_members(const argument_definition& given, const struct_place& place, own_buffer& to,
                 const stage_scope& scope) {
  for (const argument_definition& field : given.fields) {
    const compiled_type* known = scope.compiled(field);
    const std::string name = concat(place.name, '.', field.name);
    const std::size_t offset = place.offset + (known != nullptr ? known->offset : 0);
    if (to.members.size() == most_members)
      throw std::invalid_argument(concat("a struct may have up to ", most_members, " fields"));
    require_room(field, scope);
    if (!field.is(argument_kind::structure)) {
      to.members.push_back(member_of(field, {name, offset, place.many, place.which}, to, scope));
      continue;
    }
    const std::uint64_t count = field.fields.empty() ? 0 : scope.shape_of(field).count();
    for (std::uint64_t k = 0; k < count; ++k) {
      const std::size_t further = static_cast<std::size_t>(k) * scope.type_of(field).bytes();
      add_members(field,
                  {count > 1 ? concat(name, '[', k, ']') : name, offset + further,
                   place.many * count, place.which * count + k},
                  to, scope);
    }
  }
}

array_shape array_of(const argument_definition& given, const value_type& texel,
                     const stage_scope& scope) {
  if (texel.lanes == 3 || size_of(texel.element) == 8 || texel.element < element_type::float16)
    throw std::invalid_argument(
        "a texel has 1, 2 or 4 integers of up to 32 bits, halves or floats");
  if (!is_real(texel.element) && given.image.interpolates && !given.image.reads_as_unit)
    throw std::invalid_argument("`filter: linear` on integers needs `read: normalized`");
  if (given.image.reads_as_unit && (is_real(texel.element) || size_of(texel.element) > 2))
    throw std::invalid_argument("`read: normalized` is for integers of 8 or 16 bits");
  array_shape made;
  if (!given.image.in_array) return made;
  std::vector<std::uint64_t> sizes = scope.sizes(given.count);
  if (sizes.empty()) sizes.push_back(scope.shape_of(given).count());
  if (given.image.is_layered && sizes.size() == 2) sizes.insert(sizes.begin() + 1, 0);
  sizes.resize(3, 0);
  made.width = static_cast<std::size_t>(sizes[0]);
  made.height = static_cast<std::size_t>(sizes[1]);
  made.depth = static_cast<std::size_t>(sizes[2]);
  made.lanes = texel.lanes;
  made.is_layered = given.image.is_layered;
  made.has_surface = given.is(argument_kind::surface);
  return made;
}

}  // namespace

reset_rule reset_rule_of(const argument_definition& given, bool may_change) {
  if (given.states_reset) return given.is_reset ? reset_rule::always : reset_rule::never;
  return may_change ? reset_rule::if_it_matters : reset_rule::if_remembered;
}

own_buffer buffer_of(const argument_definition& given, const stage_scope& scope) {
  require_room(given, scope);
  own_buffer made;
  made.name = given.label;
  made.type = scope.type_of(given);
  made.use = given.use;
  made.shape = scope.shape_of(given);
  made.is_partial = given.is_partial;
  made.needs_zeros = made.use == role::scratch && !given.fill.empty();
  made.reset = reset_rule_of(given, made.use == role::inout || made.use == role::scratch);
  made.states_reset = given.states_reset;
  if (given.is_image()) made.array = array_of(given, made.type, scope);
  if (given.is(argument_kind::structure)) {
    // Only the compiler knows how large a struct is.
    const std::uint64_t count = scope.compiled(given) != nullptr ? made.shape.count() : 0;
    if (!given.file.empty()) made.fill.file = scope.cell().values_in(given.file, made.type, count);
    made.fill.file_type = made.type.element;
    add_members(given, {made.name, 0, 1, 0}, made, scope);
  } else {
    made.fill = fill_of(given, made, scope);
  }
  return made;
}

}  // namespace sdk
}  // namespace gpusweep
