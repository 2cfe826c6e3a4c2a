#include "kernel_spec/definition.hpp"

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const char* const root = "definition";

// Moves each member to or from the option named after its place, like definition.stages.0.source.
// A list's own option is its length.
class walker {
 public:
  explicit walker(const settings& from) : from_(&from) {}
  explicit walker(std::map<std::string, std::string>& to) : to_(&to) {}

  void visit(const std::string& key, kernel_definition& each) const {
    visit(key + ".stages", each.stages);
    visit(key + ".files", each.files);
    visit(key + ".against", each.check.against);
    visit(key + ".expected", each.check.files);
    visit(key + ".rtol", each.check.rtol);
    visit(key + ".atol", each.check.atol);
    visit(key + ".of_sums", each.check.of_sums);
    visit(key + ".of_capture", each.check.is_of_capture);
    visit(key + ".unchecked", each.check.is_off);
  }

 private:
  void visit(const std::string& key, stage_definition& each) const {
    visit(key + ".name", each.name);
    visit(key + ".source", each.source);
    visit(key + ".capture", each.capture);
    visit(key + ".function", each.function);
    visit(key + ".defines", each.defines);
    visit(key + ".include_dirs", each.include_dirs);
    visit(key + ".options", each.options);
    visit(key + ".carried", each.carried);
    visit(key + ".extent", each.extent);
    visit(key + ".threads", each.threads);
    visit(key + ".blocks", each.blocks);
    visit(key + ".shared_bytes", each.shared_bytes);
    visit(key + ".bytes", each.bytes);
    visit(key + ".flops", each.flops);
    visit(key + ".args", each.arguments);
    visit(key + ".symbols", each.symbols);
    visit(key + ".is_call", each.is_call);
    visit(key + ".on_host", each.on_host);
    visit(key + ".libraries", each.libraries);
    visit(key + ".cluster", each.cluster);
    visit(key + ".cooperative", each.is_cooperative);
  }

  void visit(const std::string& key, argument_definition& each) const {
    visit(key + ".name", each.name);
    visit(key + ".type", each.type);
    visit(key + ".value", each.value);
    visit(key + ".count", each.count);
    visit(key + ".pitched", each.pitched);
    visit(key + ".has_role", each.has_role);
    visit_enum(key + ".role", each.use);
    visit(key + ".fill", each.fill);
    visit(key + ".range", each.range);
    visit(key + ".file", each.file);
    visit(key + ".label", each.label);
    visit_enum(key + ".kind", each.kind);
    visit(key + ".states_reset", each.states_reset);
    visit(key + ".reset", each.is_reset);
    visit(key + ".partial", each.is_partial);
    visit(key + ".same_as", each.same_as);
    visit(key + ".image", each.image);
    visit(key + ".fields", each.fields);
  }

  void visit(const std::string& key, image_definition& each) const {
    visit(key + ".texel", each.texel);
    visit(key + ".in_array", each.in_array);
    visit(key + ".layered", each.is_layered);
    visit(key + ".interpolates", each.interpolates);
    visit(key + ".unit_coordinates", each.has_unit_coordinates);
    visit(key + ".reads_as_unit", each.reads_as_unit);
    visit(key + ".address", each.address);
  }

  void visit(const std::string& key, file_definition& each) const {
    visit(key + ".path", each.path);
    visit(key + ".digest", each.digest);
    visit(key + ".is_source", each.is_source);
    visit(key + ".is_linked", each.is_linked);
  }

  void visit(const std::string& key, carried_path& each) const {
    visit(key + ".written", each.written);
    visit(key + ".path", each.path);
    visit(key + ".of_environment", each.is_of_environment);
  }

  void visit(const std::string& key, expected_file& each) const {
    visit(key + ".argument", each.argument);
    visit(key + ".path", each.path);
  }

  void visit(const std::string& key, std::string& text) const {
    if (to_ != nullptr && !text.empty()) (*to_)[key] = text;
    if (from_ != nullptr && from_->has(key)) text = from_->text(key);
  }

  void visit(const std::string& key, bool& flag) const {
    std::string text = flag ? "true" : "";
    visit(key, text);
    flag = !text.empty();
  }

  template <class Enum>
  void visit_enum(const std::string& key, Enum& value) const {
    std::string number = value == Enum() ? "" : concat(static_cast<int>(value));
    visit(key, number);
    value = static_cast<Enum>(std::stoi("0" + number));
  }

  template <class Item>
  void visit(const std::string& key, std::vector<Item>& items) const {
    std::string length = items.empty() ? "" : concat(items.size());
    visit(key, length);
    items.resize(std::stoul("0" + length));
    for (std::size_t i = 0; i < items.size(); ++i) visit(concat(key, '.', i), items[i]);
  }

  const settings* from_ = nullptr;
  std::map<std::string, std::string>* to_ = nullptr;
};

void add_item(const described_item& item, std::vector<described_item>& to) {
  to.push_back(item);
  for (const argument_definition& field : item.given->fields)
    add_item({&field, item.given, concat(item.path, '.', field.name), item.is_symbol}, to);
}

}  // namespace

std::vector<described_item> items_of(const stage_definition& stage) {
  std::vector<described_item> all;
  for (const argument_definition& each : stage.arguments)
    add_item({&each, nullptr, each.name, false}, all);
  for (const argument_definition& each : stage.symbols)
    add_item({&each, nullptr, each.name, true}, all);
  return all;
}

std::map<std::string, std::string> options_of(const kernel_definition& kernel) {
  std::map<std::string, std::string> options;
  kernel_definition copy = kernel;
  walker(options).visit(root, copy);
  return options;
}

kernel_definition definition_in(const settings& options) {
  kernel_definition kernel;
  walker(options).visit(root, kernel);
  return kernel;
}

bool has_own_kernel(const cell& cell) {
  return cell.options().has(concat(root, ".stages"));
}

}  // namespace sdk
}  // namespace gpusweep
