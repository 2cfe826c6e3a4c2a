#include "exchange/traces/stream_table.hpp"

#include <algorithm>

namespace gpusweep::traces {
namespace {

constexpr std::int64_t no_cupti_stream = 0xFFFF'FFFF;

bool is_stream(const cupti_stream& stream) {
  return stream.id >= 0 && stream.id < no_cupti_stream;
}

}  // namespace

void stream_table::describe(const cupti_stream& stream, stream_kind kind) {
  described_[{stream.process, stream.id}].push_back({stream.context, kind});
}

stream_kind stream_table::kind_of(const cupti_stream& stream) const {
  if (const auto told = described_.find({stream.process, stream.id}); told != described_.end()) {
    // A green context's stream may be described under one context and used under another.
    const auto own = std::ranges::find(told->second, stream.context, &use::context);
    return own != told->second.end() ? own->kind : told->second.front().kind;
  }
  // CUPTI gives this id to the default stream of a process's first context.
  return stream.id == 7 && stream.context == 1 ? stream_kind::legacy : stream_kind::unknown;
}

void stream_table::put_work_on(const cupti_stream& stream, trace_event& work) {
  if (!is_stream(stream)) return;
  uses& all = uses_of(stream);
  auto own = std::ranges::find(all, stream.context, &use::context);
  if (own == all.end()) own = all.insert(own, {stream.context, kind_of(stream)});
  work.stream =
      (stream.id == 0 ? no_cupti_stream : stream.id) + (own - all.begin()) * (no_cupti_stream + 1);
  work.stream_is = own->kind;
}

void stream_table::put_call_on(const cupti_stream& stream, trace_event& call) {
  if (!is_stream(stream)) return;
  const uses& all = uses_of(stream);
  cupti_stream meant = stream;
  if (!all.empty() && std::ranges::find(all, stream.context, &use::context) == all.end())
    meant.context = all.front().context;
  put_work_on(meant, call);
}

}  // namespace gpusweep::traces
