#include "fuzz/parsers.hpp"

#include <cmath>
#include <sstream>

#include "exchange/formats.hpp"

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "kernel_spec/expression.hpp"
#include "model/results/part.hpp"
#include "program_spec/output_scanner.hpp"
#include "program_spec/printed_number.hpp"
#include "program_spec/row_names.hpp"
#include "protocol/worker.hpp"
#include "targets/reply_reader.hpp"

namespace gpusweep::test {
namespace {

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

template <class Value, class Spell>
void check_spelling(const std::string& text, Value (*parse)(std::string_view), Spell spell) {
  Value value{};
  try {
    value = parse(text);
  } catch (const input_error&) {
    return;
  }
  require(parse(spell(value)) == value, "a quantity reads back from its own spelling");
}

void quantities(const std::string& text) {
  const auto digits = [](std::int64_t value) { return std::to_string(value); };
  check_spelling(text, parse_count, digits);
  check_spelling(text, parse_bytes, digits);
  check_spelling(text, parse_duration, duration_text);
  check_spelling(text, parse_real, real_text);
  check_spelling(text, parse_fraction, real_text);
}

void expressions(const std::string& text) {
  try {
    const std::vector<std::string> names = sdk::expression(text).variables();
    const auto read = [&](const std::string& name) {
      require(std::ranges::count(names, name) > 0, "every variable is listed");
      return static_cast<double>(name.size());
    };
    for (const sdk::arithmetic mode : {sdk::arithmetic::real, sdk::arithmetic::whole}) {
      require(std::isfinite(sdk::evaluate(text, read, mode)), "a value is finite");
    }
  } catch (const std::invalid_argument&) {
    return;
  }
}

// The first line is a pattern, and the rest a program's output.
void patterns(const std::string& text) {
  const std::size_t end = std::min(text.find('\n'), text.size());
  const auto values_in_pieces_of = [&](const sdk::output_pattern& pattern, std::size_t size) {
    std::vector<std::string> all;
    sdk::output_scanner scanner(pattern, [&](const std::string& line, bool /*is_first*/,
                                             const auto& found) {
      if (found.groups[sdk::output_pattern::value].empty()) return;
      try {
        const sdk::printed_number number = sdk::read_number(line, found, sdk::figure_kind::time);
        require(std::isfinite(number.value) && number.place.end <= line.size(),
                "a number lies in its line");
        all.push_back(line.substr(number.place.start, number.place.end - number.place.start));
      } catch (const std::invalid_argument& error) {
        all.emplace_back(error.what());
      }
      all.push_back(sdk::name_rows({{line, ""}, {"", line}}).front());
    });
    for (std::size_t at = end; at < text.size(); at += size)
      scanner.add(&text[at], std::min(size, text.size() - at));
    scanner.finish();
    return all;
  };
  try {
    const sdk::output_pattern pattern(text.substr(0, end));
    require(text.size() > sdk::output_scanner::most_line_bytes ||
                values_in_pieces_of(pattern, 3) == values_in_pieces_of(pattern, text.size()),
            "how the output arrives doesn't change its values");
  } catch (const std::invalid_argument&) {
    return;
  }
}

void csv(const std::string& bytes) {
  import_settings settings;
  settings.plugin_named = [](const std::string& /*name*/) -> manifest_ptr {
    throw input_error("unknown plugin");
  };
  settings.warn = [](const std::string& /*warning*/) {};
  settings.deliver = [](const run_record& run) {
    for (const cell_record& cell : run.cells) {
      for (const result& each : cell.results)
        require(each.total && std::isfinite(each.total->value), "a result is finite");
    }
  };
  try {
    std::istringstream stream(bytes);
    import_csv(stream, "data.csv", settings);
  } catch (const input_error& error) {
    require(std::string_view(error.what()).starts_with("data.csv"), "an error names its place");
  }
}

void replies(const std::string& bytes) {
  manifest plugin;
  plugin.metrics.emplace_back().name = "time";
  plugin.series.emplace_back().name = "steps";
  reply_reader reader(plugin);
  for (const std::string& line : split(bytes, '\n')) {
    if (reader.take(line)) break;
  }
  for (const auto& [name, values] : reader.outcome().samples) {
    require(whole_of(name) == "time" &&
                std::ranges::all_of(values, [](double each) { return std::isfinite(each); }),
            "samples are declared and finite");
  }
  const protocol::message fields = split(bytes, ' ');
  const std::string line = protocol::encode(fields);
  require(line.find('\n') == line.size() - 1 &&
              protocol::decode(line.substr(0, line.size() - 1)) == fields,
          "a message is one line, and reads back");
}

}  // namespace

const std::map<std::string, std::function<void(const std::string&)>>& fuzzed_parsers() {
  static const std::map<std::string, std::function<void(const std::string&)>> all{
      {"quantities", quantities},
      {"expressions", expressions},
      {"patterns", patterns},
      {"csv", csv},
      {"protocol", replies}};
  return all;
}

}  // namespace gpusweep::test
