// Catch2's XML reporter, of version 2 or 3: an experiment for each benchmark's name, and a cell for
// each test case and section that has it. Its samples come from one process.
#include <fmt/format.h>
#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/encoding.hpp"
#include "base/quantity.hpp"
#include "exchange/formats.hpp"
#include "exchange/run_builder.hpp"

namespace gpusweep {
namespace {

using boost::property_tree::ptree;

constexpr std::size_t most_xml_bytes = std::size_t{64} << 20U;
constexpr int most_xml_levels = 64;

std::size_t start_of_report(std::string_view text) {
  return std::min(text.find("<Catch "), text.find("<Catch2TestRun"));
}

// Boost's parser recurses without a limit.
void check_nesting(std::string_view xml) {
  int depth = 0;
  for (std::size_t at = xml.find('<'); at < xml.size(); at = xml.find('<', at)) {
    const std::string_view rest = xml.substr(at);
    if (rest.starts_with("<!--") || rest.starts_with("<![CDATA[") || rest.starts_with("<?")) {
      const char* end = rest.starts_with("<!-") ? "-->" : "]]>";
      at = xml.find(rest[1] == '?' ? "?>" : end, at + 2);
      continue;
    }
    for (at = xml.find_first_of("\"'>", at); at < xml.size() && xml[at] != '>';) {
      at = xml.find(xml[at], at + 1);
      if (at < xml.size()) at = xml.find_first_of("\"'>", at + 1);
    }
    if (at >= xml.size() || xml[at - 1] == '/') continue;
    depth = rest.starts_with("</") ? std::max(0, depth - 1) : depth + 1;
    if (depth > most_xml_levels)
      throw input_error(
          fmt::format("the XML nests deeper than the limit of {} levels", most_xml_levels));
  }
}

// On stdout, the program's own lines may stand before and after it.
ptree parse_report(const import_input& input) {
  std::string text;
  text_reader pieces(*input.bytes, input.path);
  for (std::string piece = pieces.next(); !piece.empty(); piece = pieces.next()) {
    text += piece;
    if (text.size() > most_xml_bytes)
      throw input_error(fmt::format("the XML is over the limit of {} MiB", most_xml_bytes >> 20U));
  }
  const auto start = text.begin() + static_cast<std::ptrdiff_t>(start_of_report(text));
  std::replace_if(text.begin(), start, [](char c) { return c != '\n'; }, ' ');
  if (const std::size_t end = text.find('>', text.rfind("</Catch")); end != std::string::npos)
    text.resize(end + 1);
  check_nesting(text);
  ptree report;
  try {
    std::istringstream stream(text);
    read_xml(stream, report, boost::property_tree::xml_parser::no_comments);
  } catch (const boost::property_tree::xml_parser_error& error) {
    throw input_error(fmt::format("parse error at line {}: {}", error.line(), error.message()));
  }
  return report;
}

struct catch_place {
  std::string test;
  std::string section;
  bool has_failed = false;  // the test case
};

void add_benchmark(run_builder& run, const ptree& benchmark, const catch_place& place) {
  const std::string name = benchmark.get("<xmlattr>.name", "");
  std::vector<setting_ptr> given;
  given.push_back(untyped_setting("test", place.test));
  if (!place.section.empty()) given.push_back(untyped_setting("section", place.section));
  cell_record& into = run.new_cell(name.empty() ? "unnamed" : name, given);
  const metric time = time_metric("time");
  const auto number = [&](const char* path, const char* otherwise) {
    const auto parts = split_quantity(benchmark.get(path, otherwise));
    if (!parts || !parts->unit.empty() || !std::isfinite(parts->number)) {
      throw input_error(fmt::format("the benchmark {} has no number for {}", json_quote(name),
                                    replace_all(path, "<xmlattr>.", "")));
    }
    return parts->number;
  };
  if (const auto failed = benchmark.get_child_optional("failed")) {
    run_builder::fail(into, cell_status::error, failed->get("<xmlattr>.message", ""), time);
  } else if (place.has_failed) {
    run_builder::fail(into, cell_status::wrong_result, "its test case failed", time);
  } else {
    run_builder::add_reported(
        into, time, number("mean.<xmlattr>.value", "") / 1e3,
        number("standardDeviation.<xmlattr>.value", "0") / 1e3,
        std::llround(std::clamp(number("<xmlattr>.samples", "1"), 1.0, 1e15)));
  }
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than most_xml_levels
void add_benchmarks(run_builder& run, const ptree& parent, const catch_place& place) {
  for (const auto& [tag, element] : parent) {
    const std::string name = element.get("<xmlattr>.name", "");
    if (tag == "BenchmarkResults") {
      add_benchmark(run, element, place);
    } else if (tag == "TestCase") {
      add_benchmarks(run, element,
                     {name, "", element.get("OverallResult.<xmlattr>.success", "") == "false"});
    } else if (tag == "Section") {
      const std::string path = place.section.empty() ? name : place.section + "/" + name;
      add_benchmarks(run, element, {place.test, path, place.has_failed});
    } else if (tag == "Catch" || tag == "Catch2TestRun" || tag == "Group") {
      add_benchmarks(run, element, place);
    }
  }
}

void read_catch2(const import_input& input, const import_settings& settings) {
  run_builder run(settings, "", sampling::one_process);
  add_benchmarks(run, parse_report(input), {});
  settings.deliver(run.finish(settings.now));
}

}  // namespace

import_format catch2_format() {
  const auto recognises = [](const import_input& input) {
    const std::size_t start = start_of_report(input.start);
    return input.root->is_null() && start != std::string::npos &&
           (start == 0 || input.start[start - 1] == '\n' || input.start[start - 1] == '>');
  };
  return {"Catch2 (`--reporter xml`)", "catch2", recognises, read_catch2};
}

}  // namespace gpusweep
