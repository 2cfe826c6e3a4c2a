#include "what_if/results.hpp"

#include <cstring>
#include <memory>

#include "what_if/report.hpp"

namespace gpusweep {
namespace what_if {
namespace {

// Each step can be undone, so two rows that differ in one word never have the same digest.
std::uint64_t stirred(std::uint64_t digest, std::uint64_t word) {
  digest = (digest ^ word) * 0x9E3779B97F4A7C15U;
  return digest ^ (digest >> 29U);
}

std::uint64_t with_row(std::uint64_t digest, address start, std::size_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's interface has it as a number
  const char* const row = reinterpret_cast<const char*>(start);
  std::uint64_t word = 0;
  std::size_t at = 0;
  for (; at + sizeof(word) <= bytes; at += sizeof(word)) {
    std::memcpy(&word, row + at, sizeof(word));
    digest = stirred(digest, word);
  }
  word = 0;
  std::memcpy(&word, row + at, bytes - at);
  return stirred(digest, word);
}

struct awaited_piece {
  piece coming;
  bool is_in_graph;  // which may be launched again
};

void on_arrival(void* given) {
  std::unique_ptr<awaited_piece> awaited(static_cast<awaited_piece*>(given));
  add_result(awaited->coming);
  if (!awaited->is_in_graph) return;
  static_cast<void>(awaited.release());  // NOLINT(bugprone-unused-return-value): the graph has it
}

}  // namespace

void add_result(const piece& arrived) {
  std::uint64_t digest = arrived.width;
  for (std::size_t slice = 0; slice < arrived.slices; ++slice) {
    for (std::size_t row = 0; row < arrived.rows; ++row) {
      digest =
          with_row(digest, arrived.start + slice * arrived.slice_pitch + row * arrived.row_pitch,
                   arrived.width);
    }
  }
  add_to(report().digest, stirred(digest, arrived.rows));
  add_to(report().pieces);
}

void add_result_after(handle stream, const piece& coming) {
  add_to(report().late_pieces);
  auto* const awaited = new awaited_piece{coming, is_capturing(stream)};
  if (GPUSWEEP_DRIVER(cuLaunchHostFunc)(stream, &on_arrival, static_cast<void*>(awaited)) ==
      success)
    return;
  delete awaited;
  add_to(report().unread_pieces);
}

}  // namespace what_if
}  // namespace gpusweep
