#include "engine/nightly/timer_text.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpusweep {
namespace {

std::string one_line(const std::string& word) {
  if (word.find_first_of("\n\r") == std::string::npos) return word;
  throw input_error(
      fmt::format("{} has a line break, which a schedule can't hold", json_quote(word)));
}

// `special` is the character that the setting expands besides %.
std::string unit_word(const std::string& word, char special = '%') {
  std::string quoted = "\"";
  for (const char c : one_line(word)) {
    if (c == '\\' || c == '"') quoted += '\\';
    if (c == '%' || c == special) quoted += c;
    quoted += c;
  }
  return quoted + '"';
}

// cron reads % as a line break. Crons disagree on two backslashes in a row, so none are written.
std::string cron_word(const std::string& word) {
  std::string quoted = "'";
  for (const char c : one_line(word)) {
    if (c == '\'') quoted += R"('\')";
    if (c == '%') quoted += '\\';
    quoted += c;
    if (c == '\\') quoted += "''";
  }
  return quoted + '\'';
}

std::string mark_of(const daily_job& job) {
  return " # " + job.name;
}

}  // namespace

void set_time(daily_job& job, std::string_view text) {
  const std::vector<std::string> parts = split(trim(text), ':');
  if (parts.size() != 2 || !is_digits(parts[0]) || !is_digits(parts[1]) || parts[0].size() > 2 ||
      parts[1].size() != 2 || std::stoi(parts[0]) > 23 || std::stoi(parts[1]) > 59) {
    throw input_error(json_quote(text) + " is no time of day; write it like 02:30");
  }
  job.hour = std::stoi(parts[0]);
  job.minute = std::stoi(parts[1]);
}

std::string service_unit(const daily_job& job) {
  const std::string& program = job.command.front();
  if (program.find_first_of("\"'\\") != std::string::npos) {
    throw input_error(fmt::format(
        "systemd can't run a program whose path has a quote or a backslash, as {} does; use --cron",
        program));
  }
  std::string start = unit_word(program);
  for (std::size_t i = 1; i < job.command.size(); ++i)
    start += " " + unit_word(job.command[i], '$');
  std::string variables;
  for (const auto& [name, value] : job.environment)
    variables += fmt::format("Environment={}\n", unit_word(fmt::format("{}={}", name, value)));
  return fmt::format(R"([Unit]
Description=gpusweep's nightly measurements

[Service]
Type=oneshot
{}ExecStart={}
# A regression is a result, not a failure of the job.
SuccessExitStatus=1
# Only gpusweep is asked to stop, so that it can still run each target's `after`.
KillMode=mixed
TimeoutStopSec=12min
)",
                     variables, start);
}

std::string timer_unit(const daily_job& job) {
  return fmt::format(R"([Unit]
Description=gpusweep's nightly measurements

[Timer]
OnCalendar=*-*-* {:02}:{:02}:00
Persistent=true

[Install]
WantedBy=timers.target
)",
                     job.hour, job.minute);
}

std::string cron_line(const daily_job& job) {
  std::string line = fmt::format("{} {} * * *", job.minute, job.hour);
  for (const auto& [name, value] : job.environment)
    line += fmt::format(" {}={}", name, cron_word(value));
  for (const std::string& word : job.command) line += " " + cron_word(word);
  return fmt::format("{} >{} 2>&1{}\n", line, cron_word(job.log), mark_of(job));
}

std::string without_job(const std::string& crontab, const daily_job& job) {
  std::vector<std::string> lines = split(crontab, '\n');
  if (!lines.empty() && lines.back().empty()) lines.pop_back();
  std::erase_if(lines, [&](const std::string& line) { return line.ends_with(mark_of(job)); });
  return lines.empty() ? "" : join(lines, "\n") + '\n';
}

}  // namespace gpusweep
