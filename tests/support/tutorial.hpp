#pragma once

#include <fmt/format.h>
#include <sstream>

#include "support/sandbox.hpp"

namespace gpusweep::test {

// What a reader of docs/tutorial.md does in "Getting ready" and in one further section, as a
// script. A YAML block is saved under the name in its first line, and a block that starts with
// "matrix:" replaces the end of the file that was saved last.
inline std::string tutorial_script(const std::string& section) {
  std::istringstream page(read(source_directory() / "docs/tutorial.md"));
  std::string script = "set -e\ntrap 'echo \"failed: $BASH_COMMAND\" >&2' ERR\n";
  std::string file;
  bool is_read = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("## ")) is_read = line == "## Getting ready" || line == "## " + section;
    if (!line.starts_with("```")) continue;
    std::string block;
    for (std::string inner; std::getline(page, inner) && inner != "```";)
      block += inner.ends_with("# exits 1") ? "{ " + inner + "\n} && exit 9 || test $? = 1\n"
                                            : inner + "\n";
    if (!is_read) continue;
    if (line == "```sh") {
      script += block;
    } else if (line == "```yaml") {
      file = block.substr(2, block.find('\n') - 2);
      script += fmt::format("cat >{} <<'END'\n{}END\n", file, block);
    } else if (block.starts_with("matrix:")) {
      script += fmt::format("sed -i '/^matrix:/,$d' {0}\ncat >>{0} <<'END'\n{1}END\n", file, block);
    }
  }
  return script;
}

// The sandbox is both the checkout and the reader's home, so the work is in its "transpose".
inline finished follow_tutorial(sandbox& box, const std::string& section) {
  fs::create_directory_symlink(build_directory(), box.path("build"));
  fs::create_directory_symlink(source_directory() / "examples", box.path("examples"));
  fs::remove(box.path("gpusweep.yaml"));
  box.write(".gitconfig", "[user]\nname = test\nemail = test@example.org\n");
  box.write("tutorial.sh", tutorial_script(section));
  box.env["HOME"] = box.path().string();
  return box.shell("bash tutorial.sh");
}

}  // namespace gpusweep::test
