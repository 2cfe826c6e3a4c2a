#include "sdk/program/inside/capturing.hpp"

#include <fstream>

#include "sdk/program/inside/capture_cut.hpp"
#include "support/failure.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::string captures_in(const settings& options) {
  return options.text("scratch") + "/captures";
}

std::string why_missing(const std::string& captures, const std::string& folder) {
  for (const std::string& each : {folder, captures}) {
    const std::string refusal = concat(each, '/', protocol::refusal_attachment);
    if (file_exists(refusal)) return read_file(refusal);
  }
  return file_exists(folder) ? "the program ended while it was being taken, or the disk is full"
                             : "the program didn't make that launch when it ran again";
}

}  // namespace

program_job::command with_capturing(program_job::command command, const settings& options) {
  const std::string folder = captures_in(options);
  remove_tree(folder);
  write_file(folder + '/' + protocol::wanted_launches_file,
             options.text(protocol::wanted_launches_option));
  command.variables.push_back(concat(protocol::capture_directory_variable, '=', folder));
  return command;
}

void give_cut_launch(const settings& options, const recorder& out) {
  const std::string folder =
      concat(captures_in(options), '/', options.count(protocol::cut_launch_option), '/');
  const auto read = [&](const std::string& name, std::uint64_t offset,
                        std::uint64_t bytes) -> std::string {
    std::string piece(static_cast<std::size_t>(bytes), '\0');
    std::ifstream file(folder + name, std::ios::binary);
    if (!file.seekg(static_cast<std::streamoff>(offset))
             .read(&piece.front(), static_cast<std::streamsize>(bytes)))
      throw std::runtime_error("can't read " + folder + name);
    return piece;
  };
  const auto take = [&](const std::string& name, const std::string& bytes) {
    out.attach(protocol::cut_attachment_prefix + name, bytes);
  };
  try {
    if (!file_exists(folder + protocol::capture_attachment))
      throw std::runtime_error(why_missing(captures_in(options), folder));
    protocol::capture kernel =
        protocol::capture_in(read_file(folder + protocol::capture_attachment));
    protocol::captured_launch& launch = kernel.launches[0];
    launch = cut_down(launch, options.count(protocol::cut_window_option), read, take);
    take(launch.code, read_file(folder + launch.code));
    take(protocol::capture_attachment, protocol::text_of(kernel));
  } catch (const std::runtime_error& error) {
    take(protocol::refusal_attachment, error.what());
  }
}

}  // namespace sdk
}  // namespace gpusweep
