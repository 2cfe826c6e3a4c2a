#include "base/system/program.hpp"

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "base/system/child_process.hpp"
#include "base/text.hpp"

namespace gpusweep {

std::string with_last_words(const std::string& detail, std::string_view log, std::size_t lines) {
  std::vector<std::string> last = split(trim(log), '\n');
  if (last.size() > lines)
    last.erase(last.begin(), last.end() - static_cast<std::ptrdiff_t>(lines));
  for (std::string& line : last) line = std::string(trim(line).substr(0, 300));
  const std::string words = join(last, " / ");
  return words.empty() ? detail : fmt::format("{}; its last output was: {}", detail, words);
}

program_result run_program(const std::vector<std::string>& command, std::chrono::seconds limit,
                           const std::string& input,
                           const std::map<std::string, std::string>& env) {
  const deadline end = after(limit);
  child_process child(command, env);
  child.write(input);
  child.close_input();
  program_result result;
  auto next = child.read_line(end);
  for (; next.status == child_process::read_status::line; next = child.read_line(end))
    result.output += next.line + '\n';
  result.output += next.line;
  if (const auto ending = child.wait(end); !ending || !ending->succeeded()) {
    result.failure =
        with_last_words(ending ? ending->text() : "didn't end within " + duration_text(limit),
                        child.take_errors(), 2);
  }
  return result;
}

}  // namespace gpusweep
