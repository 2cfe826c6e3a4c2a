#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

struct linted_repository : sandbox {
  linted_repository() {
    write("repo/model/unit.hpp", "// first\n");
    write("repo/model/cell.hpp", "#include \"model/unit.hpp\"\n");
    write("repo/model/cell.cpp", "#include \"model/cell.hpp\"\n");
    write("repo/kernel.cu", "#  include <unit.hpp>\n");
    write("repo/other.cpp", "#include <vector>\n");
    REQUIRE(shell(fmt::format("cd repo && git init -q && git add . && {}", commit_all)).status ==
            0);
  }

  std::string sources_since(const std::string& commit = "HEAD") {
    const fs::path script = fs::absolute(source_directory() / "scripts/changed-sources");
    const finished done = shell(fmt::format("cd repo && '{}' {}", script.string(), commit));
    REQUIRE(done.status == 0);
    return done.out;
  }
};

TEST_CASE("the linter gets what is new, and whatever includes a change at any depth") {
  linted_repository box;
  CHECK(box.sources_since().empty());
  box.write("repo/new.cpp", "\n");
  CHECK(box.sources_since() == "new.cpp\n");
  box.write("repo/model/unit.hpp", "// second\n");
  CHECK(box.sources_since() == "kernel.cu\nmodel/cell.cpp\nnew.cpp\n");
}

TEST_CASE("the linter gets every source if its settings changed or the commit is unknown") {
  linted_repository box;
  const std::string all = "kernel.cu\nmodel/cell.cpp\nother.cpp\n";
  CHECK(box.sources_since(std::string(40, 'a')) == all);
  box.write(GENERATE("repo/model/.clang-tidy", "repo/CMakeLists.txt", "repo/scripts/lint"), "\n");
  CHECK(box.sources_since() == all);
}

}  // namespace
}  // namespace gpusweep::test
