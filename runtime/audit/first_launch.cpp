#include "audit/first_launch.hpp"

#include "audit/value_profile.hpp"
#include "kernel_spec/expected_output.hpp"

namespace gpusweep {
namespace sdk {

first_launch::first_launch(test_stand& stand, const check_definition& check) : stand_(&stand) {
  plain_.is_of_capture = check.is_of_capture;
  for (const own_buffer& each : stand.layout().buffers) {
    if (!is_output(each.use)) continue;
    const std::size_t position = stand.layout().position_of(each);
    kept_output kept = {position, stand.copy_of(position), {}};
    for (const own_buffer* column : columns_of(each)) {
      const element_type type = column->type.element;
      kept.allowed.emplace_back(check, type, type,
                                profile_of(*column, kept.copy.read, false).magnitude, 1);
    }
    outputs_.push_back(std::move(kept));
  }
}

std::string first_launch::find_difference(unsigned char paint) const {
  exemptions exempt;
  exempt.paint = paint;
  for (const kept_output& kept : outputs_) {
    const output_view now = stand_->view(kept.buffer);
    const tolerance exact = tolerance::exact();
    if (stand_->surely_match(now, kept.copy, now.buffer->members.empty() ? kept.allowed[0] : exact,
                             paint))
      continue;
    const std::vector<const own_buffer*> columns = columns_of(*now.buffer);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const expected_output wanted(*columns[i], kept.copy.read, "another launch", plain_,
                                   {0, 1, true});
      const mismatch found = wanted.find_in(*columns[i], now.read, kept.allowed[i], exempt);
      if (found.count > 0) return found.first;
    }
  }
  return "";
}

}  // namespace sdk
}  // namespace gpusweep
