#include "injection/recorded_process.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <thread>

#include "injection/loaded_files.hpp"
#include "sdk/cupti/tracer.hpp"
#include "sdk/cupti/whole_program.hpp"
#include "support/failure.hpp"
#include "support/monotonic_clock.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using protocol::record;
using protocol::record_kind;

// The program's threads only note their stacks. Ours and CUPTI's do all the rest.
class recorded_process : public tracer::listener {
 public:
  explicit recorded_process(const std::string& directory)
      : stop_file_(directory + '/' + protocol::stop_file),
        // A process keeps its id when it executes another program.
        file_(concat(directory, '/', monotonic_ns(), '-', getpid(), protocol::records_suffix)) {}

  bool begin(void (*hear)(const api_call&)) {
    try {
      tracer::stream_to(*this);
      tracing_.reset(new tracer(tracer::extent::everything));
      to_monotonic_ns_ = monotonic_ns() - tracer::now();
      trace_whole_program(hear);
      append("");
      return true;
    } catch (const std::exception& error) {
      has_ended_ = true;
      add_note(record_kind::refusal, error.what());
      write_out();
      return false;
    }
  }

  void on_call(const api_call& call) {
    if (has_ended_ || is_full_) return;
    const std::lock_guard<std::mutex> turn(calls_lock_);
    if (files_.has_lost_one()) stacks_.forget();
    std::vector<stack_frame> frames;
    const std::uint32_t site = stacks_.current(call.id, frames);
    if (!frames.empty()) {
      new_sites_.push_back({site, call.function,
                            files_.describe(call.kernel != nullptr ? call.kernel : "", frames)});
    }
    if (site != 0) calls_.emplace_back(call.request, site);
  }

  void on_first_record() override {}

  bool takes(const void* activity) override {
    record made;
    const char* name = nullptr;
    if (has_ended_ || !translate_activity(activity, made, name)) return true;
    const bool is_timed = made.start_ns != 0;
    if (is_timed && made.context != 0) has_work_ = true;
    if (is_timed) {
      made.start_ns += to_monotonic_ns_;
      made.end_ns += to_monotonic_ns_;
    }
    const std::lock_guard<std::mutex> turn(writer_lock_);
    if (is_timed && ++events_ > protocol::most_recorded_events) is_full_ = true;
    if (is_full_ && is_timed) cut_ns_ = std::min(cut_ns_, made.end_ns);
    if (is_full_) return true;
    if (name != nullptr) made.name = writer_.number_of(name);
    writer_.add(made);
    return true;
  }

  // Gives whether to go on.
  bool keep_up() {
    if (file_exists(stop_file_)) end();
    const std::lock_guard<std::mutex> turn(flush_lock_);
    if (has_ended_) return false;
    tracer::flush_stream();
    write_out();
    return true;
  }

  void end() {
    if (has_ended_) return;
    const std::lock_guard<std::mutex> turn(flush_lock_);
    if (has_ended_) return;
    std::string lack;
    try {
      tracer::end_stream();
    } catch (const std::exception& error) {
      lack = error.what();
    }
    has_ended_ = true;
    write_out();
    add_note(lack.empty() || has_work_ ? record_kind::ending : record_kind::refusal, lack);
    write_out();
  }

  // A forked child has only a copy of the records, and perhaps of a lock that is taken.
  void leave_to_parent() { has_ended_ = true; }

 private:
  struct new_site {
    std::uint32_t number;
    const char* function;
    std::string text;
  };

  void add_note(record_kind kind, const std::string& text) {
    record note(kind);
    note.text = text;
    const std::lock_guard<std::mutex> turn(writer_lock_);
    writer_.add(note);
  }

  void add_calls() {
    std::vector<new_site> sites;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> calls;
    {
      const std::lock_guard<std::mutex> turn(calls_lock_);
      sites.swap(new_sites_);
      calls.swap(calls_);
    }
    for (const new_site& each : sites) {
      record site(record_kind::site);
      site.detail = each.number;
      site.text = each.text;
      const std::lock_guard<std::mutex> turn(writer_lock_);
      site.name = writer_.number_of(each.function);
      writer_.add(site);
    }
    const std::lock_guard<std::mutex> turn(writer_lock_);
    record call(record_kind::call_site);
    for (const auto& each : calls) {
      call.request = each.first;
      call.detail = each.second;
      writer_.add(call);
    }
  }

  void write_out() {
    add_calls();
    std::unique_lock<std::mutex> turn(writer_lock_);
    if (is_full_) {
      record cut(record_kind::cut);
      cut.start_ns = cut_ns_;
      cut.size = events_ - protocol::most_recorded_events;
      writer_.add(cut);
    }
    const std::string bytes = writer_.take();
    turn.unlock();
    if (!bytes.empty()) append(bytes);
  }

  // The file isn't kept open, since a program may close descriptors that it doesn't know. After a
  // gap no record could be read, so a failure is final.
  void append(const std::string& bytes) {
    if (has_failed_) return;
    const int file = open(file_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    has_failed_ =
        file < 0 || write(file, bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size());
    if (file >= 0) close(file);
  }

  const std::string stop_file_;
  const std::string file_;
  std::unique_ptr<tracer> tracing_;
  std::atomic<std::int64_t> to_monotonic_ns_{0};
  std::atomic<bool> has_ended_{false};
  std::atomic<bool> is_full_{false};
  std::atomic<bool> has_work_{false};

  std::mutex flush_lock_;
  bool has_failed_ = false;

  std::mutex writer_lock_;
  protocol::record_writer writer_;
  std::int64_t events_ = 0;
  std::int64_t cut_ns_ = std::numeric_limits<std::int64_t>::max();

  std::mutex calls_lock_;
  loaded_files files_;
  call_stacks stacks_;
  std::vector<new_site> new_sites_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> calls_;  // each request, and its site
};

// It takes none of the program's signals.
void start_writer(recorded_process* process) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t writer = {};
  const auto write_often = [](void* own) -> void* {
    do {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    } while (static_cast<recorded_process*>(own)->keep_up());
    return nullptr;
  };
  if (pthread_create(&writer, nullptr, write_often, process) == 0) pthread_detach(writer);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

void record_process(const std::string& directory) {
  // Never destroyed, since CUPTI's thread may outlive this library's statics.
  static auto* const process = new recorded_process(directory);
  if (!process->begin([](const api_call& call) { process->on_call(call); })) return;
  // Handlers run in reverse, so this one comes before the end of what begin() has set up.
  if (std::atexit([] { process->end(); }) != 0) return;
  pthread_atfork(nullptr, nullptr, [] { process->leave_to_parent(); });
  start_writer(process);
}

}  // namespace sdk
}  // namespace gpusweep
