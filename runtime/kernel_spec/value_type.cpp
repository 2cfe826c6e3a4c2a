#include "kernel_spec/value_type.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// long and size_t are as wide on the device as on its host.
const std::map<std::string, element_type>& numbers() {
  using type = element_type;
  const type signed_word = sizeof(long) == 8 ? type::int64 : type::int32;
  const type word = sizeof(long) == 8 ? type::uint64 : type::uint32;
  static const std::map<std::string, type> all = {{"half", type::float16},
                                                  {"__half", type::float16},
                                                  {"bf16", type::bfloat16},
                                                  {"bfloat16", type::bfloat16},
                                                  {"nv_bfloat16", type::bfloat16},
                                                  {"__nv_bfloat16", type::bfloat16},
                                                  {"fp8", type::float8_e4m3},
                                                  {"fp8_e4m3", type::float8_e4m3},
                                                  {"__nv_fp8_e4m3", type::float8_e4m3},
                                                  {"fp8_e5m2", type::float8_e5m2},
                                                  {"__nv_fp8_e5m2", type::float8_e5m2},
                                                  {"float", type::float32},
                                                  {"double", type::float64},
                                                  {"bool", type::uint8},
                                                  {"char", type::int8},
                                                  {"signed char", type::int8},
                                                  {"unsigned char", type::uint8},
                                                  {"uchar", type::uint8},
                                                  {"short", type::int16},
                                                  {"ushort", type::uint16},
                                                  {"unsigned short", type::uint16},
                                                  {"int", type::int32},
                                                  {"unsigned", type::uint32},
                                                  {"uint", type::uint32},
                                                  {"unsigned int", type::uint32},
                                                  {"long", signed_word},
                                                  {"unsigned long", word},
                                                  {"ulong", word},
                                                  {"size_t", word},
                                                  {"ptrdiff_t", signed_word},
                                                  {"long long", type::int64},
                                                  {"longlong", type::int64},
                                                  {"unsigned long long", type::uint64},
                                                  {"ulonglong", type::uint64},
                                                  {"int8_t", type::int8},
                                                  {"int16_t", type::int16},
                                                  {"int32_t", type::int32},
                                                  {"int64_t", type::int64},
                                                  {"uint8_t", type::uint8},
                                                  {"uint16_t", type::uint16},
                                                  {"uint32_t", type::uint32},
                                                  {"uint64_t", type::uint64}};
  return all;
}

}  // namespace

std::string base_type_name(const std::string& written) {
  std::istringstream text(replaced(replaced(written, "*", " "), "std::", ""));
  std::vector<std::string> words;
  for (std::string word; text >> word;) {
    if (word != "const" && word != "volatile" && !starts_with(word, "__restrict"))
      words.push_back(word);
  }
  return joined(words, " ");
}

value_type parse_value_type(const std::string& written) {
  std::string name = base_type_name(written);
  if (name == "dim3") name = "uint3";
  unsigned lanes = 1;
  for (const char* packed : {"x2", "x4"}) {
    if (starts_with(name, concat("__nv_fp8", packed)))
      name = replaced(name, packed, "") + packed[1];
  }
  if (!name.empty() && name.back() >= '2' && name.back() <= '4' && numbers().count(name) == 0) {
    lanes = static_cast<unsigned>(name.back() - '0');
    name.pop_back();
  }
  const auto stars = std::count(written.begin(), written.end(), '*');
  const auto found = numbers().find(name);
  if (found == numbers().end() || stars > 1) {
    throw std::invalid_argument(concat(
        "unknown type \"", written,
        "\"; use a number or a vector such as int, size_t, uint8_t, half or float4, or a "
        "pointer to one. A struct needs `fields`, and `auto` takes the type from the signature"));
  }
  return {found->second, lanes, stars == 1};
}

}  // namespace sdk
}  // namespace gpusweep
