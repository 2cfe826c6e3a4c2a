#include "experiment/made_from.hpp"

#include "support/catch.hpp"
#include "support/files.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("a server on this machine may be declared by its address") {
  const temporary_directory project;
  project.write("gpusweep.yaml", "made_from: {'127.0.0.1:8000': [], '[::1]:81': []}");
  const made_from declared(project.path());
  CHECK(declared.mentions("localhost:8000"));
  CHECK(declared.mentions("localhost:81"));
  CHECK_FALSE(declared.mentions("localhost:80"));
}

}  // namespace
}  // namespace gpusweep::test
