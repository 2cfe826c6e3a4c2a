#include "report/parameter_columns.hpp"

namespace gpusweep {
namespace {

// The four axes first, in the order in which people name them.
std::ptrdiff_t rank_of(const std::string& name) {
  static constexpr auto order = std::to_array<std::string_view>(
      {"kernel", "duration", "intensity", "elements", "blocks", "threads", "shared_bytes", "memory",
       "streams", "stream_kind", "priorities"});
  return std::ranges::find(order, name) - order.begin();
}

}  // namespace

bool parameter_columns::column::varies() const {
  // A default that merely doesn't apply to some cells tells nothing.
  return in_a_key && std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
}

parameter_columns::column& parameter_columns::column_named(const std::string& name) {
  if (const auto found = std::ranges::find(columns_, name, &column::name);
      found != columns_.end()) {
    return *found;
  }
  const auto place = std::ranges::upper_bound(
      columns_, rank_of(name), {}, [](const column& each) { return rank_of(each.name); });
  return *columns_.insert(place, {name, std::vector<std::string>(rows_)});
}

void parameter_columns::add_row() {
  ++rows_;
  for (column& each : columns_) each.values.emplace_back();
}

void parameter_columns::add(const cell& planned, const manifest& plugin) {
  add_row();
  for (const setting_ptr& each : planned.settings) {
    column& found = column_named(each->name);
    found.values.back() = each->text;
    found.in_a_key = found.in_a_key || plugin.parameter_named(each->name).is_in_key(*each);
  }
}

void parameter_columns::add(const cell_identity& stored) {
  add_row();
  for (auto& [name, value] : parse_settings(stored.settings))
    column_named(name).values.back() = std::move(value);
  for (const auto& entry : parse_settings(stored.key)) column_named(entry.first).in_a_key = true;
}

table parameter_columns::varying() const {
  table rows;
  rows.rows.resize(rows_);
  for (const column& each : columns_) {
    if (!each.varies()) continue;
    rows.columns.push_back(each.name);
    for (std::size_t i = 0; i < rows_; ++i) rows.rows[i].emplace_back(each.values[i]);
  }
  return rows;
}

std::string parameter_columns::shared() const {
  std::vector<std::string> parts;
  for (const column& each : columns_) {
    if (each.in_a_key && !each.varies()) parts.push_back(each.name + "=" + each.values.front());
  }
  return parts.empty() ? "" : (rows_ == 1 ? "cell: " : "all cells: ") + join(parts, " ");
}

}  // namespace gpusweep
