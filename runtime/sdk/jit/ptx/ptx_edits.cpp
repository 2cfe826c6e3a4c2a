#include "sdk/jit/ptx/ptx_edits.hpp"

#include <iterator>

#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {

std::map<std::size_t, std::string> instructions_in(const std::string& ptx,
                                                   std::initializer_list<const char*> starts) {
  std::map<std::size_t, std::string> all;
  for (const char* start : starts) {
    for (std::size_t at = 1; (at = ptx.find(start, at)) != std::string::npos; ++at) {
      if (!is_name_character(ptx[at - 1])) all[at] = ptx.substr(at, ptx.find(';', at) - at);
    }
  }
  return all;
}

std::map<std::size_t, std::size_t> kernel_bodies(const std::string& ptx) {
  std::map<std::size_t, std::size_t> all;
  for (std::size_t at = 0; (at = ptx.find(".entry ", at)) != std::string::npos;) {
    at = ptx.find_first_of("{;", ptx.find(')', at));
    if (at == std::string::npos || ptx[at] == ';') continue;
    const std::size_t begin = at + 1;
    for (int depth = 1; depth > 0;) {
      at = ptx.find_first_of("{}", at + 1);
      if (at == std::string::npos) return all;
      depth += ptx[at] == '{' ? 1 : -1;
    }
    all[begin] = at;
  }
  return all;
}

bool ends_thread(const std::string& instruction, std::size_t at,
                 const std::map<std::size_t, std::size_t>& bodies) {
  const auto after = bodies.upper_bound(at);
  return instruction == "exit" ||
         (instruction == "ret" && after != bodies.begin() && at < std::prev(after)->second);
}

void ptx_edits::insert(std::size_t at, const std::string& text) {
  edits_[at].text.insert(0, text);
}

// The instruction's predicate, if it has one, now guards the first of these branches.
void ptx_edits::replace(std::size_t at, const std::string& instruction, const std::string& code,
                        const char* pass) {
  edits_[at].length = instruction.size() + 1;
  edits_[at].text += replaced(concat("bra gpusweep_late_#;\nbra gpusweep_after_#;\n",
                                     "gpusweep_late_#:\n", code, "gpusweep_after_#:\n"),
                              "#", concat(pass, at));
}

std::string ptx_edits::applied_to(const std::string& ptx) const {
  std::string made;
  std::size_t done = 0;
  for (const auto& each : edits_) {
    (made += ptx.substr(done, each.first - done)) += each.second.text;
    done = each.first + each.second.length;
  }
  return made + ptx.substr(done);
}

}  // namespace sdk
}  // namespace gpusweep
