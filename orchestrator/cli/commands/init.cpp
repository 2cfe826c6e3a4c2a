#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/system/files.hpp"
#include "cli/command.hpp"
#include "experiment/draft/kernel_draft.hpp"
#include "report/experiment_schema.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

void write_new(const fs::path& path, std::string_view text) {
  if (fs::exists(fs::symlink_status(path))) {
    inform(fmt::format("kept {}, which already exists", path.string()));
    return;
  }
  write_whole(path, text);
  inform("wrote " + path.string());
}

exit_status init(workspace& here, const arguments& given) {
  const fs::path directory = given.has("DIR") ? given.one("DIR") : ".";
  if (fs::exists(directory) && !fs::is_directory(directory))
    throw input_error(directory.string() + " exists, and is no directory");

  const fs::path source = given.one("--from");
  if (given.has("--from"))
    write_new(directory / (source.stem().string() + ".yaml"), draft_experiment(source, directory));
  for (const auto& [name, text] : embedded::templates()) {
    if (name != "example.yaml" || !given.has("--from"))
      write_new(directory / (name == "gitignore" ? ".gitignore" : name), text);
  }
  write_new(directory / "experiment.schema.json", experiment_schema(here.plugins().all()));
  inform("next, in that directory: `gpusweep plan`, then `gpusweep run`");
  return exit_status::ok;
}

}  // namespace

command init_command() {
  return {"init",
          "Start a directory of experiments; no existing file is changed",
          {"init my-experiments", "init --from blur.cu"},
          {{"DIR", arity::one, "", "Where to start it (default: here)"},
           {"--from", arity::one, "FILE", "Draft the experiment from the kernels of a CUDA file"}},
          init};
}

}  // namespace gpusweep
