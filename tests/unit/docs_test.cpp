// The manual's examples and links.
#include <regex>

#include "experiment/manifest_file.hpp"
#include "experiment/project_file.hpp"
#include "experiment/yaml/yaml_parser.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"
#include "support/manual.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("every YAML example in the manual is valid") {
  const temporary_directory home;
  for (const char* folder : {"kernels", "calls", "program", "tutorial"}) {
    fs::copy(source_directory() / "examples" / folder, home.path(),
             fs::copy_options::recursive | fs::copy_options::skip_existing);
  }
  int experiments = 0;
  for (const std::string& yaml : examples_in_manual("yaml")) {
    CAPTURE(yaml);
    if (yaml.find("matrix:") != std::string::npos || yaml.starts_with("plugin: command")) {
      CHECK_NOTHROW(parse_experiments(yaml, home.path("example.yaml").string(), plugins()));
      ++experiments;
    } else if (yaml.starts_with("build:")) {
      CHECK_NOTHROW(parse_manifest("name: example\nmetrics: {time: {}}\n" + yaml, "plugin.yaml"));
    } else if (yaml.starts_with("# .git")) {
      CHECK_NOTHROW(yaml::parse(yaml, "workflow.yml"));
    } else {
      home.write("gpusweep.yaml", yaml);
      for (const char* directory : {"experiments", "plugins"})
        fs::create_directories(home.path(directory));
      CHECK_NOTHROW(find_project(home.path()));
    }
  }
  CHECK(experiments >= 4);
}

TEST_CASE("every link in the manual leads somewhere") {
  const std::regex link(R"(\]\(([^):#]*)#?([^):]*)\))");
  for (const fs::path& page : manual_pages()) {
    const std::string text = read(page);
    for (std::sregex_iterator at(text.begin(), text.end(), link), end; at != end; ++at) {
      CAPTURE(page, at->str());
      const fs::path target = at->length(1) > 0 ? page.parent_path() / at->str(1) : page;
      CHECK(fs::exists(target));
      const std::string headings = replace_all(replace_all(lower(read(target)), "`", ""), " ", "-");
      CHECK((at->length(2) == 0 || headings.find("#-" + at->str(2) + "\n") != std::string::npos));
    }
  }
}

}  // namespace
}  // namespace gpusweep::test
