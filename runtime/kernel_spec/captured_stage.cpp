#include "kernel_spec/captured_stage.hpp"

#include "support/failure.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using protocol::captured_region;
using protocol::region_kind;

// A region that holds addresses is another in every stream, so it can't be a buffer.
bool is_buffer(const captured_region& region) {
  return region.kind != region_kind::variable && region.addresses.empty();
}

text_list as_texts(const std::array<std::uint64_t, 3>& sizes) {
  return {concat(sizes[0]), concat(sizes[1]), concat(sizes[2])};
}

argument_definition image_of(const captured_region& region) {
  argument_definition made;
  made.label = region.name;
  made.kind = region.kind == region_kind::surface ? argument_kind::surface : argument_kind::texture;
  made.image.interpolates = region.image.interpolates;
  made.image.has_unit_coordinates = region.image.has_unit_coordinates;
  made.image.reads_as_unit = region.image.reads_as_unit;
  made.image.address = region.image.address_mode;
  return made;
}

void shape_as_image(own_buffer& buffer, const captured_region& region) {
  const protocol::captured_image& image = region.image;
  if (image.pitch != 0) buffer.shape = {image.texels[0], image.texels[1], image.pitch};
  if (!image.is_array) return;
  buffer.array.width = static_cast<std::size_t>(image.texels[0]);
  buffer.array.height = static_cast<std::size_t>(image.texels[1]);
  buffer.array.depth = static_cast<std::size_t>(image.texels[2]);
  buffer.array.lanes = buffer.type.lanes;
  buffer.array.is_layered = image.is_layered;
  buffer.array.has_surface = region.kind == region_kind::surface;
}

class captured_layout {
 public:
  captured_layout(pipeline& all, const stage_scope& scope)
      : all_(&all),
        scope_(&scope),
        launch_(capture_of(scope.stage(), scope.cell()).launches.at(0)) {}

  own_stage lay_out(const grid& shape) {
    own_stage stage = {shape, {}, {}, {}};
    std::size_t tables = 0;
    for (const captured_region& each : launch_.regions) {
      const bool is_table = each.kind == region_kind::buffer && !is_buffer(each);
      positions_.push_back(is_buffer(each) ? all_->buffers.size() : tables);
      tables += is_table ? 1 : 0;
      if (is_buffer(each)) all_->buffers.push_back(buffer_for(each));
    }
    for (const protocol::captured_argument& each : launch_.arguments)
      stage.arguments.push_back(bound(each.bytes, each.addresses));
    for (const captured_region& each : launch_.regions) {
      if (is_buffer(each)) continue;
      bound_argument held = bound(*data_of(each.before, each), each.addresses);
      held.name = each.name;
      (each.kind == region_kind::variable ? stage.symbols : stage.tables)
          .push_back(std::move(held));
      if (each.after.empty()) continue;
      all_->symbol_reset = reset_rule::always;
      all_->unchecked = each.name;
    }
    return stage;
  }

 private:
  std::shared_ptr<const std::string> data_of(const std::string& name,
                                             const captured_region& region) const {
    std::shared_ptr<const std::string> bytes =
        scope_->cell().file(path_of_data(scope_->stage().capture, name));
    if (bytes->size() != region.bytes)
      throw std::invalid_argument(concat("the data of ", region.name, " has another size"));
    return bytes;
  }

  own_buffer buffer_for(const captured_region& region) const {
    own_buffer made;
    made.name = region.name;
    made.type = parse_value_type(region.type + '*');
    made.shape = {region.bytes / made.type.bytes(), 1, region.bytes};
    made.use = region.after.empty() ? role::in : role::inout;
    if (region.before.empty()) made.use = role::out;
    made.is_partial = true;
    made.states_reset = true;
    made.reset = made.use == role::inout ? reset_rule::always : reset_rule::never;
    shape_as_image(made, region);
    if (!is_input(made.use)) return made;
    made.fill.file = {data_of(region.before, region), 0};
    made.fill.file_type = made.type.element;
    made.fill.has_padding = true;
    return made;
  }

  bound_argument bound(const std::string& bytes,
                       const std::vector<protocol::captured_address>& addresses) const {
    bound_argument made;
    made.value.assign(bytes.begin(), bytes.end());
    for (const protocol::captured_address& each : addresses) {
      const auto number = static_cast<std::size_t>(each.region);
      const captured_region& region = launch_.regions[number];
      binding place = {is_buffer(region) ? binding::address : binding::table, nullptr,
                       static_cast<std::size_t>(each.offset), positions_[number],
                       static_cast<std::size_t>(each.within)};
      if (region.kind == region_kind::variable)
        throw std::invalid_argument("an address leads to a variable");
      if (region.kind != region_kind::buffer) {
        all_->images.push_back(std::make_shared<const argument_definition>(image_of(region)));
        place.what = binding::image;
        place.given = all_->images.back().get();
      }
      made.bindings.push_back(place);
    }
    return made;
  }

  pipeline* all_;
  const stage_scope* scope_;
  protocol::captured_launch launch_;
  std::vector<std::size_t> positions_;  // of each region, among the buffers or the tables
};

}  // namespace

protocol::capture capture_of(const stage_definition& stage, const cell_scope& cell) {
  protocol::capture made = protocol::capture_in(*cell.file(stage.capture));
  const std::uint64_t number = stage_scope(cell, stage).size(launch_parameter);
  if (number > made.launches.size())
    throw std::invalid_argument(
        concat(stage.capture, " has no launch ", number, ", but only ", made.launches.size()));
  made.launches = {made.launches[static_cast<std::size_t>(number - 1)]};
  return made;
}

std::string path_of_data(const std::string& capture_path, const std::string& name) {
  return concat(capture_path.substr(0, capture_path.rfind('/') + 1), "data/", name, ".captured");
}

std::vector<expected_file> outputs_of_capture(const stage_definition& stage,
                                              const cell_scope& cell) {
  std::vector<expected_file> all;
  const protocol::capture kernel = capture_of(stage, cell);
  for (const captured_region& each : kernel.launches[0].regions) {
    if (is_buffer(each) && !each.after.empty() && each.kind != region_kind::texture)
      all.push_back({each.name, path_of_data(stage.capture, each.after)});
  }
  return all;
}

stage_definition with_captured_grid(const stage_scope& scope, const grid_request& request) {
  stage_definition made = scope.stage();
  const protocol::captured_launch launch = capture_of(made, scope.cell()).launches[0];
  if (made.threads.empty() && request.threads.empty()) made.threads = as_texts(launch.threads);
  std::array<std::uint64_t, 3> extent = launch.blocks;
  for (std::size_t i = 0; i < extent.size(); ++i) extent.at(i) *= launch.threads.at(i);
  if (made.extent.empty()) made.extent = as_texts(extent);
  if (made.cluster.empty()) made.cluster = as_texts(launch.cluster);
  if (made.shared_bytes.empty()) made.shared_bytes = concat(launch.shared_bytes);
  made.is_cooperative = made.is_cooperative || launch.is_cooperative;
  made.capture.clear();
  return made;
}

// A kernel may use a small part of what it can reach, so nothing is assumed of the bytes it moves.
void add_captured_stage(pipeline& all, const stage_scope& scope, const grid& shape) {
  const stage_definition& given = scope.stage();
  all.stages.push_back(captured_layout(all, scope).lay_out(shape));
  if (!given.bytes.empty()) all.bytes += scope.evaluate(given.bytes, arithmetic::real);
  if (!given.flops.empty()) all.flops += scope.evaluate(given.flops, arithmetic::real);
}

}  // namespace sdk
}  // namespace gpusweep
