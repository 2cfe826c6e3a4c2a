#include "experiment/subjects/kernel/kernels_section.hpp"

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "experiment/subjects/kernel/compile_commands.hpp"
#include "experiment/subjects/kernel/stage_names.hpp"

namespace gpusweep {
namespace {

using stage_list = std::vector<sdk::stage_definition>;

name_set words_for_compiler(const sdk::kernel_definition& kernel) {
  name_set words;
  for (const stage_list* stages : {&kernel.stages, &kernel.check.against}) {
    for (const sdk::stage_definition& each : *stages) {
      words.insert(each.defines.begin(), each.defines.end());
      for (const std::string& word : words_in(each.function + ' ' + join(each.options, " ")))
        words.insert(word);
    }
  }
  return words;
}

yaml::fields kernel_fields(const yaml::node& entry) {
  const auto is_sequence = [](const yaml::entry& each) {
    return fold(each.key->text) == "sequence";
  };
  if (std::ranges::any_of(entry.entries, is_sequence)) {
    return {entry, "a sequence", {"sequence", "description", "parameters", "check"}};
  }
  return {entry,
          "a kernel",
          {"source",    "function", "description", "parameters", "defines",          "include_dirs",
           "options",   "extent",   "threads",     "blocks",     "shared_bytes",     "bytes",
           "flops",     "args",     "check",       "sequence",   "symbols",          "call",
           "libraries", "on_host",  "cooperative", "cluster",    "compile_commands", "capture"}};
}

// A source is one translation unit, whichever of its kernels runs.
void share_defines(stage_list& stages) {
  std::map<std::string, name_set> by_source;
  for (const auto& each : stages)
    by_source[each.source].insert(each.defines.begin(), each.defines.end());
  for (auto& each : stages)
    each.defines.assign(by_source[each.source].begin(), by_source[each.source].end());
}

// The pointers that the host reads in the end. What a later stage only reads stays on the device.
std::vector<std::string> outputs_of(const stage_list& stages) {
  std::vector<std::string> outputs;
  name_set seen;
  name_set inputs;
  for (const auto& stage : stages) {
    for (const sdk::described_item& item : sdk::items_of(stage)) {
      const sdk::argument_definition& each = *item.given;
      if (!each.has_role && each.same_as.empty()) continue;
      const std::string& name = each.same_as.empty() ? each.label : each.same_as;
      if (seen.insert(name).second && each.reads()) inputs.insert(name);
      const bool writes = !each.has_role || sdk::is_output(each.use);
      if (writes || !inputs.contains(name)) std::erase(outputs, name);
      if (writes) outputs.push_back(name);
    }
  }
  return outputs;
}

void refuse_random_inputs(const stage_list& stages, const yaml::node& check) {
  name_set seen;
  for (const auto& stage : stages) {
    std::string in_file = ".";  // the fields of an array that has one follow it
    for (const sdk::described_item& item : sdk::items_of(stage)) {
      const sdk::argument_definition& each = *item.given;
      if (!each.file.empty()) in_file = item.path + '.';
      if (!seen.insert(each.label).second || each.fill != "random" ||
          item.path.starts_with(in_file))
        continue;
      check.fail(fmt::format(
          "no file can hold the outputs while {} is random; give it a `file` or a `fill`",
          each.label));
    }
  }
}

std::string tolerance_in(const yaml::fields& check, const std::string& key) {
  const yaml::node* given = check.find(key);
  if (given == nullptr) return "";
  const double value = given->read(key, parse_real);
  if (value < 0) given->fail(key + " can't be negative");
  return real_text(value);
}

class section_reader {
 public:
  section_reader(const yaml::node& section, kernel_files files) : files_(std::move(files)) {
    name_set folded;
    bool names_build = false;
    for (const auto& [key, value] : section.mapping("kernels")) {
      if (!is_plain(key->text, "_-"))
        key->fail("a kernel's name has letters, digits, _ and -; `function` takes any C++ name");
      if (!folded.insert(fold(key->text)).second)
        key->fail("another kernel's name differs from this one only in spelling");
      entry read{key, kernel_fields(*value), {}, {}};
      read.declares = declared_.declare(read.fields);
      names_build = names_build || names_real_build(read.fields);
      entries_.emplace(key->text, std::move(read));
    }
    for (auto& [name, each] : entries_) {
      if (each.fields.find("sequence") == nullptr)
        each.stage = read_stage(name, each.fields, names_build, declared_, files_);
    }
  }

