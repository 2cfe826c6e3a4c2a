// What `explain` takes a parameter to be, when it ranks cells.
#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

// `unroll` is fastest at 2, whatever the axis is.
std::string explanation_with(const std::string& axis, const std::map<int, double>& times) {
  std::string csv = fmt::format("target,experiment,{},unroll,metric,unit,value\n", axis);
  for (const auto& [value, time] : times) {
    for (const auto& [unroll, factor] : {std::pair{1, 4}, {2, 1}, {4, 5}})
      csv += fmt::format("board,blur,{},{},time,us,{}\n", value, unroll, time * factor);
  }
  sandbox box;
  REQUIRE(box.import(csv).status == 0);
  const std::string said = box.run({"explain"}).out;
  return replace_all(replace_all(said.substr(said.find("- Best")), " " + axis + "=", " AXIS="),
                     " " + axis + " (", " AXIS (");
}

TEST_CASE("an imported axis is a size or a setting by its figures, whatever its name") {
  const std::string name = GENERATE("n", "k", "depth", "width", "tile", "anything");
  const std::map<int, double> growing{{8, 10}, {16, 100}};
  CHECK_THAT(explanation_with(name, growing),
             has_text("Best for AXIS=8: unroll=2, with time 10.0 us") &&
                 has_text("Best for AXIS=16: unroll=2, with time 100 us"));
  CHECK(explanation_with(name, growing) == explanation_with("n", growing));

  const std::string dipping = explanation_with(name, {{8, 100}, {16, 10}, {32, 50}});
  CHECK_THAT(dipping, has_text("Best: ") && has_text("AXIS=16") && !has_text("Best for"));
}

TEST_CASE("a role in the manifest decides, whatever the figures say") {
  const auto [role, expected] =
      GENERATE(table<std::string, bool>({{"size", false}, {"setting", true}}));
  sandbox box;
  box.write("gpusweep.yaml", "plugin_paths: [mine]");
  box.write("mine/plugin.yaml", fmt::format("name: mine\nparameters: {{n: {{type: count, default: "
                                            "1, role: {}}}}}\nmetrics: {{time: {{decides: true}}}}",
                                            role));
  const std::string times =
      GENERATE("1,10\nboard,e,mine,time,us,2,100", "1,100\nboard,e,mine,time,us,2,10");
  REQUIRE(box.import("target,experiment,plugin,metric,unit,n,value\nboard,e,mine,time,us," + times)
              .status == 0);
  CHECK((box.run({"explain"}).out.find("Best: n=") != std::string::npos) == expected);
}

}  // namespace
}  // namespace gpusweep::test
