// The Chrome trace that `export_chrome_trace` of PyTorch's profiler writes.
#include <unordered_map>

#include "base/error.hpp"
#include "exchange/traces/call_index.hpp"
#include "exchange/traces/enclosing_scopes.hpp"
#include "exchange/traces/kineto_event.hpp"
#include "exchange/traces/python_frames.hpp"
#include "exchange/traces/readers.hpp"
#include "exchange/traces/recording.hpp"
#include "exchange/traces/stream_table.hpp"

namespace gpusweep::traces {
namespace {

// "Memcpy HtoD (Pageable -> Device)", where A stands for an array.
trace_event kineto_copy_named(const std::string& name) {
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  trace_event copy(event_kind::other_copy, "", 0, 0);
  if (has("HtoD") || has("HtoA")) copy.kind = event_kind::copy_to_device;
  if (has("DtoH") || has("AtoH")) copy.kind = event_kind::copy_to_host;
  if (has("Pinned")) copy.memory = host_memory::pinned;
  if (has("Pageable")) copy.memory = host_memory::pageable;
  return copy;
}

// What its category and its name tell of an event.
trace_event kineto_event_named(kineto_category category, const std::string& name) {
  switch (category) {
    case kineto_category::call:
      if (name.starts_with("hip"))
        throw input_error("this was recorded with AMD's ROCm, and only CUDA's calls are known");
      return call_named(name);
    case kineto_category::kernel:
      return kernel_named(name);
    case kineto_category::copy:
      return kineto_copy_named(name);
    case kineto_category::memset:
      return {event_kind::memset, "", 0, 0};
    case kineto_category::overhead:
      return overhead_named(name);
    case kineto_category::python_frame:
      return {event_kind::range, own_python_frame(name), 0, 0};
    default:
      return {event_kind::range, name, 0, 0};
  }
}

// Kineto gives the driver's pauses no thread. Each belongs to the shortest call that holds it.
void find_calls_of_pauses(std::vector<trace_event>& events) {
  struct pause {
    std::int64_t middle_ns;
    trace_event* event;
    const trace_event* call;
  };
  std::vector<pause> pauses;
  for (trace_event& each : events) {
    if (each.kind == event_kind::full_queue || each.kind == event_kind::compilation)
      pauses.push_back({each.start_ns + each.duration_ns() / 2, &each, nullptr});
  }
  std::ranges::sort(pauses, {}, &pause::middle_ns);
  for (const trace_event& call : events) {
    if (call.kind != event_kind::call) continue;
    for (auto held = std::ranges::lower_bound(pauses, call.start_ns, {}, &pause::middle_ns);
         held != pauses.end() && held->middle_ns <= call.end_ns; ++held) {
      // Both durations may have been rounded to microseconds.
      if (call.duration_ns() + 1000 < held->event->duration_ns()) continue;
      if (held->call == nullptr || call.duration_ns() < held->call->duration_ns())
        held->call = &call;
    }
  }
  for (const pause& each : pauses) {
    if (each.call == nullptr) continue;
    each.event->process = each.call->process;
    each.event->thread = each.call->thread;
    each.event->request = each.call->request;
  }
}

// The `pid` of work is its device. Kineto writes a file for each process, but people merge them.
void find_processes(std::vector<trace_event>& events, const call_index& calls) {
  const auto first_call = std::ranges::find_if(events, &trace_event::is_on_host);
  if (first_call == events.end()) return;
  const std::int32_t first = first_call->process;
  const bool is_merged = std::ranges::any_of(
      events, [&](const trace_event& each) { return each.is_on_host() && each.process != first; });
  for (trace_event& each : events) {
    if (each.process != 0) continue;
    if (!is_merged) {
      each.process = first;
      continue;
    }
    for (const call_index::entry& asker : calls.of(each.request)) {
      if (each.process != 0 && each.process != asker.call->process)
        throw input_error(
            "it merges several processes, and doesn't tell whose each kernel is; name the trace of "
            "one of them");
      each.process = asker.call->process;
    }
  }
}

class pytorch_reader {
 public:
  pytorch_reader(unzipped_file& file, std::size_t most_events)
      : json_(file),
        recording_(most_events),
        scopes_(2 * most_trace_events),
        uses_(std::max(most_events, most_trace_events)) {}

  trace_file read() {
    if (json_.peek() == '[') {
      read_events();
    } else {
      json_.each_member([&](std::string_view key) { read_member(key); });
    }
    if (!has_events_)
      throw input_error("this JSON has no `traceEvents`, so it is no trace of PyTorch's profiler");
    if (json_.peek() != '\0') json_.fail("more follows the end of the JSON");
    if (!is_kineto_)
      throw input_error(
          "this is not a trace of torch.profiler: it has none of that profiler's events");
    return finish();
  }

 private:
  struct stream_use {
    std::int64_t start_ns;
    std::int64_t request;
    cupti_stream stream;
    std::int64_t awaited;
    std::int64_t awaited_stream;
  };

  void read_member(std::string_view key) {
    const std::string name(key);
    const bool is_list = json_.peek() == '[';
    if (name == "traceEvents" && is_list) {
      read_events();
    } else if (name == "deviceProperties" && is_list) {
      is_kineto_ = true;
      json_.each_element([&] { read_device(); });
    } else if (name == "baseTimeNanoseconds") {
      epoch_ns_ = number_in(json_.text());
    } else if (name == "host_name") {
      host_ = json_.text();
    } else if (name == "WARNING" && is_list) {
      json_.each_element([&] {
        if (json_.text().find("Exceeded max GPU buffer count") != std::string_view::npos)
          file_.recorded.failure = "the profiler's buffers filled up, and it stopped early";
      });
    } else {
      json_.skip();
    }
  }

