#include "exchange/traces/own_records.hpp"

#include <fmt/format.h>
#include <set>

#include "base/text.hpp"
#include "exchange/traces/cupti_terms.hpp"
#include "exchange/traces/enclosing_scopes.hpp"
#include "exchange/traces/recording.hpp"
#include "exchange/traces/wait_links.hpp"

namespace gpusweep {
namespace traces {
namespace {

using protocol::record;
using protocol::record_kind;

template <class Visit>
void each_record(const std::string& bytes, const Visit& visit) {
  protocol::record_reader reader(bytes);
  for (record each; reader.next(each);) visit(each);
}

struct recorded_process {
  std::int32_t number;
  std::string records;
  std::unordered_map<std::int64_t, interned_text> places;  // by site

  [[nodiscard]] cupti_stream stream_of(const record& each) const {
    return {number, each.context, each.stream};
  }
};

// The names of one process. A kernel's is demangled only when it is first asked for.
class record_names {
 public:
  void add(const std::string& text) { texts_.emplace_back(text); }
  [[nodiscard]] interned_text of(const record& each) const {
    return texts_.at(static_cast<std::size_t>(each.name));
  }
  interned_text of_kernel(const record& each) {
    const auto [known, is_new] = kernels_.try_emplace(each.name);
    if (is_new) known->second = kernel_named(of(each).text()).name;
    return known->second;
  }

 private:
  std::vector<interned_text> texts_{interned_text()};
  std::unordered_map<std::int64_t, interned_text> kernels_;
};

class own_reader {
 public:
  explicit own_reader(std::size_t most_events) : recording_(most_events) {}

  own_recording read(const std::string& bytes) {
    each_record(bytes, [&](record& each) { take_outer(each); });
    for (const recorded_process& each : processes_) read_outline(each);
    for (const recorded_process& each : processes_) read_events(each);
    std::vector<trace_event>& events = made_.file.recorded.events = recording_.take_events();
    {
      const call_index calls(events);
      wait_links links(calls, streams_);
      for (const recorded_process& each : processes_) read_marks(each, calls, links);
      for (const recorded_process& each : processes_) read_waits(each, links);
    }
    enclosing_scopes ranges(events.size());
    for (const trace_event& each : events) {
      if (each.kind == event_kind::range) ranges.add(scope_role::location, each);
    }
    std::move(ranges).place_calls(events);
    recording_.finish(made_.file, 0);
    add_lacks();
    return std::move(made_);
  }

 private:
  void take_outer(record& each) {
    if (each.kind == record_kind::execution) {
      made_.end = static_cast<protocol::execution_end>(each.type);
      made_.failure = each.text;
      recording_.cover(each.start_ns, each.end_ns);
    } else if (each.kind == record_kind::refusal) {
      made_.refusal = each.text;
    } else if (each.kind == record_kind::tally) {
      made_.is_counted = true;
      if (each.size == 0) return;
      made_.calls.push_back({static_cast<protocol::call_group>(each.type), each.size,
                             static_cast<double>(each.detail) / 1e3});
    } else if (each.kind == record_kind::process && each.size != 0) {
      ++without_room_;
    } else if (each.kind == record_kind::process) {
      processes_.push_back(
          {static_cast<std::int32_t>(processes_.size()) + 1, std::move(each.text), {}});
    } else if (each.kind == record_kind::place && !processes_.empty()) {
      processes_.back().places[each.detail] = each.text;
    }
  }

  // What must be known before the events.
  void read_outline(const recorded_process& process) {
    std::optional<record> last;
    std::optional<record> cut;
    each_record(process.records, [&](const record& each) {
      if (each.kind == record_kind::stream)
        streams_.describe(process.stream_of(each), static_cast<stream_kind>(each.type));
      if (each.kind == record_kind::cut) cut = each;
      if (each.kind == record_kind::ending || each.kind == record_kind::refusal) last = each;
    });
    if (cut) recording_.leave_out_from(cut->start_ns, cut->size);
    if (last && last->kind == record_kind::refusal) {
      made_.refusal = last->text;
      return;
    }
    ++made_.traced_processes;
    if (!last) ++unfinished_;
    if (last && !last->text.empty()) reasons_.insert(last->text);
  }

