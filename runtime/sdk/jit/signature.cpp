#include "sdk/jit/signature.hpp"

#include <sstream>

#include "sdk/jit/program_text.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// As device/parameters.cuh encodes it. For a pointer, all else is about what it points to.
struct parameter {
  unsigned flags;
  std::size_t bytes;

  bool is_whole() const { return (flags & 1U) != 0; }
  bool is_real() const { return (flags & 2U) != 0; }
  bool is_pointer() const { return (flags & 4U) != 0; }
  bool is_const() const { return (flags & 8U) != 0; }

  std::string text() const {
    if (bytes == 0) return "void*";
    const char* const other = is_whole() ? "integer" : "struct or vector";
    return concat(is_pointer() ? "a pointer to " : "", bytes == 8 ? "an " : "a ", bytes, "-byte ",
                  is_real() ? "floating-point number" : other);
  }
};

// The compiler leaves out trailing zeros.
std::vector<unsigned> signature_bytes(const std::string& ptx, std::size_t count) {
  const std::size_t start = ptx.find(concat(signature_symbol, '['));
  if (start == std::string::npos)
    throw std::runtime_error("the compiler dropped the kernel's signature");
  const std::string line = ptx.substr(start, ptx.find(';', start) - start);
  const std::size_t brace = line.find('{');
  std::istringstream numbers(
      brace == std::string::npos ? "" : replaced(line.substr(brace + 1), ",", " "));
  std::vector<unsigned> bytes;
  for (int value = 0; numbers >> value;) bytes.push_back(static_cast<unsigned char>(value));
  bytes.resize(count);
  return bytes;
}

bool fits(const value_type& given, const parameter& wanted) {
  if (given.is_pointer != wanted.is_pointer()) return false;
  if (wanted.is_whole() || wanted.is_real()) {
    return given.lanes == 1 && given.bytes() == wanted.bytes &&
           is_real(given.element) == wanted.is_real();
  }
  // An array of structs may be given as the numbers that they consist of.
  return given.is_pointer ? wanted.bytes % given.bytes() == 0 : wanted.bytes == given.bytes();
}

}  // namespace

void require_signature(const std::string& ptx, const stage_scope& scope) {
  const std::vector<argument_definition>& arguments = scope.stage().arguments;
  const std::string function = scope.cell().substituted(scope.stage().function);
  const std::vector<unsigned> bytes = signature_bytes(ptx, 1 + 3 * arguments.size());
  if (bytes[0] != arguments.size()) {
    throw std::invalid_argument(concat(function, " takes ", bytes[0],
                                       bytes[0] == 1 ? " argument" : " arguments",
                                       ", but `args` lists ", arguments.size()));
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const argument_definition& given = arguments[i];
    const parameter wanted = {bytes[1 + 3 * i],
                              bytes[2 + 3 * i] + std::size_t(256) * bytes[3 + 3 * i]};
    const std::string place = concat("argument ", i + 1, " (", given.name, ')');
    if (!fits(scope.type_of(given), wanted)) {
      throw std::invalid_argument(concat(place, " is ", scope.cell().substituted(given.type),
                                         ", but ", function, " takes ", wanted.text()));
    }
    if (wanted.is_pointer() && wanted.is_const() && given.role != "in") {
      throw std::invalid_argument(
          concat(place, " has the role ", given.role, ", but ", function, " takes it as const"));
    }
  }
}

}  // namespace sdk
}  // namespace gpusweep