  void read_device() {
    fact_map told;
    json_.each_member([&](std::string_view key) {
      std::string& value = told[std::string(key)];
      value = json_.text();
    });
    devices_[number_in(told["id"])] = device_facts_of(
        told["name"], number_in(told["numSms"]), number_in(told["maxThreadsPerMultiprocessor"]));
  }

  void read_events() {
    has_events_ = true;
    kineto_event event;
    json_.each_element([&] {
      if (json_.peek() != '{') {
        json_.skip();
        return;
      }
      event.read(json_);
      if (event.category == kineto_category::other) return;
      is_kineto_ =
          is_kineto_ || event.has.has_kineto_id || event.name.starts_with("PyTorch Profiler");
      try {
        take(event);
      } catch (const input_error& error) {
        json_.fail(std::string("in the event that ends here, ") + error.what());
      }
    });
  }

  // Names repeat, so each is worked out and interned once.
  trace_event named(kineto_category category, const std::string& name) {
    auto& known = named_[category];
    if (const auto found = known.find(name); found != known.end()) return found->second;
    // A frame of a built-in method has its object's address in its name.
    if (known.size() > 20'000) known.clear();
    return known.emplace(name, kineto_event_named(category, name)).first->second;
  }

  trace_event timed(kineto_category category, const kineto_event& from) {
    trace_event event = named(category, from.name);
    set_times(event, *from.has.start_ns, *from.has.start_ns + *from.has.duration_ns);
    event.request = std::max<std::int64_t>(from.has.correlation, 0);
    if (event.is_on_host() || event.kind == event_kind::range) {
      event.process = checked_id(from.has.pid, "process");
      event.thread = from.has.tid;
    }
    return event;
  }

  void take(const kineto_event& from) {
    const kineto_event::numbers& has = from.has;
    kineto_category category = from.category;
    // Old releases file their own ranges, such as `Optimizer.step#SGD.step`, under operators.
    if (category == kineto_category::operation && from.name.find('#') != std::string::npos)
      category = kineto_category::annotation;
    const bool is_scope =
        category == kineto_category::operation || category == kineto_category::python_frame;
    if (!has.start_ns || !has.duration_ns || *has.start_ns + *has.duration_ns > most_file_time_ns) {
      // A function that had not returned when the profiler stopped may have any duration.
      if (is_scope) return;
      throw input_error("`ts` or `dur` is missing, or is no possible time");
    }
    if (is_scope) {
      take_scope(from);
    } else if (category == kineto_category::whole_trace) {
      if (*has.duration_ns > 0) recording_.cover(*has.start_ns, *has.start_ns + *has.duration_ns);
    } else if (category == kineto_category::stream_use) {
      uses_.add({*has.start_ns,
                 has.correlation,
                 {0, has.context, has.stream.value_or(-1)},
                 has.awaited,
                 has.awaited_stream});
    } else if (!recording_.leaves_out(*has.start_ns)) {
      trace_event event = timed(category, from);
      if (event.is_work()) describe_work(has, event);
      recording_.add(event);
    }
  }

  void take_scope(const kineto_event& from) {
    trace_event scope = timed(from.category, from);
    if (scope.name.empty()) return;
    if (from.category == kineto_category::python_frame) {
      scopes_.add(scope_role::location, scope);
      return;
    }
    if (!from.call_stack.empty()) {
      const interned_text frame = named(kineto_category::python_frame, from.call_stack).name;
      if (!frame.empty()) scope.name = frame.text() + ", " + scope.name.text();
    }
    scopes_.add(scope_role::operation, scope);
  }

  void describe_work(const kineto_event::numbers& has, trace_event& work) {
    work.device = checked_id(has.device.value_or(has.pid), "device");
    streams_.put_work_on({0, has.context, has.stream.value_or(has.tid)}, work);
    if (work.kind == event_kind::kernel) {
      set_launch(work, has.grid, has.block);
    } else {
      work.bytes = checked_bytes(has.bytes);
    }
  }

  void apply(const stream_use& use, const call_index& calls) {
    for (const call_index::entry& each : calls.of(use.request)) {
      streams_.put_call_on(use.stream, *each.call);
      if (use.awaited > 0 && may_wait(*each.call)) each.call->awaited = use.awaited;
    }
    for (const call_index::entry& each : calls.of(use.awaited)) {
      if (each.call->stream == 0)
        streams_.put_call_on({0, use.stream.context, use.awaited_stream}, *each.call);
    }
  }

  trace_file finish() {
    file_.tool = "PyTorch's profiler";
    std::vector<trace_event>& events = file_.recorded.events = recording_.take_events();
    std::move(scopes_).place_calls(events);
    const call_index calls(events);
    find_calls_of_pauses(events);
    find_processes(events, calls);
    for (const stream_use& each : uses_.take()) apply(each, calls);
    file_.facts = devices_[busiest_device(events).device];
    if (!host_.empty()) file_.facts["host"] = host_;
    recording_.finish(file_, epoch_ns_);
    return std::move(file_);
  }

  json_scanner json_;
  trace_file file_;
  recording recording_;
  enclosing_scopes scopes_;
  earliest<stream_use> uses_;
  stream_table streams_;
  std::map<kineto_category, std::unordered_map<std::string, trace_event>> named_;
  std::map<std::int64_t, fact_map> devices_;
  std::string host_;
  std::int64_t epoch_ns_ = 0;
  bool has_events_ = false;
  bool is_kineto_ = false;
};

}  // namespace

trace_file read_pytorch_trace(unzipped_file& json, std::size_t most_events) {
  return pytorch_reader(json, most_events).read();
}

}  // namespace gpusweep::traces
