#include "sdk/cuda/subjects/lane_values.hpp"

#include <cstring>
#include <list>

#include "sdk/cuda/subjects/images.hpp"

namespace gpusweep {
namespace sdk {
namespace {

template <class Value>
void write_at(bound_argument& in, const binding& place, const Value& value) {
  std::memcpy(&in.value[place.offset], static_cast<const void*>(&value), sizeof(Value));
}

void write_addresses(bound_argument& in, const std::vector<void*>& buffers, void* stream) {
  for (const binding& each : in.bindings) {
    if (each.what == binding::stream) write_at(in, each, stream);
    if (each.what == binding::address)
      write_at(in, each, static_cast<char*>(buffers[each.buffer]) + each.within);
  }
}

}  // namespace

std::shared_ptr<void> lane_values::bind(const std::vector<void*>& buffers) {
  const auto images = std::make_shared<std::list<image_object>>();
  const auto bind_one = [&](bound_argument& in) {
    write_addresses(in, buffers, nullptr);
    for (const binding& each : in.bindings) {
      if (each.what == binding::table)
        write_at(in, each, static_cast<char*>(tables_[each.buffer].get()) + each.within);
      if (each.what != binding::image) continue;
      images->emplace_back(*each.given, layout_->buffers[each.buffer], buffers[each.buffer]);
      write_at(in, each, images->back().handle());
    }
  };
  for (own_stage& stage : stages_) {
    while (tables_.size() < stage.tables.size())
      tables_.push_back(allocate_device(stage.tables[tables_.size()].value.size()));
    for (bound_argument& each : stage.tables) bind_one(each);
    for (bound_argument& each : stage.arguments) bind_one(each);
    for (bound_argument& each : stage.symbols) bind_one(each);
  }
  return images;
}

const std::vector<bound_argument>& lane_values::arguments(std::size_t stage,
                                                          const std::vector<void*>& buffers,
                                                          cudaStream_t stream) {
  for (bound_argument& each : stages_[stage].arguments) write_addresses(each, buffers, stream);
  return stages_[stage].arguments;
}

void lane_values::write_tables(cudaStream_t stream) const {
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    const std::vector<unsigned char>& value = stages_.front().tables[i].value;
    GPUSWEEP_CUDA(cudaMemcpyAsync(tables_[i].get(), value.data(), value.size(),
                                  cudaMemcpyHostToDevice, stream));
  }
  if (!tables_.empty()) GPUSWEEP_CUDA(cudaStreamSynchronize(stream));
}

bool lane_values::has_bound_symbols() const {
  for (const own_stage& stage : stages_) {
    if (!stage.tables.empty()) return true;
    for (const bound_argument& each : stage.symbols) {
      if (!each.bindings.empty()) return true;
    }
  }
  return false;
}

}  // namespace sdk
}  // namespace gpusweep
