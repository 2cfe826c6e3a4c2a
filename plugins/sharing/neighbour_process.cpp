#include <sys/mman.h>
#include <unistd.h>
#include <cstdio>

#include "neighbour.hpp"
#include "sdk/api/second_worker.hpp"
#include "sdk/cuda/device.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const char* const state_option = "neighbour_state";

owner<neighbour_state> mapped_state(int descriptor) {
  void* memory = ftruncate(descriptor, sizeof(neighbour_state)) == 0
                     ? mmap(nullptr, sizeof(neighbour_state), PROT_READ | PROT_WRITE, MAP_SHARED,
                            descriptor, 0)
                     : MAP_FAILED;
  if (memory == MAP_FAILED) throw std::runtime_error("can't share memory with the neighbour");
  return {static_cast<neighbour_state*>(memory),
          [](neighbour_state* done) { munmap(done, sizeof(neighbour_state)); }};
}

class process_neighbour : public neighbour {
 public:
  explicit process_neighbour(cell own)
      : file_(std::tmpfile(), [](std::FILE* done) { static_cast<void>(std::fclose(done)); }),
        state_(mapped_state(file_ ? fileno(file_.get()) : -1)) {
    own.set_option("cores", concat(own.options().counts("cores").at(1)));
    own.set_option("gpu", concat(device_index()));
    own.set_option(state_option, concat(fileno(file_.get())));
    worker_.reset(new second_worker(own));
  }

  neighbour_state& state() override { return *state_; }
  bool has_ended() override { return worker_->has_ended(); }

 private:
  owner<std::FILE> file_;  // has no name, and the second worker inherits it
  owner<neighbour_state> state_;
  std::unique_ptr<second_worker> worker_;
};

}  // namespace

std::unique_ptr<neighbour> neighbour_in_process(const cell& own) {
  return std::unique_ptr<neighbour>(new process_neighbour(own));
}

bool is_neighbour_process(const cell& cell) {
  return cell.options().has(state_option);
}

void serve_as_neighbour(const cell& cell, const recorder& out) {
  const auto state = mapped_state(static_cast<int>(cell.options().count(state_option)));
  keep_busy(cell, out, make_stream, *state);
}

}  // namespace sdk
}  // namespace gpusweep
