#include "program_spec/output_scanner.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"
#include "support/part_name.hpp"

namespace gpusweep::test {
namespace {

words matches_of(const std::string& text, const std::string& output, std::size_t piece = 1000) {
  words all;
  const sdk::output_pattern pattern(text);
  sdk::output_scanner scanner(pattern, [&](const std::string& line, bool, const auto& found) {
    const auto [start, end] = found.groups[sdk::output_pattern::value];
    all.push_back(line.substr(start, end - start));
  });
  for (std::size_t at = 0; at < output.size(); at += piece)
    scanner.add(&output[at], std::min(piece, output.size() - at));
  scanner.finish();
  return all;
}

TEST_CASE("a pattern's first group finds what Perl's would") {
  const auto [pattern, output, values] =
      GENERATE(Catch::Generators::table<std::string, std::string, words>(
          {{"t=([0-9.]+)", "t=1.5 t=2\nt=", {"1.5", "2"}},
           {R"(^(\d+)$)", "1\r\nx2\n3 \n4", {"1", "4"}},
           {R"(\bt (\d))", "at 1, t 2", {"2"}},
           {R"((?:min|max):\s*(-?\d+(\.\d+)?))", "min: -1.5 mean: 2 max:3", {"-1.5", "3"}},
           {"a.*?([0-9]+)", "a 12 34", {"12"}},
           {"a.*([0-9]+)", "a 12 34", {"4"}},
           {R"((\d{2,3}) [µu]s)", "1 us 1234 µs 56 us", {"234", "56"}},
           {R"({"ms": ([^,}]+))", R"({"ms": 1e-3})", {"1e-3"}},
           {"([[:digit:]]+)%", "50% 7", {"50"}}}));
  CAPTURE(pattern);
  CHECK(matches_of(pattern, output) == values);
  CHECK(matches_of(pattern, output, 1) == values);
}

TEST_CASE("a pattern that makes a backtracking search explode still ends") {
  CHECK(matches_of(R"(((?:a*)*|(?:a|aa)+)+\d)", std::string(200'000, 'a') + "\naa1") ==
        words{"aa"});
}

TEST_CASE("no value in a line without an end is lost or cut") {
  std::string output;
  words wanted;
  for (int i = 0; i < 200'000; ++i) output += " t=" + wanted.emplace_back(std::to_string(i));
  CHECK(matches_of(R"(t=(\d+))", output, 4099) == wanted);
}

TEST_CASE("a kernel's name as a part keeps its scope and its template arguments") {
  CHECK(sdk::part_name_of("void fx::blur<std::half, 3>(float*, void (*)(int))") ==
        "fx::blur<half, 3>");
  CHECK(sdk::part_name_of("(anonymous namespace)::fill(int*)") == "fill");
  CHECK(sdk::part_name_of("sm90_xmma_gemm") == "sm90_xmma_gemm");
  const std::string start(300, 'k');
  CHECK(sdk::part_name_of(start + "a").size() == 120);
  CHECK(sdk::part_name_of(start + "a") != sdk::part_name_of(start + "b"));
}

}  // namespace
}  // namespace gpusweep::test
