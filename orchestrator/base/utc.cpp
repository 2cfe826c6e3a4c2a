#include "base/utc.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <charconv>
#include <ctime>

namespace gpusweep {

namespace chrono = std::chrono;

std::string utc_second(chrono::seconds since_1970) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}", fmt::gmtime(std::time_t{since_1970.count()}));
}

chrono::seconds seconds_of(const std::string& iso_time) {
  // A report converts millions of times, for which strptime and timegm are too slow.
  const auto field = [&](std::size_t at, std::size_t digits, int otherwise) {
    if (at + digits <= iso_time.size())
      std::from_chars(&iso_time[at], &iso_time[at + digits], otherwise);
    return otherwise;
  };
  const chrono::sys_days day = chrono::year(field(0, 4, 1970)) / field(5, 2, 1) / field(8, 2, 1);
  return day.time_since_epoch() + chrono::hours(field(11, 2, 0)) +
         chrono::minutes(field(14, 2, 0)) + chrono::seconds(field(17, 2, 0));
}

std::string utc_now() {
  const auto now = chrono::system_clock::now().time_since_epoch();
  const auto whole = chrono::floor<chrono::seconds>(now);
  return fmt::format("{}.{:03}Z", utc_second(whole),
                     chrono::floor<chrono::milliseconds>(now - whole).count());
}

std::string days_before(const std::string& iso_time, double days) {
  const auto span = chrono::floor<chrono::seconds>(chrono::days(1) * days);
  return utc_second(seconds_of(iso_time) - span) + ".999Z";
}

}  // namespace gpusweep
