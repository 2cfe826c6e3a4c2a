#include "exchange/unzipped_file.hpp"

#include <fmt/format.h>
#include <zlib.h>
#include <system_error>

#include "base/error.hpp"
#include "base/system/files.hpp"

namespace gpusweep {
namespace {

constexpr unsigned unzipped_piece_bytes = 1U << 16U;

[[noreturn]] void fail_with_errno() {
  throw input_error("can't read it: " + std::generic_category().message(errno));
}

}  // namespace

// zlib passes on as it is what isn't gzipped.
unzipped_file::unzipped_file(const std::filesystem::path& path)
    : file_(gzopen(path.c_str(), "rbe"), gzclose), start_(512, '\0') {
  if (!file_) fail_with_errno();
  gzbuffer(file_.get(), unzipped_piece_bytes);
  start_.resize(read_file(start_));
}

bool unzipped_file::is_gzipped() const {
  return gzdirect(file_.get()) == 0;
}

std::size_t unzipped_file::read(std::span<char> into) {
  if (given_ == start_.size()) return read_file(into);
  const std::size_t size = start_.copy(into.data(), into.size(), given_);
  given_ += size;
  return size;
}

std::size_t unzipped_file::read_file(std::span<char> into) {
  const int size = gzread(file_.get(), into.data(), static_cast<unsigned>(into.size()));
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) fail_with_errno();
  if (code == Z_BUF_ERROR) throw input_error("unexpected end of file: its gzip data is cut short");
  if (code != Z_OK) throw input_error("its gzip data is garbled");
  return static_cast<std::size_t>(size);
}

void unzipped_file::copy_to(const std::filesystem::path& copy, std::size_t most_gibibytes) {
  write_whole(copy, [&](std::ostream& out) {
    std::string piece(unzipped_piece_bytes, '\0');
    std::uint64_t copied = 0;
    for (std::size_t size = read(piece); size > 0 && out; size = read(piece)) {
      copied += size;
      if (copied > std::uint64_t{most_gibibytes} << 30U)
        throw input_error(fmt::format(
            "a pipe or a gzipped file may give at most {} GiB; write it to a plain file",
            most_gibibytes));
      out.write(piece.data(), static_cast<std::streamsize>(size));
    }
  });
}

}  // namespace gpusweep
