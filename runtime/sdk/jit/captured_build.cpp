#include "sdk/jit/captured_build.hpp"

#include <map>
#include <sstream>

#include "kernel_spec/captured_stage.hpp"
#include "support/failure.hpp"
#include "support/mangled_names.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// From lines such as ".param .u32 k_param_0," and ".param .align 8 .b8 k_param_1[24]".
std::vector<std::size_t> parameter_bytes(const compiled_program& program) {
  const std::size_t start = program.ptx.find(".entry " + program.entry + '(');
  std::istringstream lines(program.ptx.substr(start, program.ptx.find(')', start) - start));
  std::vector<std::size_t> all;
  for (std::string line; std::getline(lines, line);) {
    if (!contains(line, ".param ")) continue;
    const std::size_t list = line.find('[');
    all.push_back(list != std::string::npos
                      ? std::stoul(line.substr(list + 1))
                      : std::stoul(line.substr(line.find_first_of("123468"))) / 8);
  }
  return all;
}

}  // namespace

const compiled_program& captured_program(const stage_scope& scope, int architecture) {
  const protocol::capture kernel = capture_of(scope.stage(), scope.cell());
  if (kernel.architecture != static_cast<std::uint64_t>(architecture)) {
    throw unsupported(concat("it was captured on sm_", kernel.architecture, ", and this is sm_",
                             architecture,
                             "; name the kernel's file as its `source`, or capture it here"));
  }
  static std::map<std::string, compiled_program> known;
  const std::string& code = kernel.launches[0].code;
  compiled_program& made = known[kernel.entry + code];
  if (made.image.empty())
    made = {kernel.entry,  "", *scope.cell().file(path_of_data(scope.stage().capture, code)), "",
            "the program", ""};
  return made;
}

void require_captured_signature(const compiled_program& rebuilt, const stage_scope& scope) {
  const protocol::capture kernel = capture_of(scope.stage(), scope.cell());
  std::vector<std::size_t> captured;
  for (const protocol::captured_argument& each : kernel.launches[0].arguments)
    captured.push_back(each.bytes.size());
  const function_name before(kernel.entry);
  const function_name now(rebuilt.entry);
  if (parameter_bytes(rebuilt) == captured &&
      (!before.has_types || !now.has_types || before.parameter_types == now.parameter_types))
    return;
  throw std::invalid_argument(concat("its signature has changed since it was captured as ",
                                     demangled(kernel.entry), "; capture it again"));
}

// The name of one that only its file knows has a digest of that file's path.
std::string variable_like(const std::string& captured, const compiled_program& in) {
  if (in.ptx.empty()) return captured;
  const auto plain = [](const std::string& name) -> std::string {
    const std::string whole = replaced(demangled(name), "(anonymous namespace)::", "");
    return starts_with(whole, "_INTERNAL_") ? whole.substr(whole.find("::") + 2) : whole;
  };
  std::istringstream lines(in.ptx);
  for (std::string line; std::getline(lines, line);) {
    if (!starts_with(line, ".") || (!contains(line, ".global ") && !contains(line, ".const ")))
      continue;
    const std::string declared = trimmed(line.substr(0, line.find_first_of("[=;")));
    std::string name = declared.substr(declared.rfind(' ') + 1);
    if (plain(name) == plain(captured)) return name;
  }
  return "";
}

}  // namespace sdk
}  // namespace gpusweep
