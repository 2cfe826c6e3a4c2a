#include "audit/captured_roles.hpp"

#include <algorithm>
#include <cstring>

#include "audit/input_kinds.hpp"
#include "audit/trespass.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using byte_list = std::vector<unsigned char>;

class role_finder {
 public:
  role_finder(test_stand& kernel, const std::vector<std::shared_ptr<const std::string>>& after,
              const audit_settings& settings)
      : kernel_(&kernel),
        after_(&after),
        settings_(&settings),
        before_(inputs_for(kernel.layout(), kernel.layout(), input_choice())) {}

  void require_replay() {
    kernel_->load(before_, usual_paints);
    kernel_->run();
    std::string found = write_beside_buffers(*kernel_, usual_paints);
    for (std::size_t i = 0; i < before_.size() && found.empty(); ++i)
      found = difference_in(i, after_of(i));
    if (!found.empty()) throw wrong_result(found);
  }

  found_role role_of(std::size_t buffer) {
    const own_buffer& own = kernel_->layout().buffers[buffer];
    const byte_list& before = before_[buffer].bytes();
    // A lock or a counter starts at zero, and any other value might make the kernel wait for ever.
    const bool may_be_lock =
        !is_real(own.type.element) &&
        std::all_of(before.begin(), before.end(), [](unsigned char each) { return each == 0; });
    if (own.array.width > 0 || own.shape.rows > 1 || may_be_lock) return {own.use, ""};
    const std::string written = written_in(buffer);
    if (written.find('\1') == std::string::npos) return {role::in, ""};
    if (!bears_paint(buffer, written, false)) return {own.use, ""};
    const bool is_whole = written.find('\0') == std::string::npos;
    return {is_whole || bears_paint(buffer, written, true) ? role::out : role::inout, written};
  }

 private:
  const unsigned char* after_of(std::size_t buffer) const {
    return reinterpret_cast<const unsigned char*>((*after_)[buffer]->data());
  }

  std::size_t element_bytes(std::size_t buffer) const {
    return size_of(kernel_->layout().buffers[buffer].type.element);
  }

  std::string difference_in(std::size_t buffer, const unsigned char* wanted) const {
    const own_buffer& own = kernel_->layout().buffers[buffer];
    if (own.use == role::in && wanted == after_of(buffer) && kernel_->surely_holds_input(buffer))
      return "";
    const buffer_reader read = [wanted](std::size_t offset, std::size_t /*bytes*/) -> const void* {
      return wanted + offset;
    };
    try {
      expected_output(own, read, "the program", settings_->check, {0, 1, true})
          .require_in(own, kernel_->view(buffer).read);
      return "";
    } catch (const std::runtime_error& difference) {
      return difference.what();
    }
  }

  // False if that has ended an earlier worker.
  bool run_with(std::size_t buffer, byte_list contents, const char* how) {
    const std::string step = concat(how, ' ', buffer);
    if (!settings_->announce || settings_->avoided.count(step) > 0) return false;
    std::vector<pattern_tile> inputs = before_;
    inputs[buffer] = pattern_tile(std::move(contents));
    kernel_->load(std::move(inputs), usual_paints);
    settings_->announce(step);
    kernel_->run();
    settings_->announce("");
    return true;
  }

  // With its last bit turned, an index still leads to about the same place.
  std::string written_in(std::size_t buffer) {
    const std::size_t size = element_bytes(buffer);
    const byte_list& before = before_[buffer].bytes();
    byte_list turned = before;
    for (std::size_t at = 0; at < turned.size(); at += size) turned[at] ^= 1U;
    const bool has_run = run_with(buffer, turned, "turning");
    std::string written(before.size() / size, '\0');
    const own_buffer& own = kernel_->layout().buffers[buffer];
    visit_runs(own, kernel_->view(buffer).read, every_window(own),
               [&](const unsigned char* run, std::size_t first, std::size_t count) {
                 for (std::size_t i = 0, at = first * size; i < count; ++i, at += size) {
                   const bool is_written =
                       (has_run && std::memcmp(run + i * size, &turned[at], size) != 0) ||
                       std::memcmp(after_of(buffer) + at, &before[at], size) != 0;
                   written[first + i] = is_written ? '\1' : '\0';
                 }
               });
    return written;
  }

  // Whether the results are the same if the written elements start as paint, or if all do.
  bool bears_paint(std::size_t buffer, const std::string& written, bool paints_all) {
    const std::size_t size = element_bytes(buffer);
    byte_list first = before_[buffer].bytes();
    byte_list wanted(after_of(buffer), after_of(buffer) + first.size());
    for (std::size_t i = 0; i < written.size(); ++i) {
      if (paints_all || written[i] != 0) std::memset(&first[i * size], poison_byte, size);
      if (paints_all && written[i] == 0) std::memset(&wanted[i * size], poison_byte, size);
    }
    if (!run_with(buffer, std::move(first), paints_all ? "painting all of" : "painting"))
      return false;
    for (std::size_t i = 0; i < before_.size(); ++i) {
      if (!difference_in(i, i == buffer ? wanted.data() : after_of(i)).empty()) return false;
    }
    return write_beside_buffers(*kernel_, usual_paints).empty();
  }

  test_stand* kernel_;
  const std::vector<std::shared_ptr<const std::string>>* after_;
  const audit_settings* settings_;
  std::vector<pattern_tile> before_;
};

}  // namespace

std::vector<found_role> find_roles(test_stand& kernel,
                                   const std::vector<std::shared_ptr<const std::string>>& after,
                                   const audit_settings& settings) {
  role_finder finder(kernel, after, settings);
  finder.require_replay();
  std::vector<found_role> all;
  all.reserve(after.size());
  for (std::size_t i = 0; i < after.size(); ++i) all.push_back(finder.role_of(i));
  return all;
}

}  // namespace sdk
}  // namespace gpusweep
