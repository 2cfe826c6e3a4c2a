#include "audit/value_profile.hpp"

#include <algorithm>
#include <cmath>

#include "support/quantile.hpp"

namespace gpusweep {
namespace sdk {
namespace {

template <class Visitor>
void visit_written(const own_buffer& column, const buffer_reader& read, bool every_element,
                   const Visitor& visit) {
  const element_type type = column.type.element;
  const std::size_t size = size_of(type);
  // An integer that equals the poison may well be a result.
  const bool shows_poison = column.use == role::out && is_real(type);
  visit_runs(column, read, windows_of(column.element_count(), type, {0, 1, every_element}),
             [&](const unsigned char* run, std::size_t /*first*/, std::size_t count) {
               for (std::size_t i = 0; i < count; ++i) {
                 if (!shows_poison || !is_painted(run + i * size, type, poison_byte))
                   visit(load_element(type, run, i));
               }
             });
}

}  // namespace

value_profile profile_of(const own_buffer& column, const buffer_reader& read, bool every_element) {
  const std::size_t enough_sizes = 65536;
  value_profile made;
  std::vector<double> sizes;
  visit_written(column, read, every_element, [&](double value) {
    ++made.written;
    if (!std::isfinite(value)) return;
    made.least = made.finite == 0 ? value : std::min(made.least, value);
    made.most = made.finite == 0 ? value : std::max(made.most, value);
    ++made.finite;
    if (value != 0 && sizes.size() < enough_sizes) sizes.push_back(std::fabs(value));
  });
  made.magnitude = median_of(sizes);
  return made;
}

value_profile profile_of_sum(const own_buffer& column, const buffer_reader& read) {
  const double sum = sum_of(column, read);
  value_profile made;
  made.written = 1;
  if (!std::isfinite(sum)) return made;
  made.finite = 1;
  made.least = made.most = sum;
  made.magnitude = std::fabs(sum);
  return made;
}

std::vector<double> values_at(const own_buffer& column, const buffer_reader& read,
                              const std::vector<std::size_t>& indices) {
  const std::size_t span = most_bytes_per_read / size_of(column.type.element);
  std::vector<window> windows;
  for (const std::size_t index : indices) {
    if (windows.empty() || index >= windows.back().begin + span) windows.push_back({index, 1});
    windows.back().count = index + 1 - windows.back().begin;
  }
  std::vector<double> values;
  visit_runs(
      column, read, windows, [&](const unsigned char* run, std::size_t first, std::size_t count) {
        while (values.size() < indices.size() && indices[values.size()] < first + count)
          values.push_back(load_element(column.type.element, run, indices[values.size()] - first));
      });
  return values;
}

std::vector<double> sorted_values(const own_buffer& column, const buffer_reader& read) {
  std::vector<double> values;
  visit_written(column, read, true, [&](double value) {
    if (!std::isnan(value)) values.push_back(value);
  });
  std::sort(values.begin(), values.end());
  return values;
}

void add_to_items(item_list& items, const own_buffer& column, const buffer_reader& read) {
  items.resize(std::max(items.size(), static_cast<std::size_t>(column.shape.count())));
  visit_runs(
      column, read, every_window(column),
      [&](const unsigned char* run, std::size_t first, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
          const double value = load_element(column.type.element, run, i);
          items[(first + i) / column.type.lanes].push_back(std::isnan(value) ? HUGE_VAL : value);
        }
      });
}

}  // namespace sdk
}  // namespace gpusweep
