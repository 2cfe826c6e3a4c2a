#include "sdk/jit/stage_build.hpp"

#include <set>
#include <sstream>

#include "kernel_spec/source/source_outline.hpp"
#include "sdk/jit/captured_build.hpp"
#include "sdk/jit/signature.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t most_warnings = 5;
const std::size_t most_listed = 40;

source_outline outline_of(const kernel_definition& kernel) {
  source_outline all;
  for (const file_definition& each : kernel.files) {
    if (each.is_source) all.add(read_file(cached_file(each.digest)));
  }
  return all;
}

std::string listing(const std::string& lead, const text_list& names) {
  const std::set<std::string> sorted(names.begin(), names.end());
  text_list shown(sorted.begin(), sorted.end());
  if (shown.size() > most_listed) {
    shown.resize(most_listed);
    shown.emplace_back("and more");
  }
  return concat("; ", lead, ' ', shown.empty() ? "none" : joined(shown, ", "));
}

text_list names_in(const std::vector<declaration>& declared) {
  text_list names;
  for (const declaration& each : declared) names.push_back(each.name);
  return names;
}

// For an error about a name in the YAML: the names that it could have been.
std::string alternatives(const std::string& error, const kernel_definition& kernel,
                         const stage_scope& scope) {
  if (!starts_with(error, "the ")) return "";
  const source_outline source = outline_of(kernel);
  if (starts_with(error, "the symbol "))
    return listing("the source's symbols are", names_in(source.symbols));
  for (const described_item& each : items_of(scope.stage())) {
    if (each.parent == nullptr || !starts_with(error, concat("the field ", each.path, ' ')))
      continue;
    const std::string type = base_type_name(scope.cell().substituted(each.parent->type));
    const std::vector<declaration>* fields = source.fields_of(type);
    return fields != nullptr ? listing(type + " has", names_in(*fields)) : "";
  }
  text_list functions;
  for (const function_outline& each : source.functions) {
    if (scope.stage().is_call ? !each.is_kernel && !each.is_device : each.is_kernel)
      functions.push_back(each.name);
  }
  return listing(
      scope.stage().is_call ? "the source's host functions are" : "the source's kernels are",
      functions);
}

// The generated check finds a macro that has another value in the end, and a warning one that is
// undefined again by then.
void refuse_redefinition(const std::string& log, const stage_scope& scope) {
  for (const std::string& name : scope.stage().defines) {
    if (!starts_with(log, concat("the define ", name, ' ')) &&
        !contains(log, concat("redefinition of macro \"", name, '"')) &&
        !contains(log, concat('"', name, "\" redefined")))
      continue;
    throw std::invalid_argument(concat(
        "the source defines ", name, " itself, so the matrix's value has no effect. Put `#ifndef ",
        name, "` around that definition"));
  }
}

}  // namespace

built_stage build_stage(const kernel_definition& kernel, const stage_scope& scope,
                        int architecture) {
  built_stage made = {nullptr, {}, {}};
  if (scope.stage().source.empty()) return {&captured_program(scope, architecture), {}, {}};
  try {
    made.program = &build_program(plain_program(kernel, scope.stage(), scope.cell()), architecture);
  } catch (const compile_error& error) {
    refuse_redefinition(error.what(), scope);
    throw compile_error(error.what() + alternatives(error.what(), kernel, scope));
  }
  refuse_redefinition(made.program->warnings, scope);
  if (scope.stage().capture.empty()) {
    made.types = read_signature(*made.program, scope, made.warnings);
  } else {
    require_captured_signature(*made.program, scope);
  }
  std::istringstream lines(made.program->warnings);
  for (std::string line; made.warnings.size() < most_warnings && std::getline(lines, line);)
    made.warnings.push_back(line);
  return made;
}

void build_stages(const kernel_definition& kernel, const cell_scope& scope, int architecture,
                  const std::function<void(const built_stage&)>& hear) {
  for (const auto* stages : {&kernel.stages, &kernel.check.against}) {
    for (const stage_definition& each : *stages)
      hear(build_stage(kernel, {scope, each}, architecture));
  }
}

}  // namespace sdk
}  // namespace gpusweep
