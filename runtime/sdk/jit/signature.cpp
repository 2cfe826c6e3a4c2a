#include "sdk/jit/signature.hpp"

#include <cstring>
#include <sstream>

#include "sdk/jit/program_text.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// What follows the `=` of a variable in the PTX.
std::string initializer_of(const std::string& ptx, const std::string& declared) {
  const std::size_t start = ptx.find(declared);
  if (start == std::string::npos) throw std::runtime_error("the compiler dropped " + declared);
  const std::size_t equals = ptx.find('=', start);
  return ptx.substr(equals + 1, ptx.find(';', start) - equals - 1);
}

std::vector<std::uint32_t> signature_values(const compiled_program& program, std::size_t count) {
  std::string bytes;
  if (!program.entry.empty()) {
    const std::string list = initializer_of(program.ptx, concat(signature_symbol, '['));
    std::istringstream numbers(replaced(replaced(list, "{", ""), ",", " "));
    for (int value = 0; numbers >> value;) bytes += static_cast<char>(value);
  }
  const std::string& holder = program.entry.empty() ? program.image : bytes;
  const std::size_t mark =
      holder.find(reinterpret_cast<const char*>(signature_mark), 0, sizeof(signature_mark));
  if (mark == std::string::npos) throw std::runtime_error("the compiler dropped the signature");
  // PTX leaves out trailing zeros.
  const std::string rest =
      holder.substr(mark + sizeof(signature_mark), count * sizeof(std::uint32_t));
  std::vector<std::uint32_t> values(count);
  std::memcpy(values.data(), rest.data(), rest.size());
  return values;
}

// As device/parameters.cuh encodes it.
element_type element_of(std::uint32_t code, std::size_t bytes) {
  if (code == 'b') return element_type::bfloat16;
  if (code == '4') return element_type::float8_e4m3;
  if (code == '5') return element_type::float8_e5m2;
  element_type first = code == 'i' ? element_type::int8 : element_type::uint8;
  if (code == 'f') first = element_type::float16;
  while (size_of(first) < bytes) first = static_cast<element_type>(static_cast<int>(first) + 1);
  return first;
}

compiled_type decoded(const std::uint32_t* values) {
  const std::uint32_t flags = values[type_flags];
  const std::uint32_t lanes = values[type_lanes];
  return {(flags & 1U) != 0,
          (flags & 2U) != 0,
          values[type_items],
          values[field_offset],
          values[type_code] == 's',
          (flags & 4U) != 0,
          values[type_code] == '?',
          values[type_bytes],
          lanes,
          element_of(values[type_code], lanes > 0 ? values[type_bytes] / lanes : 1)};
}

bool is_plain_number(const compiled_type& type) {
  return type.lanes == 1 && !is_narrow(type.element);
}

std::string text_of(const compiled_type& type) {
  if (type.is_stream) return "a cudaStream_t";
  if (type.bytes == 0) return "void*";
  const char* what = is_real(type.element) ? "floating-point number" : "integer";
  if (type.lanes != 1) what = "struct or vector";
  return concat(type.is_array ? concat("an array of ", type.items, ", each ") : "",
                type.is_pointer ? "a pointer to " : "", type.bytes == 8 ? "an " : "a ", type.bytes,
                "-byte ", what);
}

bool fits(const argument_definition& given, const compiled_type& wanted, const stage_scope& scope) {
  if (given.is(argument_kind::stream) || wanted.is_stream)
    return given.is(argument_kind::stream) && wanted.is_stream;
  if (wanted.is_array && (wanted.is_pointer || given.is_image())) return false;
  if (given.is_image()) return !wanted.is_pointer && wanted.bytes == sizeof(std::uint64_t);
  if (given.has_star() != wanted.is_pointer) return false;
  if (given.is(argument_kind::null) || !given.same_as.empty()) return true;
  if (given.is(argument_kind::structure)) return wanted.bytes > 0 && wanted.lanes != 1;
  const value_type type = scope.declared_type_of(given);
  if (is_plain_number(wanted)) {
    return type.lanes == 1 && type.bytes() == wanted.bytes &&
           is_real(type.element) == is_real(wanted.element);
  }
  // An array of structs may be given as the numbers that they consist of.
  return type.is_pointer ? wanted.bytes % type.bytes() == 0 : wanted.bytes == type.bytes();
}

// `place` names the item, and `owner` what holds it.
void require_fit(const described_item& item, const std::string& place, const std::string& owner,
                 const stage_scope& scope, text_list& warnings) {
  const argument_definition& given = *item.given;
  const compiled_type& wanted = *scope.compiled(given);
  const std::string type = scope.cell().substituted(given.type);
  if (!fits(given, wanted, scope)) {
    throw std::invalid_argument(concat(place, " is ", type, ", but ", owner, ' ', text_of(wanted),
                                       wanted.is_array && wanted.is_pointer
                                           ? concat("; give each, as in ", given.name, "[0]")
                                           : ""));
  }
  if (wanted.is_pointer && wanted.is_const && given.same_as.empty() && given.use != role::in) {
    throw std::invalid_argument(concat(place, " has the role ",
                                       role_names[static_cast<int>(given.use)], ", but ", owner,
                                       " it as const"));
  }
  if (item.is_symbol && item.parent == nullptr && !wanted.is_pointer && wanted.is_const)
    throw std::invalid_argument(place + " is const, so the compiler keeps the source's values");
  if (!given.is(argument_kind::numbers) || !given.same_as.empty()) return;
  const element_type used = scope.type_of(given).element;
  if (used == scope.declared_type_of(given).element) return;
  warnings.push_back(concat("warning: ", item.path, " is given as ", type,
                            ", but is filled and checked as ", name_of(used),
                            ", which the source says it is"));
}

std::string place_in_stage(const described_item& item, std::size_t position) {
  if (item.parent != nullptr) return "field " + item.path;
  return item.is_symbol ? "symbol " + item.path
                        : concat("argument ", position, " (", item.path, ')');
}

}  // namespace

stage_types read_signature(const compiled_program& program, const stage_scope& scope,
                           text_list& warnings) {
  const stage_definition& stage = scope.stage();
  const std::string function = scope.cell().substituted(stage.function);
  const std::vector<described_item> items = items_of(stage);
  const std::vector<std::uint32_t> values =
      signature_values(program, 1 + values_of_an_item * items.size());
  if (values[0] != stage.arguments.size()) {
    throw std::invalid_argument(concat(function, " takes ", values[0],
                                       values[0] == 1 ? " argument" : " arguments",
                                       ", but `args` lists ", stage.arguments.size()));
  }
  stage_types types;
  for (std::size_t i = 0; i < items.size(); ++i)
    types.emplace(items[i].given, decoded(&values[1 + values_of_an_item * i]));
  const stage_scope typed = scope.with_types(types);
  std::size_t position = 0;
  for (const described_item& each : items) {
    const bool is_argument = each.parent == nullptr && !each.is_symbol;
    position += is_argument ? 1 : 0;
    require_fit(each, place_in_stage(each, position),
                is_argument ? function + " takes" : "the source has", typed, warnings);
  }
  return types;
}

std::string symbol_name(const compiled_program& program, std::size_t number) {
  const std::string value = initializer_of(program.ptx, concat(symbol_marker, number, ' '));
  return trimmed(replaced(replaced(value, "generic(", ""), ")", ""));
}

}  // namespace sdk
}  // namespace gpusweep
