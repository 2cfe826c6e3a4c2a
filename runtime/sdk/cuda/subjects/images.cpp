#include "sdk/cuda/subjects/images.hpp"

#include <algorithm>
#include <cstring>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

template <class Description>
Description zeroed() {
  Description made;
  std::memset(&made, 0, sizeof(made));
  return made;
}

cudaChannelFormatDesc format_of(element_type type, unsigned lanes) {
  const auto bits = static_cast<int>(8 * size_of(type));
  const cudaChannelFormatKind whole =
      type >= element_type::uint8 ? cudaChannelFormatKindUnsigned : cudaChannelFormatKindSigned;
  return {bits, lanes > 1 ? bits : 0, lanes > 2 ? bits : 0, lanes > 2 ? bits : 0,
          is_real(type) ? cudaChannelFormatKindFloat : whole};
}

// From `linear`, and to nowhere yet.
cudaMemcpy3DParms copy_of(const void* linear, const argument& described) {
  const array_shape& shape = described.array;
  auto copy = zeroed<cudaMemcpy3DParms>();
  copy.extent = {shape.width, std::max<std::size_t>(shape.height, 1),
                 std::max<std::size_t>(shape.depth, 1)};
  copy.srcPtr = {const_cast<void*>(linear), shape.width * shape.lanes * size_of(described.type),
                 shape.width, copy.extent.height};
  copy.kind = cudaMemcpyDefault;
  return copy;
}

cudaResourceDesc resource_of(const own_buffer& buffer, void* address) {
  auto made = zeroed<cudaResourceDesc>();
  const cudaChannelFormatDesc format = format_of(buffer.type.element, buffer.type.lanes);
  if (buffer.array.width > 0) {
    made.resType = cudaResourceTypeArray;
    made.res.array.array = static_cast<cudaArray_t>(address);
  } else if (buffer.shape.rows == 1) {
    made.resType = cudaResourceTypeLinear;
    made.res.linear = {address, format, static_cast<std::size_t>(buffer.shape.bytes())};
  } else {
    made.resType = cudaResourceTypePitch2D;
    made.res.pitch2D = {address, format, static_cast<std::size_t>(buffer.shape.width),
                        static_cast<std::size_t>(buffer.shape.rows),
                        static_cast<std::size_t>(buffer.shape.pitch)};
  }
  return made;
}

cudaTextureAddressMode address_mode_of(const std::string& name) {
  if (name == "wrap") return cudaAddressModeWrap;
  if (name == "mirror") return cudaAddressModeMirror;
  return name == "border" ? cudaAddressModeBorder : cudaAddressModeClamp;
}

}  // namespace

allocation allocate_array(const argument& described) {
  const array_shape& shape = described.array;
  const cudaChannelFormatDesc format = format_of(described.type, shape.lanes);
  cudaArray_t made = nullptr;
  const cudaError_t error =
      cudaMalloc3DArray(&made, &format, {shape.width, shape.height, shape.depth},
                        (shape.is_layered ? cudaArrayLayered : 0U) |
                            (shape.has_surface ? cudaArraySurfaceLoadStore : 0U));
  if (error == cudaErrorInvalidValue) {
    cudaGetLastError();
    throw unsupported(concat("the device has no array of the size of ", described.name));
  }
  check(error, "cudaMalloc3DArray");
  return {made, [](void* array) { cudaFreeArray(static_cast<cudaArray_t>(array)); }};
}

void copy_to_array(void* array, const void* linear, const argument& described, cudaStream_t on) {
  cudaMemcpy3DParms copy = copy_of(linear, described);
  copy.dstArray = static_cast<cudaArray_t>(array);
  GPUSWEEP_CUDA(cudaMemcpy3DAsync(&copy, on));
}

void copy_from_array(void* linear, void* array, const argument& described, cudaStream_t on) {
  cudaMemcpy3DParms copy = copy_of(linear, described);
  std::swap(copy.srcPtr, copy.dstPtr);
  copy.srcArray = static_cast<cudaArray_t>(array);
  GPUSWEEP_CUDA(cudaMemcpy3DAsync(&copy, on));
}

image_object::image_object(const argument_definition& given, const own_buffer& buffer,
                           void* address)
    : is_surface_(given.is(argument_kind::surface)) {
  const cudaResourceDesc resource = resource_of(buffer, address);
  if (is_surface_) {
    GPUSWEEP_CUDA(cudaCreateSurfaceObject(&handle_, &resource));
    return;
  }
  auto texture = zeroed<cudaTextureDesc>();
  std::fill_n(texture.addressMode, 3, address_mode_of(given.image.address));
  texture.filterMode = given.image.interpolates ? cudaFilterModeLinear : cudaFilterModePoint;
  texture.readMode =
      given.image.reads_as_unit ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  texture.normalizedCoords = given.image.has_unit_coordinates ? 1 : 0;
  check(cudaCreateTextureObject(&handle_, &resource, &texture, nullptr),
        concat("making the texture ", given.label).c_str());
}

image_object::~image_object() {
  if (is_surface_) {
    cudaDestroySurfaceObject(handle_);
  } else {
    cudaDestroyTextureObject(handle_);
  }
}

}  // namespace sdk
}  // namespace gpusweep
