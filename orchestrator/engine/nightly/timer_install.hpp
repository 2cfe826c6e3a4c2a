#pragma once

#include <filesystem>

#include "engine/nightly/timer_text.hpp"

// Installing again replaces the job. All of these throw environment_error.

namespace gpusweep {

// As a timer of the user's own systemd. Gives the timer's file.
std::filesystem::path install_units(const daily_job& job);

// In the user's crontab, whose other lines stay as they are.
void install_cron_line(const daily_job& job);

// False if it wasn't installed.
bool remove_units(const daily_job& job);
bool remove_cron_line(const daily_job& job);

}  // namespace gpusweep
