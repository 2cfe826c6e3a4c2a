#include "base/packed_data.hpp"

#include <fmt/format.h>
#include <zlib.h>
#include <thread>

#include "base/error.hpp"
#include "base/system/side_by_side.hpp"
#include "base/uuid.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

const Bytef* for_zlib(std::string_view text) {
  return reinterpret_cast<const Bytef*>(text.data());
}

std::string from_pieces(std::string_view bytes, std::size_t piece_bytes,
                        const std::function<std::string(std::string_view)>& convert) {
  std::vector<std::string> made(
      std::max<std::size_t>(1, (bytes.size() + piece_bytes - 1) / piece_bytes));
  const std::size_t threads =
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, made.size());
  side_by_side(threads, [&](std::size_t first) {
    for (std::size_t i = first; i < made.size(); i += threads)
      made[i] = convert(bytes.substr(i * piece_bytes, piece_bytes));
  });
  std::string whole;
  for (const std::string& each : made) whole += each;
  return whole;
}

// A gzip file may be a row of such members. Measured numbers rarely repeat but in runs.
std::string packed_piece(std::string_view bytes) {
  constexpr int with_gzip_header = 15 + 16;
  z_stream stream{};
  if (deflateInit2(&stream, 1, Z_DEFLATED, with_gzip_header, 8, Z_RLE) != Z_OK)
    throw std::bad_alloc();
  std::string made(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = const_cast<Bytef*>(for_zlib(bytes));
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(made.data());
  stream.avail_out = static_cast<uInt>(made.size());
  deflate(&stream, Z_FINISH);
  made.resize(stream.total_out);
  deflateEnd(&stream);
  return made;
}

}  // namespace

std::string digest_of_data(std::string_view bytes) {
  if (bytes.size() <= 16 * mebibyte) return uuid_of(bytes);
  return uuid_of(from_pieces(bytes, mebibyte, [](std::string_view piece) {
    return fmt::format("{} {} {}\n", piece.size(), crc32_z(0, for_zlib(piece), piece.size()),
                       adler32_z(1, for_zlib(piece), piece.size()));
  }));
}

std::string packed(std::string_view bytes) {
  return from_pieces(bytes, 4 * mebibyte, packed_piece);
}

std::string read_packed(const std::filesystem::path& file, std::size_t bytes) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> from(gzopen(file.c_str(), "rbe"), gzclose);
  if (!from) throw input_error("can't read " + file.string());
  gzbuffer(from.get(), mebibyte);
  std::string made(bytes, '\0');
  made.resize(gzfread(made.data(), 1, made.size(), from.get()));
  return made;
}

}  // namespace gpusweep
