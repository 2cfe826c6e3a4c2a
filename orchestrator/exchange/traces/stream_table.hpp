#pragma once

#include <map>
#include <vector>

#include "model/trace.hpp"

namespace gpusweep::traces {

// As CUPTI names a stream. It promises only that an id is unique within its context.
struct cupti_stream {
  std::int32_t process = 0;
  std::int64_t context = 0;
  std::int64_t id = -1;  // none, as is 2^32 - 1
};

// Gives each stream of a process a number of its own, and its kind. A stream keeps its id, unless
// that is 0 or another context has had it.
class stream_table {
 public:
  void describe(const cupti_stream& stream, stream_kind kind);

  // For work, which ran in that context.
  void put_work_on(const cupti_stream& stream, trace_event& work);

  // For a call, once all work is known. The stream may be of another context than the call.
  void put_call_on(const cupti_stream& stream, trace_event& call);

 private:
  struct use {
    std::int64_t context;
    stream_kind kind;
  };
  using uses = std::vector<use>;

  uses& uses_of(const cupti_stream& stream) { return uses_[{stream.process, stream.id}]; }
  [[nodiscard]] stream_kind kind_of(const cupti_stream& stream) const;

  std::map<std::pair<std::int32_t, std::int64_t>, uses> uses_;
  std::map<std::pair<std::int32_t, std::int64_t>, uses> described_;
};

}  // namespace gpusweep::traces
