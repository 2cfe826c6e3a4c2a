#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpusweep {

// A command to run every day. Each of its words reaches it unchanged, whatever they hold.
struct daily_job {
  std::string name;  // of the units, and the mark on the cron line
  int hour = 0;
  int minute = 0;
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;
  std::filesystem::path log;  // under cron; systemd has its journal
};

// Sets the time from "02:30" or "2:30". These all throw input_error.
void set_time(daily_job& job, std::string_view text);

std::string service_unit(const daily_job& job);
std::string timer_unit(const daily_job& job);
std::string cron_line(const daily_job& job);

// A crontab without the job's line.
std::string without_job(const std::string& crontab, const daily_job& job);

}  // namespace gpusweep
