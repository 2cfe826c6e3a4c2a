#include "experiment/matrix/axis.hpp"

#include <fmt/format.h>
#include <cmath>

#include "base/quantity.hpp"

namespace gpusweep {
namespace {

bool is_range(const yaml::node& value, const manifest& plugin) {
  return std::ranges::any_of(value.entries, [&](const yaml::entry& each) {
    const std::string key = fold(each.key->text);
    return (key == "from" || key == "to") && !plugin.accepts(key);
  });
}

bool takes_dimensions(const manifest& plugin, const std::string& key) {
  const parameter* spec = plugin.find_parameter(key);
  return spec != nullptr && spec->type == parameter_type::dimensions;
}

std::string dimensions_text(const yaml::node& list, const std::string& name) {
  return join(transformed(list.items, [&](const auto& size) { return size->scalar(name); }), ",");
}

void require_parameter(const manifest& plugin, const yaml::node& key) {
  if (!plugin.is_grid(key.text)) key.locate([&] { return plugin.parameter_named(key.text).name; });
}

}  // namespace

axis axis_reader::read_axis(const yaml::entry& source) {
  axis read{
      plugin_->accepts(source.key->text) ? plugin_->canonical(source.key->text) : source.key->text,
      source.key,
      {}};
  for (const yaml::node* item : source.value->as_list()) add_item(read, *item);
  if (read.choices.empty()) source.value->fail(read.name + " has no values");
  return read;
}

std::vector<axis> axis_reader::read_mapping(const yaml::node& source, std::string_view what) {
  std::vector<axis> axes;
  for (const yaml::entry& each : source.mapping(what)) {
    require_parameter(*plugin_, *each.key);
    const auto& items = each.value->items;
    if (takes_dimensions(*plugin_, each.key->text) && !items.empty() &&
        items.front()->type == yaml::kind::scalar) {
      axes.push_back({plugin_->canonical(each.key->text), each.key, {}});
      add_item(axes.back(), *each.value);
    } else {
      axes.push_back(read_axis(each));
    }
  }
  refuse_overlap(axes);
  return axes;
}

cell_filter axis_reader::read_filter(const yaml::node& source, std::string_view what) {
  return filter_of(read_mapping(source, what));
}

cell_filter filter_of(const std::vector<axis>& axes) {
  cell_filter filter;
  for (const axis& each : axes) {
    for (const choice& value : each.choices) filter.allow(each.name, value);
  }
  return filter;
}

void axis_reader::add_item(axis& to, const yaml::node& item) {
  if (item.type == yaml::kind::mapping && !is_range(item, *plugin_)) {
    add_zip(to, item);
    return;
  }
  require_parameter(*plugin_, *to.key);
  if (item.type == yaml::kind::mapping) {
    add_range(to, item);
  } else if (item.type == yaml::kind::list && !takes_dimensions(*plugin_, to.name)) {
    for (const yaml::node_ptr& inner : item.items) add_item(to, *inner);  // an aliased list
  } else {
    const std::string text =
        item.type == yaml::kind::list ? dimensions_text(item, to.name) : item.scalar(to.name);
    add(to, item.locate([&] { return plugin_->parse(to.name, text); }));
  }
}

void axis_reader::add_range(axis& to, const yaml::node& range) {
  const parameter* spec = plugin_->find_parameter(to.name);
  if (spec == nullptr || !spec->is_numeric()) range.fail(to.name + " takes no range of numbers");
  const yaml::fields fields(range, "a range", {"from", "to", "times", "step"});
  const auto number = [&](const std::string& text) { return spec->to_number(text); };
  const double first = fields.at("from").read("from", number);
  const double last = fields.at("to").read("to", number);
  if (last < first) fields.at("to").fail("the range ends before it starts");

  const bool geometric = fields.find("times") != nullptr;
  if (geometric == (fields.find("step") != nullptr))
    range.fail("a range needs either `times` or `step`");
  const yaml::node& stride_node = fields.at(geometric ? "times" : "step");
  const double stride =
      geometric ? stride_node.read("times", parse_real) : stride_node.read("step", number);
  if (geometric && (stride <= 1 || first <= 0))
    stride_node.fail("this range never ends: `times` must be above 1, and `from` above 0");
  if (stride <= 0) stride_node.fail("this range never ends: `step` must be above 0");

  // The allowance keeps an end that rounding puts a hair beyond `to`.
  const double steps = std::floor(
      1e-9 + (geometric ? std::log(last / first) / std::log(stride) : (last - first) / stride));
  if (steps >= most_cells) {
    range.fail(
        fmt::format("this range has {:.0f} values; the limit is {} cells", steps + 1, most_cells));
  }
  for (int i = 0; i <= static_cast<int>(steps); ++i) {
    double value = geometric ? first * std::pow(stride, i) : first + stride * i;
    if (spec->takes_fractions() && value != std::floor(value))
      value = parse_real(fmt::format("{:.14g}", value));
    add(to, {range.locate([&] { return spec->parse(spec->number_text(value)); })});
  }
}

void axis_reader::add_zip(axis& to, const yaml::node& mapping) {
  const auto parts = read_mapping(mapping, to.name);
  for_each_combination(parts, [&](const choice& settings) { add(to, settings); });
}

void axis_reader::add(axis& to, choice value) {
  // Values inside mappings are counted twice, hence the room above the cell limit.
  if (to.choices.size() >= most_cells || ++values_ > 4 * most_cells) {
    to.key->fail(fmt::format("{} has too many values; the limit is {} cells", to.name, most_cells));
  }
  to.choices.push_back(std::move(value));
}

std::set<std::string> parameters_of(const axis& source) {
  std::set<std::string> names;
  for (const choice& value : source.choices) {
    for (const setting_ptr& each : value) names.insert(each->name);
  }
  return names;
}

axis without_repeats(axis source) {
  std::set<std::string> seen;
  std::erase_if(source.choices, [&](const choice& value) {
    return !seen.insert(cell{"", value}.settings_text()).second;
  });
  return source;
}

void refuse_overlap(const std::vector<axis>& axes) {
  std::map<std::string, const axis*> owners;
  for (const axis& each : axes) {
    for (const choice& value : each.choices) {
      for (const setting_ptr& one : value) {
        const axis* owner = owners.emplace(one->name, &each).first->second;
        if (owner == &each) continue;
        each.key->fail(fmt::format("{} is set both here and by {} on line {}; keep one", one->name,
                                   owner->name, owner->key->line));
      }
    }
  }
}

double combinations(const std::vector<axis>& axes) {
  double product = 1;
  for (const axis& each : axes) product *= static_cast<double>(each.choices.size());
  return product;
}

}  // namespace gpusweep
