#pragma once

#include "sdk/cuda/workload.hpp"

namespace gpusweep {
namespace sdk {

// The device's SMs in two parts, by green contexts. A kernel runs only on the part whose stream it
// is launched in.
struct partition {
  unsigned first_sms;
  stream_maker first;
  stream_maker rest;
};

// The first part has at least that many SMs. It lasts as long as the process. Throws `unsupported`
// if the toolkit, the driver or the device can't do it.
const partition& partition_with(unsigned least_sms);

}  // namespace sdk
}  // namespace gpusweep
