#include "sdk/cupti/capture/device_regions.hpp"

#ifdef GPUSWEEP_HAS_CAPTURE
#include <algorithm>
#include <map>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Gives the bytes of one.
std::size_t describe_texel(CUarray_format format, unsigned lanes, protocol::captured_region& in) {
  static const std::map<CUarray_format, std::pair<const char*, std::size_t>> known = {
      {CU_AD_FORMAT_UNSIGNED_INT8, {"uchar", 1}}, {CU_AD_FORMAT_UNSIGNED_INT16, {"ushort", 2}},
      {CU_AD_FORMAT_UNSIGNED_INT32, {"uint", 4}}, {CU_AD_FORMAT_SIGNED_INT8, {"char", 1}},
      {CU_AD_FORMAT_SIGNED_INT16, {"short", 2}},  {CU_AD_FORMAT_SIGNED_INT32, {"int", 4}},
      {CU_AD_FORMAT_HALF, {"half", 2}},           {CU_AD_FORMAT_FLOAT, {"float", 4}}};
  const auto found = known.find(format);
  if (found == known.end())
    throw std::runtime_error("it has a texture in a packed or compressed format");
  in.type = concat(found->second.first, lanes > 1 ? concat(lanes) : "");
  return found->second.second * lanes;
}

}  // namespace

device_regions::device_regions() {
  CUstream made = nullptr;
  require_done(GPUSWEEP_DRIVER(cuStreamCreate)(&made, CU_STREAM_NON_BLOCKING), "make a stream");
  stream_.reset(made, GPUSWEEP_DRIVER(cuStreamDestroy));
}

live_region device_regions::memory(CUdeviceptr start, std::size_t bytes) const {
  live_region made;
  made.described.bytes = bytes;
  unsigned place = 0;
  unsigned is_managed = 0;
  GPUSWEEP_DRIVER(cuPointerGetAttribute)(&place, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, start);
  GPUSWEEP_DRIVER(cuPointerGetAttribute)(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, start);
  made.is_mapped = place == CU_MEMORYTYPE_HOST && is_managed == 0;
  made.described.is_on_host = made.is_mapped || is_managed != 0;
  const std::shared_ptr<CUstream_st> stream = stream_;
  made.read = [stream, start, bytes]() -> std::string {
    std::string contents(bytes, '\0');
    require_done(GPUSWEEP_DRIVER(cuMemcpyAsync)(reinterpret_cast<CUdeviceptr>(&contents.front()),
                                                start, bytes, stream.get()),
                 "read its memory");
    require_done(GPUSWEEP_DRIVER(cuStreamSynchronize)(stream.get()), "read its memory");
    return contents;
  };
  return made;
}

// NOLINTBEGIN(bugprone-invalid-enum-default-initialization): the driver wants zeros
live_region device_regions::array(CUarray handle) const {
  CUDA_ARRAY3D_DESCRIPTOR shape = {};
  require_done(GPUSWEEP_DRIVER(cuArray3DGetDescriptor)(&shape, handle), "describe an array");
  if ((shape.Flags & CUDA_ARRAY3D_CUBEMAP) != 0) throw std::runtime_error("it has a cube map");
  live_region made;
  CUDA_MEMCPY3D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.srcArray = handle;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstPitch = copy.WidthInBytes =
      shape.Width * describe_texel(shape.Format, shape.NumChannels, made.described);
  copy.dstHeight = copy.Height = std::max<std::size_t>(shape.Height, 1);
  copy.Depth = std::max<std::size_t>(shape.Depth, 1);
  const std::size_t bytes = copy.WidthInBytes * copy.Height * copy.Depth;
  made.described.bytes = bytes;
  made.described.image.texels = {{shape.Width, shape.Height, shape.Depth}};
  made.described.image.is_array = true;
  made.described.image.is_layered = (shape.Flags & CUDA_ARRAY3D_LAYERED) != 0;
  const std::shared_ptr<CUstream_st> stream = stream_;
  made.read = [stream, copy, bytes]() mutable -> std::string {
    std::string contents(bytes, '\0');
    copy.dstHost = &contents.front();
    require_done(GPUSWEEP_DRIVER(cuMemcpy3DAsync)(&copy, stream.get()), "read an array");
    require_done(GPUSWEEP_DRIVER(cuStreamSynchronize)(stream.get()), "read an array");
    return contents;
  };
  return made;
}

// NOLINTEND(bugprone-invalid-enum-default-initialization)

// NOLINTBEGIN(cppcoreguidelines-pro-type-union-access): the driver's struct has one
live_region device_regions::resource(const CUDA_RESOURCE_DESC& given) const {
  if (given.resType == CU_RESOURCE_TYPE_ARRAY) return array(given.res.array.hArray);
  if (given.resType == CU_RESOURCE_TYPE_LINEAR) {
    const auto& line = given.res.linear;
    live_region made = memory(line.devPtr, line.sizeInBytes);
    made.described.image.texels[0] =
        line.sizeInBytes / describe_texel(line.format, line.numChannels, made.described);
    return made;
  }
  if (given.resType != CU_RESOURCE_TYPE_PITCH2D)
    throw std::runtime_error("it has a mipmapped texture");
  const auto& rows = given.res.pitch2D;
  live_region made = memory(rows.devPtr, rows.pitchInBytes * rows.height);
  describe_texel(rows.format, rows.numChannels, made.described);
  made.described.image.texels = {{rows.width, rows.height, 0}};
  made.described.image.pitch = rows.pitchInBytes;
  return made;
}
// NOLINTEND(cppcoreguidelines-pro-type-union-access)

live_region device_regions::texture(CUtexObject handle) const {
  CUDA_RESOURCE_DESC given = {};
  CUDA_TEXTURE_DESC sampling = {};
  require_done(GPUSWEEP_DRIVER(cuTexObjectGetResourceDesc)(&given, handle), "describe a texture");
  require_done(GPUSWEEP_DRIVER(cuTexObjectGetTextureDesc)(&sampling, handle), "describe a texture");
  live_region made = resource(given);
  made.described.kind = protocol::region_kind::texture;
  protocol::captured_image& image = made.described.image;
  const std::array<const char*, 4> modes = {{"wrap", "clamp", "mirror", "border"}};
  const char first = made.described.type[0];
  const bool is_small_and_whole = first == 'c' || first == 's' ||
                                  made.described.type.compare(0, 2, "uc") == 0 ||
                                  made.described.type.compare(0, 2, "us") == 0;
  image.address_mode = modes.at(sampling.addressMode[0]);
  image.interpolates = sampling.filterMode == CU_TR_FILTER_MODE_LINEAR;
  image.has_unit_coordinates = (sampling.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
  image.reads_as_unit = is_small_and_whole && (sampling.flags & CU_TRSF_READ_AS_INTEGER) == 0;
  return made;
}

live_region device_regions::surface(CUsurfObject handle) const {
  CUDA_RESOURCE_DESC given = {};
  require_done(GPUSWEEP_DRIVER(cuSurfObjectGetResourceDesc)(&given, handle), "describe a surface");
  live_region made = resource(given);
  made.described.kind = protocol::region_kind::surface;
  return made;
}

}  // namespace sdk
}  // namespace gpusweep
#endif
