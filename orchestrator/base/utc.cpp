#include "base/utc.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <ctime>

namespace gpusweep {

namespace chrono = std::chrono;

std::string utc_second(chrono::seconds since_1970) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}", fmt::gmtime(std::time_t{since_1970.count()}));
}

chrono::seconds seconds_of(const std::string& iso_time) {
  std::tm parts{};
  strptime(iso_time.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  return chrono::seconds(timegm(&parts));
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
