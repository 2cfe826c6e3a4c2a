// A capture's text, how it is cut down, and how its outputs are found.
#include "protocol/capture.hpp"
#include "audit/captured_roles.hpp"
#include "sdk/program/inside/capture_cut.hpp"
#include "support/catch.hpp"
#include "support/failure.hpp"
#include "support/files.hpp"
#include "support/host_stand.hpp"
#include "support/mangled_names.hpp"

namespace gpusweep::sdk {
namespace {

std::string recorded_capture() {
  return test::read(test::source_directory() / "tests/data/captures/through_table.capture");
}

TEST_CASE("a capture of format 1 is read whole") {
  const protocol::capture kernel = protocol::capture_in(recorded_capture());
  CHECK(kernel.architecture == 90);
  const protocol::captured_launch& launch = kernel.launches.at(0);
  CHECK(launch.blocks[0] == 4096);
  CHECK(launch.arguments.at(0).bytes.size() == 16);
  CHECK(launch.regions.at(0).addresses.size() == 3);
  CHECK(launch.regions.at(2).name == "weights");
  CHECK(protocol::text_of(kernel) == recorded_capture());
}

TEST_CASE("a capture that is cut short or has any byte changed is refused") {
  const std::string whole = recorded_capture();
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1;
    CHECK_THROWS_AS(protocol::capture_in(changed), std::invalid_argument);
    CHECK_THROWS_AS(protocol::capture_in(whole.substr(0, at)), std::invalid_argument);
  }
  CHECK_THROWS_WITH(protocol::capture_in("gpusweep-capture\t2\n"), has_text("a later gpusweep"));
}

TEST_CASE("of a shared gigabyte, only a window from each address is kept") {
  protocol::captured_launch whole;
  whole.regions.resize(1);
  whole.regions[0].bytes = 1 << 30;
  whole.regions[0].before = "before";
  whole.regions[0].after = "after";
  for (const std::uint64_t within : {4096 + 16, 8192, 1 << 29})
    whole.arguments.push_back({std::string(8, '\0'), {{0, 0, within}}});
  const auto read = [](const std::string& name, std::uint64_t offset, std::uint64_t bytes) {
    return std::string(bytes, name == "after" && offset == 8192 ? 'b' : 'a');
  };
  const auto ignore = [](const std::string&, const std::string&) {};
  const protocol::captured_launch cut = cut_down(whole, 65536, read, ignore);
  std::vector<std::string> pieces;
  pieces.reserve(cut.regions.size());
  for (const protocol::captured_region& each : cut.regions)
    pieces.push_back(concat(each.bytes, each.after.empty() ? " in" : " out"));
  CHECK(pieces == std::vector<std::string>{"4096 in", "65536 out", "65536 in"});
  CHECK(cut.arguments[0].addresses[0].within == 16);
  CHECK(cut.arguments[2].addresses[0].region == 2);

  whole.regions[0].bytes = std::uint64_t{5} << 30U;
  CHECK_THROWS_WITH(cut_down(whole, 0, read, ignore), has_text("the limit is 4096"));
}

TEST_CASE("a mangled name gives the name that a source would use") {
  const function_name name("_ZN6camera4blurIfLi16EEEvPKT_PS1_i");
  CHECK(name.whole == "camera::blur<float, 16>");
  CHECK(name.bare == "blur");
  CHECK(name.parameter_types == std::vector<std::string>{"float*", "float*", "int"});
  CHECK_FALSE(function_name("square_kernel").has_types);
}

std::shared_ptr<const std::string> held_floats(std::vector<float> values) {
  return std::make_shared<const std::string>(reinterpret_cast<const char*>(values.data()),
                                             values.size() * sizeof(float));
}

TEST_CASE("an output is found even if it held the same result before the launch") {
  std::vector<own_buffer> buffers;
  for (const auto& each : {held_floats({1, 2}), held_floats({2, 4}), held_floats({5, 5})}) {
    own_buffer& made = buffers.emplace_back(buffer_named(concat(buffers.size()), role::in, 2));
    made.fill.file = {each, 0};
    made.fill.file_type = element_type::float32;
  }
  buffers[2].use = role::inout;
  host_stand kernel(buffers, [](host_stand& on) {
    for (int i = 0; i < 2; ++i) {
      on.at(1)[i] = 2 * on.at(0)[i];
      on.at(2)[i] += on.at(0)[i];
    }
  });
  audit_settings settings;
  settings.announce = [](const std::string&) {};
  const std::vector<found_role> roles =
      find_roles(kernel, {held_floats({1, 2}), held_floats({2, 4}), held_floats({6, 7})}, settings);
  CHECK(roles.at(0).use == role::in);
  CHECK(roles.at(1).use == role::out);
  CHECK(roles.at(2).use == role::inout);
  CHECK_THROWS_AS(
      find_roles(kernel, {held_floats({1, 2}), held_floats({2, 4}), held_floats({6, 8})}, settings),
      wrong_result);
}

}  // namespace
}  // namespace gpusweep::sdk
