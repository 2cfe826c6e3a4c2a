#include "kernel_spec/coverage.hpp"

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

void visit_painted(const own_buffer& buffer, const buffer_reader& read,
                   const std::vector<window>& windows, unsigned char paint,
                   const std::function<void(std::size_t index, bool keeps_paint)>& visit) {
  const element_type type = buffer.type.element;
  visit_runs(buffer, read, windows,
             [&](const unsigned char* run, std::size_t first, std::size_t count) {
               for (std::size_t i = 0; i < count; ++i)
                 visit(first + i, is_painted(run + i * size_of(type), type, paint));
             });
}

}  // namespace

coverage::coverage(const own_buffer& output, const buffer_reader& read) : output_(&output) {
  std::size_t seen = 0;
  std::size_t poisoned = 0;
  visit_painted(output, read,
                windows_of(output.element_count(), output.type.element, {0, 1, false}), poison_byte,
                [&](std::size_t /*index*/, bool keeps_paint) {
                  ++seen;
                  poisoned += keeps_paint ? 1 : 0;
                });
  if (4 * poisoned <= seen) return;
  kept_.resize(static_cast<std::size_t>(output.element_count()));
  visit_painted(output, read, every_window(output), poison_byte,
                [&](std::size_t index, bool keeps_paint) { kept_[index] = keeps_paint; });
}

std::string coverage::verdict(const buffer_reader& read, std::uint64_t threads) const {
  std::uint64_t written = 0;
  visit_painted(
      *output_, read, every_window(*output_), 0,
      [&](std::size_t index, bool keeps_paint) { written += keeps_paint && kept_[index] ? 0 : 1; });
  if (2 * written >= kept_.size()) return "";
  if (threads > 1 && written > 0 && written % threads == 0) {
    throw wrong_result(concat("only ", written, " of the ", kept_.size(), " values of ",
                              output_->name, " are written, by ", threads,
                              " threads. Give the kernel an `extent` that covers them, or give ",
                              output_->name, " `partial: true`"));
  }
  return concat("most of ", output_->name, " is never written; if that is meant, give it ",
                "`partial: true`");
}

}  // namespace sdk
}  // namespace gpusweep