  trace_event event_of(const record& each, const recorded_process& process, record_names& names) {
    const auto kind = static_cast<event_kind>(each.type);
    trace_event made(kind, kind == event_kind::kernel ? names.of_kernel(each) : names.of(each),
                     each.start_ns, each.end_ns);
    made.process = process.number;
    made.device = static_cast<std::int32_t>(each.device);
    made.request = each.request;
    made.thread = each.thread;
    if (kind == event_kind::kernel) {
      made.blocks = each.size;
      made.threads = static_cast<std::int32_t>(each.detail);
    } else {
      made.bytes = each.size;
      made.memory = static_cast<host_memory>(each.detail);
    }
    if (made.is_work()) streams_.put_work_on(process.stream_of(each), made);
    return made;
  }

  void read_events(const recorded_process& process) {
    record_names names;
    std::unordered_map<std::int64_t, trace_event> open_ranges;
    each_record(process.records, [&](const record& each) {
      if (each.kind == record_kind::text) names.add(each.text);
      if (each.kind == record_kind::event && !recording_.leaves_out(each.start_ns))
        recording_.add(event_of(each, process, names));
      if (each.kind == record_kind::range_start) {
        trace_event range(event_kind::range, names.of(each), each.start_ns, 0);
        range.process = process.number;
        range.thread = each.thread;
        open_ranges.insert_or_assign(each.detail, range);
      }
      if (each.kind != record_kind::range_end) return;
      // One that another thread ends isn't a thread's.
      if (auto open = open_ranges.extract(each.detail);
          open && open.mapped().thread == each.thread) {
        set_times(open.mapped(), open.mapped().start_ns, each.end_ns);
        recording_.add(open.mapped());
      }
    });
  }

  static void read_marks(const recorded_process& process, const call_index& calls,
                         wait_links& links) {
    each_record(process.records, [&](const record& each) {
      if (each.kind == record_kind::event_mark)
        links.add_record({process.stream_of(each), each.request, each.detail});
      if (each.kind != record_kind::call_site) return;
      if (const auto place = process.places.find(each.detail); place != process.places.end())
        calls.each(process.number, each.request, [&](auto& call) { call.place = place->second; });
    });
  }

  static void read_waits(const recorded_process& process, wait_links& links) {
    each_record(process.records, [&](const record& each) {
      if (each.kind != record_kind::wait) return;
      links.add_wait({process.stream_of(each), each.request, each.detail},
                     static_cast<protocol::wait_kind>(each.type));
    });
  }

  void add_lacks() {
    const auto processes = [](std::size_t count) {
      return count == 1 ? "A process" : fmt::format("{} processes", count);
    };
    if (unfinished_ > 0) {
      made_.lacks.push_back(fmt::format(
          "{} of the program ended without running exit handlers, as a crash or _exit does, or "
          "filled the disk. The last records are missing, usually those of a tenth of a second.",
          processes(unfinished_)));
    }
    if (without_room_ > 0) {
      made_.lacks.push_back(fmt::format(
          "{} of the program had to be left out, since a recording holds 128 MiB. Record a shorter "
          "stretch with --duration.",
          processes(without_room_)));
    }
    for (const std::string& each : reasons_)
      made_.lacks.push_back(fmt::format("The trace isn't whole: {}.", each));
    if (!made_.refusal.empty() && made_.traced_processes > 0)
      made_.lacks.push_back(fmt::format("Some process isn't in the trace: {}.", made_.refusal));
  }

  own_recording made_;
  recording recording_;
  stream_table streams_;
  std::vector<recorded_process> processes_;
  std::size_t unfinished_ = 0;
  std::size_t without_room_ = 0;
  std::set<std::string> reasons_;
};

}  // namespace
}  // namespace traces

own_recording read_own_records(const std::string& bytes, std::size_t most_events) {
  return traces::own_reader(most_events).read(bytes);
}

}  // namespace gpusweep
