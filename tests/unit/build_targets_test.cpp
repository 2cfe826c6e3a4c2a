#include "engine/inputs/build_targets.hpp"

#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("a library among the system's is the repository's if a build script makes one so named") {
  const std::string script = GENERATE(
      "libfast.so: k.c\n\tcc -shared $^ -o $@\n", "$(OUT)/libfast.a: k.o\n",
      "NAME := fast\nLIB = lib$(NAME).so.1\n$(LIB): k.o\n", "cc -shared k.c -o out/libfast.so\n",
      "all:\n\t$(AR) rcs libfast.a k.o\n", "add_library(fast SHARED k.c)\n",
      "project(fast C)\nadd_library(\n  ${PROJECT_NAME}\n  k.c)\n",
      "add_library(core k.c)\nset_target_properties(core PROPERTIES OUTPUT_NAME fast)\n",
      "fast = shared_library('fast', 'k.c')\n", "lib_LTLIBRARIES = libfast.la\n");
  CAPTURE(script);
  build_targets targets;
  targets.add_script(script);
  CHECK(targets.may_give("/usr/lib/x86_64-linux-gnu/libfast.so.1.2"));
  CHECK(targets.may_give("/usr/lib/libfast.a"));
  CHECK(targets.may_give("/opt/app/libfast.so"));
  CHECK_FALSE(targets.may_give("/usr/bin/fast"));
  CHECK_FALSE(targets.may_give("/usr/lib/libc.so.6"));
}

TEST_CASE("other targets, and libraries that a script only uses, leave the system's files alone") {
  const std::string script =
      GENERATE("m: m.c\ninstall: m\n\tcc m.c -o m\n", "add_executable(m m.c)\n", "app: libm.so\n",
               "LIBS := libm.a\napp:\n\tcc $(LIBS) -o app /usr/lib/libm.so\n",
               "add_library(m\n  SHARED IMPORTED)\n", "add_library(m INTERFACE)\n",
               "find_library(m libm.so)\ntarget_link_libraries(app m)\n", "# add_library(m m.c)\n",
               "add_executable(app m.c)\nset_target_properties(app PROPERTIES OUTPUT_NAME m)\n");
  CAPTURE(script);
  build_targets targets;
  targets.add_script(script);
  CHECK_FALSE(targets.may_give("/usr/lib/x86_64-linux-gnu/libm.so.6"));
  CHECK_FALSE(targets.may_give("/usr/bin/install"));
}

TEST_CASE("any target counts for a file outside the system's folders") {
  build_targets targets;
  targets.add_script("tool: tool.c\n");
  CHECK(targets.may_give("/usr/local/bin/tool"));
  CHECK_FALSE(targets.may_give("/usr/local/bin/other"));
}

}  // namespace
}  // namespace gpusweep::test
