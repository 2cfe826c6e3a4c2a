#pragma once

#include <cstdint>

// The parts of CUPTI's records that have kept their place since CUDA 9, so that no header is needed
// and any version may be loaded. A test holds them to the installed header.
namespace gpusweep {
namespace sdk {
namespace cupti {

const std::uint32_t oldest_version = 10;

const int memcpy_kind = 1;
const int memset_kind = 2;
const int driver_kind = 4;
const int runtime_kind = 5;
const int concurrent_kernel_kind = 10;

const int driver_domain = 1;
const int runtime_domain = 2;

const std::uint8_t host_to_device = 1;
const std::uint8_t device_to_host = 2;

struct kernel_record {
  std::uint32_t kind;
  std::uint8_t before_start[12];
  std::uint64_t start;
  std::uint64_t end;
  std::uint8_t before_stream[16];
  std::uint32_t stream;
  std::uint8_t before_name[52];
  const char* name;
};

// Also of a memset, which has no direction.
struct copy_record {
  std::uint32_t kind;
  std::uint8_t direction;
  std::uint8_t before_bytes[3];
  std::uint64_t bytes;
  std::uint64_t start;
  std::uint64_t end;
  std::uint8_t before_stream[8];
  std::uint32_t stream;
};

struct call_record {
  std::uint32_t kind;
  std::uint32_t function;
  std::uint64_t start;
  std::uint64_t end;
  std::uint32_t process;
  std::uint32_t thread;
};

}  // namespace cupti
}  // namespace sdk
}  // namespace gpusweep
