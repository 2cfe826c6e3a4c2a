#include "sdk/program/inside/recording.hpp"

#include <unistd.h>
#include <future>
#include <system_error>

#include "protocol/capture.hpp"
#include "protocol/records.hpp"
#include "sdk/cupti/tracer.hpp"
#include "sdk/program/inside/call_places.hpp"
#include "sdk/program/inside/capturing.hpp"
#include "support/monotonic_clock.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using protocol::execution_end;
using protocol::record;
using protocol::record_kind;

// Of all processes. One that reaches its own limit has about 25 MB.
const std::size_t most_recorded_bytes = std::size_t(128) << 20U;

const char* const no_cupti = "none";

// Without one of the target's, a program such as PyTorch may still bring its own.
std::string cupti_of_target() {
  try {
    return tracer::library_path();
  } catch (const unsupported&) {
    return no_cupti;
  }
}

// On a Jetson, it works only for root.
bool is_cupti_unlikely() {
  return cupti_of_target() == no_cupti || (geteuid() != 0 && file_exists("/etc/nv_tegra_release"));
}

bool has_last_record(const std::string& file) {
  const std::string bytes = read_file(file);
  protocol::record_reader reader(bytes);
  for (record each; reader.next(each);) {
    if (each.kind == record_kind::ending || each.kind == record_kind::refusal) return true;
  }
  return false;
}

class running_recording {
 public:
  running_recording(program_job::command command, const changed_habit& habit, std::string directory,
                    settings options)
      : options_(std::move(options)),
        directory_(std::move(directory)),
        records_(options_.text("scratch") + "/records"),
        is_traced_(!options_.is(protocol::recording_option, "calls") && !captures()) {
    remove_tree(records_);
    make_directories(records_);
    if (captures()) command = with_capturing(with_injection(command), options_);
    if (is_traced_) {
      command = with_injection(command);
      command.variables.push_back(concat(protocol::records_directory_variable, '=', records_));
      command.variables.push_back("NVTX_INJECTION64_PATH=" +
                                  beside_worker("gpusweep-injection.so"));
    }
    try {
      is_counted_ = !captures() && (!is_traced_ || is_cupti_unlikely());
      if (is_counted_) habit.count_calls_of(command);
    } catch (const unsupported&) {
      if (!is_traced_) throw;
      is_counted_ = false;
    }
    done_ = std::async(std::launch::async, [this, command]() -> execution {
      const executor starter = executor(options_).stopped_by(is_stopped_);
      start_ns_ = monotonic_ns();
      execution done = starter.run(command, directory_);
      end_ns_ = monotonic_ns();
      return done;
    });
  }

  bool ends_within(int milliseconds) const {
    return done_.wait_for(std::chrono::milliseconds(milliseconds)) == std::future_status::ready;
  }

  // Its processes get a while to write their last records. One that has crashed never does.
  void stop() {
    const std::int64_t asked_ns = monotonic_ns();
    write_file(records_ + '/' + protocol::stop_file, "");
    for (const std::string& each : files()) {
      while (!has_last_record(each) && monotonic_ns() - asked_ns < 3000000000 && !ends_within(50)) {
      }
    }
    if (ends_within(0)) return;
    stopped_ns_ = asked_ns;
    is_stopped_ = true;
  }

  // Waits for the end.
  std::string records() {
    protocol::record_writer all;
    all.add(record_of(done_.get()));
    if (is_traced_) add_processes(all);
    if (is_counted_) add_tallies(all);
    return all.take();
  }

 private:
  bool captures() const { return options_.has(protocol::wanted_launches_option); }

  std::vector<std::string> files() const {
    return matching(records_, concat('*', protocol::records_suffix));
  }

  record record_of(const execution& done) const {
    execution_end end = done.failure.empty() ? execution_end::succeeded : execution_end::failed;
    if (is_stopped_ && done.wall_us == 0) end = execution_end::stopped;
    if (done.start_error != 0) end = execution_end::never_started;
    record made(record_kind::execution, end);
    made.start_ns = start_ns_;
    made.end_ns = end == execution_end::stopped ? stopped_ns_ : end_ns_;
    if (end == execution_end::failed) made.text = done.failure + done.last_words;
    if (done.start_error != 0) made.text = std::generic_category().message(done.start_error);
    return made;
  }

  void add_processes(protocol::record_writer& all) const {
    const std::vector<std::string> paths = files();
    if (paths.empty() && cupti_of_target() == no_cupti) {
      record refusal(record_kind::refusal);
      refusal.text = "the target has no CUPTI of CUDA 9 or later";
      all.add(refusal);
    }
    call_places places(directory_, records_);
    std::size_t room = most_recorded_bytes;
    for (const std::string& path : paths) {
      record process(record_kind::process);
      process.text = read_file(path);
      if (process.text.size() > room) {
        process.size = 1;
        process.text.clear();
      }
      room -= process.text.size();
      all.add(process);
      for (const auto& each : places.of_sites_in(process.text)) {
        record place(record_kind::place);
        place.detail = each.first;
        place.text = each.second;
        all.add(place);
      }
    }
    remove_tree(records_);
  }

  void add_tallies(protocol::record_writer& all) const {
    const protocol::what_if_report report = what_if_file(options_).read();
    for (std::size_t group = 0; group < protocol::call_groups; ++group) {
      record tally(record_kind::tally, group);
      tally.size = static_cast<std::int64_t>(report.calls[group]);
      tally.detail = static_cast<std::int64_t>(report.calls_ns[group]);
      all.add(tally);
    }
  }

  settings options_;  // the request's are gone once it has been answered
  std::string directory_;
  std::string records_;
  bool is_traced_;
  bool is_counted_ = false;
  std::atomic<bool> is_stopped_{false};
  std::int64_t start_ns_ = 0;
  std::int64_t end_ns_ = 0;
  std::int64_t stopped_ns_ = 0;
  std::future<execution> done_;
};

}  // namespace

program_job::command with_injection(program_job::command command) {
  command.variables.insert(command.variables.end(),
                           {"GPUSWEEP_CUPTI=" + cupti_of_target(),
                            "CUDA_INJECTION64_PATH=" + beside_worker("gpusweep-injection.so")});
  return command;
}

bool continues_recording(const settings& options) {
  return options.is(protocol::recording_option, "wait") ||
         options.is(protocol::recording_option, "stop");
}

void take_recording_step(const program_job::command& command, const changed_habit& habit,
                         const std::string& directory, const settings& options,
                         const recorder& out) {
  if (options.has(protocol::cut_launch_option)) {
    give_cut_launch(options, out);
    return;
  }
  // Not destroyed as the worker exits, which would wait for the program.
  static running_recording* running = nullptr;
  if (continues_recording(options) != (running != nullptr))
    throw std::runtime_error("the steps of a recording are out of order");
  if (running == nullptr) running = new running_recording(command, habit, directory, options);
  if (options.is(protocol::recording_option, "stop")) {
    running->stop();
  } else if (options.has(protocol::recording_option) && !running->ends_within(50)) {
    return;
  }
  const std::unique_ptr<running_recording> ended(running);
  running = nullptr;
  out.attach(protocol::recording_pass, ended->records());
}

}  // namespace sdk
}  // namespace gpusweep