  kernels_section read(const manifest& plugin) {
    kernels_section made;
    own_kernels for_workers;
    std::map<std::string, name_set> used;
    for (const auto& [name, each] : entries_) {
      const defined_kernel& kernel = made.kernels[name] = define(each);
      for_workers.by_name[name] = {
          sdk::options_of(kernel.definition),
          kernel.files,
          words_for_compiler(kernel.definition),
          std::ranges::any_of(kernel.definition.stages, &sdk::stage_definition::is_call),
          kernel.definition.check.empty() && !kernel.definition.check.is_off,
          kernel.unlisted_inputs,
          kernel.shared_libraries};
      // Its expressions may name the grid even where the cell doesn't choose it.
      name_set& names = used[name] = kernel.used;
      const stage_list& stages = kernel.definition.stages;
      for (const auto& [axis, fixed] : {std::pair{"threads", &sdk::stage_definition::threads},
                                        {"blocks", &sdk::stage_definition::blocks}}) {
        const bool is_named = names.erase(axis) > 0;
        for (const sdk::stage_definition& stage : stages) {
          if ((stage.*fixed).empty() && (is_named || !stage.is_call)) names.insert(axis);
        }
      }
    }
    made.plugin =
        std::make_shared<const manifest>(declared_.extend(plugin, used, std::move(for_workers)));
    return made;
  }

 private:
  struct entry {
    yaml::node_ptr key;
    yaml::fields fields;
    name_set declares;
    std::optional<kernel_stage> stage;
  };

  // What one kernel needs, from all the entries that it is made of.
  struct needs {
    name_set names;
    name_set evaluated;
    std::set<std::string> paths;
    std::vector<const stage_inputs*> of_builds;
    bool is_for_check = false;
  };

  const entry& entry_named(const yaml::node& name) const {
    std::vector<std::string> names;
    for (const auto& [known, each] : entries_) {
      if (fold(known) == fold(name.scalar("a kernel's name"))) return each;
      names.push_back(known);
    }
    name.fail(
        fmt::format("`kernels` has no {}{}", json_quote(name.text), suggest(name.text, names)));
  }

  void add_stages(const entry& source, stage_list& to, needs& needed, std::size_t depth) const {
    if (depth > sdk::most_stages) source.key->fail("this sequence contains itself");
    if (to.size() == sdk::most_stages)
      source.key->fail(fmt::format("a sequence has at most {} kernels", sdk::most_stages));
    needed.names.insert(source.declares.begin(), source.declares.end());
    if (source.stage && !source.stage->definition.capture.empty() &&
        (depth > 0 || needed.is_for_check))
      source.key->fail("a captured kernel can't be part of a sequence, or check another");
    if (source.stage) {
      to.push_back(source.stage->definition);
      needed.names.insert(source.stage->used.begin(), source.stage->used.end());
      needed.evaluated.insert(source.stage->used.begin(), source.stage->used.end());
      needed.paths.insert(source.stage->paths.begin(), source.stage->paths.end());
      needed.of_builds.push_back(&source.stage->inputs);
      return;
    }
    if (source.fields.list("sequence").empty()) source.key->fail("the sequence is empty");
    for (const yaml::node* name : source.fields.list("sequence"))
      add_stages(entry_named(*name), to, needed, depth + 1);
  }

