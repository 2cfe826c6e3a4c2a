#include "program_spec/program_job.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <stdexcept>

#include "protocol/worker.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::array<const char*, 4> file_role_names = {{"", "stale", "fallback", "product"}};

program_job::file_role file_role_named(const std::string& name) {
  const auto number =
      std::find(file_role_names.begin(), file_role_names.end(), name) - file_role_names.begin();
  if (static_cast<std::size_t>(number) == file_role_names.size())
    throw std::invalid_argument("the description of the program's files is garbled");
  return static_cast<program_job::file_role>(number);
}

std::string encode_command(const std::string& step, const program_job::command& command) {
  std::string text;
  for (const std::string& each : command.arguments)
    text += protocol::encode({"argument", step, each});
  for (const std::string& each : command.variables)
    text += protocol::encode({"variable", step, each});
  return text;
}

void add_to_job(program_job& job, const protocol::message& fields) {
  const std::string& kind = fields[0];
  if (kind == "job" && fields.size() == 4) {
    job.copy_name = fields[1];
    job.start_directory = fields[2];
    job.results = fields[3];
  } else if (kind == "file" && fields.size() == 5) {
    job.files.push_back(
        {fields[1], fields[2], fields[3] == "executable", file_role_named(fields[4])});
  } else if (kind == "metric" && fields.size() == 6) {
    job.metrics.push_back(
        {fields[1], fields[2], fields[3], fields[4] == "time", fields[5] == "parts"});
  } else if (kind == "names" && fields.size() == 3) {
    job.experiment = fields[1];
    job.cell = fields[2];
  } else if (kind == "directory" && fields.size() == 2) {
    job.own_directory = fields[1];
  } else if (kind == "hidden" && fields.size() == 2) {
    job.hidden_digests.push_back(fields[1]);
  } else if ((kind == "argument" || kind == "variable") && fields.size() == 3) {
    program_job::command& command = fields[1] == "build" ? job.build : job.run;
    (kind == "argument" ? command.arguments : command.variables).push_back(fields[2]);
  } else {
    throw std::invalid_argument("the description of the program is garbled");
  }
}

}  // namespace

std::string encode_job(const program_job& job) {
  std::string text = protocol::encode({"job", job.copy_name, job.start_directory, job.results});
  if (!job.experiment.empty()) text += protocol::encode({"names", job.experiment, job.cell});
  if (!job.own_directory.empty()) text += protocol::encode({"directory", job.own_directory});
  for (const program_job::file& each : job.files)
    text +=
        protocol::encode({"file", each.path, each.digest, each.is_executable ? "executable" : "",
                          file_role_names.at(static_cast<std::size_t>(each.role))});
  for (const program_job::printed_metric& each : job.metrics) {
    text += protocol::encode({"metric", each.name, each.pattern, each.unit,
                              each.is_time ? "time" : "", each.finds_parts ? "parts" : ""});
  }
  for (const std::string& each : job.hidden_digests) text += protocol::encode({"hidden", each});
  return text + encode_command("build", job.build) + encode_command("run", job.run);
}

program_job decode_job(const std::string& text) {
  program_job job;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) add_to_job(job, protocol::decode(line));
  return job;
}

bool stays_inside(const std::string& path) {
  return !path.empty() && path[0] != '/' && !contains('/' + path + '/', "/../");
}

}  // namespace sdk
}  // namespace gpusweep
