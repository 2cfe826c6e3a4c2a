#include "experiment/subjects/kernel/kernel_stage.hpp"

#include "experiment/subjects/kernel/captured_kernel.hpp"
#include "experiment/subjects/kernel/compile_commands.hpp"
#include "experiment/subjects/kernel/kernel_arguments.hpp"

namespace gpusweep {
namespace {

void read_function(const yaml::fields& entry, stage_names& names, sdk::stage_definition& stage) {
  stage.is_call = entry.find("call") != nullptr;
  const char* const key = stage.is_call ? "call" : "function";
  stage.function = entry.text_or(key, stage.capture.empty() ? stage.name : stage.function);
  if (entry.find(key) != nullptr && !is_plain(stage.function, "_:<>, *-+()"))
    entry.at(key).fail("a function is named as in C++, like filters::blur or reduce<T, 256>");
  names.note_declared_in(stage.function);
  if (!stage.is_call) {
    refuse_keys(entry, {"libraries", "on_host"}, "is for a host function, named by `call`");
    return;
  }
  refuse_keys(entry, {"function", "extent", "blocks", "shared_bytes", "cooperative", "cluster"},
              "is for a kernel; a `call` launches its own");
  stage.on_host = entry.flag("on_host");
  for (const yaml::node* each : entry.list("libraries")) {
    if (!is_plain(each->scalar("libraries"), "_-+.") || each->text.starts_with('-'))
      each->fail(
          "a library is named as after -l, like cublas; its folder goes in `options`, as -L");
    stage.libraries.push_back(each->text);
  }
}

void read_build(const yaml::fields& entry, stage_names& names, kernel_files& files,
                kernel_stage& made) {
  sdk::stage_definition& stage = made.definition;
  for (const yaml::node* each : entry.list("include_dirs"))
    stage.include_dirs.push_back(files.path_in(*each, "include_dirs"));
  stage.source = files.path_in(entry.at("source"), "source");
  for (const yaml::node* each : entry.list("defines")) {
    if (each->type == yaml::kind::scalar) stage.defines.push_back(each->text);
    for (const yaml::entry& with_default : each->entries)
      stage.defines.push_back(with_default.key->text);
  }
  for (const yaml::node* each : entry.list("options")) {
    stage.options.push_back(each->scalar("options"));
    names.note_braces_in(*each);
  }
}

void read_inputs(const yaml::fields& entry, const real_build& real, kernel_files& files,
                 kernel_stage& made) {
  const yaml::node& source = entry.at("source");
  made.definition.options.insert(made.definition.options.end(), real.options.begin(),
                                 real.options.end());
  made.paths.insert(real.paths.begin(), real.paths.end());
  const yaml::node* options = entry.find("options");
  at_node(options != nullptr ? *options : source,
          [&] { source.locate([&] { made.inputs = find_inputs(made.definition, files); }); });
  made.definition.carried = made.inputs.carried;
}

}  // namespace

kernel_stage read_stage(const std::string& name, const yaml::fields& entry, bool file_names_build,
                        const kernel_parameters& declared, kernel_files& files) {
  kernel_stage made;
  sdk::stage_definition& stage = made.definition;
  stage.name = name;
  stage_names names(declared);
  const bool is_captured = entry.find("capture") != nullptr;
  if (is_captured) read_capture(entry, files, made);
  if (!is_captured || entry.find("source") != nullptr) {
    read_build(entry, names, files, made);
    read_function(entry, names, stage);
    read_inputs(entry, read_real_build(entry, file_names_build, stage, files), files, made);
  }
  if (!is_captured) read_arguments(entry, names, files, made);
  stage.extent = names.expressions(entry, "extent", 3);
  stage.threads = names.expressions(entry, "threads", 3);
  stage.blocks = names.expressions(entry, "blocks", 3);
  stage.cluster = names.expressions(entry, "cluster", 3);
  stage.is_cooperative = entry.flag("cooperative");
  stage.shared_bytes = names.expression(entry, "shared_bytes");
  stage.bytes = names.expression(entry, "bytes");
  stage.flops = names.expression(entry, "flops");
  if (!stage.blocks.empty()) refuse_keys(entry, {"extent"}, "has no use where `blocks` is fixed");
  made.used = names.used();
  return made;
}

}  // namespace gpusweep
