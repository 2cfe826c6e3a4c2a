#include "kernel_spec/data_file.hpp"

#include <sstream>

#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// As NumPy writes it: f4, i8, u1.
std::string code_of(element_type type) {
  // NumPy lacks the others, so they are saved as their bits.
  if (type < element_type::float16) return concat('u', size_of(type));
  if (is_real(type)) return concat('f', size_of(type));
  return concat(type >= element_type::uint8 ? 'u' : 'i', size_of(type));
}

// What lies between `open` and `close` after the key, in the header's Python dictionary.
std::string entry(const std::string& header, const std::string& key, char open, char close) {
  const std::size_t at = header.find("'" + key + "':");
  const std::size_t start = at == std::string::npos ? at : header.find(open, at + key.size() + 3);
  const std::size_t end = start == std::string::npos ? start : header.find(close, start + 1);
  if (end == std::string::npos) throw std::invalid_argument("its header has no " + key);
  return header.substr(start + 1, end - start - 1);
}

std::size_t npy_offset(const std::string& bytes, element_type type) {
  const std::size_t fixed = bytes.size() > 6 && bytes[6] == 1 ? 10 : 12;
  if (bytes.size() < fixed) throw std::invalid_argument("it is cut short");
  const double length =
      load_element(fixed == 10 ? element_type::uint16 : element_type::uint32, &bytes[8], 0);
  if (length > static_cast<double>(bytes.size() - fixed))
    throw std::invalid_argument("it is cut short");
  const std::string header = bytes.substr(fixed, static_cast<std::size_t>(length));

  const std::string found = entry(header, "descr", '\'', '\'');
  if (found != "<" + code_of(type) && replaced(found, "b", "u") != "|" + code_of(type)) {
    throw std::invalid_argument(concat("it holds ", found, ", but the argument's type is <",
                                       code_of(type), "; convert it with astype()"));
  }
  if (contains(header, "'fortran_order': True"))
    throw std::invalid_argument("it is in Fortran order; convert it with ascontiguousarray()");
  std::istringstream shape(replaced(entry(header, "shape", '(', ')'), ",", " "));
  auto wanted = static_cast<double>(size_of(type));
  for (double size = 0; shape >> size;) wanted *= size;
  const std::size_t offset = fixed + header.size();
  if (wanted != static_cast<double>(bytes.size() - offset)) {
    throw std::invalid_argument(
        concat("its shape needs ", wanted, " bytes, but it has ", bytes.size() - offset));
  }
  return offset;
}

}  // namespace

std::size_t values_offset(const std::string& path, const std::string& bytes, element_type type) {
  try {
    if (starts_with(bytes, "\x93NUMPY")) return npy_offset(bytes, type);
    if (path.size() > 4 && path.substr(path.size() - 4) == ".npy")
      throw std::invalid_argument("it is no NumPy file");
    if (bytes.size() % size_of(type) != 0) {
      throw std::invalid_argument(
          concat("its ", bytes.size(), " bytes aren't whole elements of ", size_of(type)));
    }
    return 0;
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(path + ": " + error.what());
  }
}

}  // namespace sdk
}  // namespace gpusweep
