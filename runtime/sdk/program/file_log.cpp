#include "sdk/program/file_log.hpp"

#include <fstream>

#include "protocol/launcher.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {

file_log::file_log(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  for (std::string entry; std::getline(file, entry, '\0');) {
    if (entry[0] == protocol::written_mark) {
      written.insert(entry.substr(1));
    } else if (entry[0] == protocol::appended_mark) {
      appended.insert(entry.substr(1));
    } else {
      read.insert(entry);
    }
  }
}

// AddressSanitizer reads that variable too.
void turn_leak_check_off(program_job::command& command) {
  const std::string start = "LSAN_OPTIONS=";
  std::string variable = start + environment_value("LSAN_OPTIONS");
  for (const std::string& each : command.variables) {
    if (starts_with(each, start)) variable = each;
  }
  command.variables.push_back(variable + ":detect_leaks=0");
}

}  // namespace sdk
}  // namespace gpusweep