  defined_kernel define(const entry& source) {
    defined_kernel made{source.key, {}, {}, {}, {}, {}, {}};
    needs needed;
    add_stages(source, made.definition.stages, needed, 0);
    share_defines(made.definition.stages);
    made.definition.check.is_of_capture = source.fields.find("capture") != nullptr;
    needed.is_for_check = true;
    if (const yaml::node* check = source.fields.find("check"))
      read_check(*check, source, made.definition, needed);
    made.used = std::move(needed.names);
    made.evaluated = std::move(needed.evaluated);
    std::set<std::string> linked;
    for (const stage_inputs* each : needed.of_builds) {
      needed.paths.insert(each->paths.begin(), each->paths.end());
      linked.insert(each->linked.begin(), each->linked.end());
      if (made.unlisted_inputs.empty()) made.unlisted_inputs = each->unlisted;
      made.shared_libraries += each->shared_libraries;
    }
    for (const std::string& path : needed.paths) {
      const kernel_file& file = made.files.emplace_back(files_.at(path));
      made.definition.files.push_back(
          {file.path, file.digest, file.is_source, linked.contains(path)});
    }
    return made;
  }

  void read_check(const yaml::node& source, const entry& checked, sdk::kernel_definition& kernel,
                  needs& needed) {
    if (source.type == yaml::kind::scalar && fold(source.text) == "false") {
      kernel.check.is_off = true;
      kernel.check.is_of_capture = false;
      return;
    }
    const yaml::fields check(source, "check", {"against", "rtol", "atol", "compare"});
    if (kernel.check.is_of_capture)
      refuse_keys(check, {"against"},
                  "has no use beside `capture`, whose outputs are the program's");
    kernel.check.rtol = tolerance_in(check, "rtol");
    kernel.check.atol = tolerance_in(check, "atol");
    const std::string compare = fold(check.text_or("compare", "elements"));
    kernel.check.of_sums = compare == "sum";
    if (!kernel.check.of_sums && compare != "elements")
      check.at("compare").fail("compare is `elements` or `sum`");

    if (check.find("against") == nullptr && !source.entries.empty()) return;
    const yaml::node& against = check.at("against");
    if (against.type == yaml::kind::mapping ||
        against.text.find_first_of("./") != std::string::npos) {
      refuse_random_inputs(kernel.stages, against);
      read_expected_files(against, kernel, needed);
    } else {
      for (const yaml::node* name : against.as_list()) {
        if (&entry_named(*name) == &checked) name->fail("a kernel can't check itself");
        add_stages(entry_named(*name), kernel.check.against, needed, 0);
      }
      share_defines(kernel.check.against);
    }
    if (kernel.check.empty()) against.fail("against names neither a kernel nor a file");
  }

  void read_expected_files(const yaml::node& against, sdk::kernel_definition& kernel,
                           needs& needed) {
    const std::vector<std::string> outputs = outputs_of(kernel.stages);
    if (against.type == yaml::kind::scalar) {
      if (outputs.size() != 1) {
        against.fail(fmt::format("the kernel has {}; name each with its file, as in {{y: y.npy}}",
                                 counted(outputs.size(), "output")));
      }
      kernel.check.files.push_back({outputs.front(), files_.add_data(against, needed.paths)});
    }
    for (const auto& [name, file] : against.entries) {
      if (std::ranges::count(outputs, name->text) == 0) {
        name->fail(fmt::format("the kernel has no output {}{}", json_quote(name->text),
                               suggest(name->text, outputs)));
      }
      kernel.check.files.push_back({name->text, files_.add_data(*file, needed.paths)});
    }
  }

  kernel_files files_;
  kernel_parameters declared_;
  std::map<std::string, entry> entries_;
};

}  // namespace

std::vector<kernel_file> kernels_section::files() const {
  std::map<std::string, kernel_file> by_path;
  for (const auto& [name, kernel] : kernels) {
    for (const kernel_file& each : kernel.files) by_path.emplace(each.path, each);
  }
  return transformed(by_path, [](const auto& each) { return each.second; });
}

std::vector<parameter> read_own_parameters(const yaml::node& section) {
  kernel_parameters own;
  for (const yaml::entry& each : section.entries) own.declare(kernel_fields(*each.value));
  return own.all();
}

kernels_section read_kernels(const yaml::node& section, const manifest& plugin,
                             kernel_files files) {
  if (!plugin.takes_axes) section.fail(fmt::format("the plugin {} takes no kernels", plugin.name));
  return section_reader(section, std::move(files)).read(plugin);
}

}  // namespace gpusweep
