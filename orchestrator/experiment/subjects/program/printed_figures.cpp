// Turns the figures that a program printed into samples, in their metric's unit and of their parts.
#include <fmt/format.h>
#include <cmath>

#include "base/error.hpp"
#include "base/unicode.hpp"
#include "exchange/program_results.hpp"
#include "experiment/subjects/program/hidden_rows.hpp"
#include "experiment/subjects/program/own_program.hpp"
#include "experiment/subjects/program/printed_unit.hpp"
#include "model/results/part.hpp"
#include "model/secrets/concealed_name.hpp"
#include "model/secrets/secrets.hpp"
#include "program_spec/program_job.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {
namespace {

double factor_of_figure(const own_program::printed_metric& printed, direction better,
                        const protocol::message& fields) {
  const auto place = parse_named<unit_place>(fields[3], "place");
  const std::optional<std::string> later =
      place == unit_place::named ? std::nullopt : later_unit(printed, fields[2], fields[4]);
  return later ? printed_factor(printed, better, *later, unit_place::apart)
               : printed_factor(printed, better, fields[2], place);
}

// `first_names` has, for each metric, the names that its first round gave.
void read_metric(const metric& whole, const own_program::printed_metric& printed,
                 const std::string& lines, round_outcome& outcome,
                 subject_spec::names_seen& first_names) {
  std::map<std::string, std::string> names;  // of the metric, for each part
  std::map<std::array<std::string, 3>, double> factors;
  std::map<std::string, labelled_samples> labelled;
  for (const std::string& line : split(trim(lines), '\n')) {
    protocol::message fields = protocol::decode(line);
    fields.resize(7);
    if (fields[3] == name_of(unit_place::apart) && !fields[1].empty() &&
        std::ranges::count(split(fields[1], ' '), fields[2]) > 0)
      fields[3] = name_of(unit_place::naming);
    const auto [factor, is_new_unit] = factors.try_emplace({fields[2], fields[3], fields[4]});
    if (is_new_unit) factor->second = factor_of_figure(printed, whole.better, fields);
    const double value = std::strtod(fields[0].c_str(), nullptr) * factor->second;
    if (!std::isfinite(value)) throw input_error(fields[0] + ", which is too large");

    const auto [name, is_new_part] = names.try_emplace(fields[1], whole.name);
    if (is_new_part && !fields[1].empty())
      name->second = metric_of_part(whole.name, concealed_name(printable(fields[1])));
    std::vector<double>& samples = outcome.samples[name->second];
    if (samples.empty() && name->second != whole.name) {
      if (outcome.parts.size() == round_outcome::most_parts)
        throw input_error(fmt::format("over {} parts", round_outcome::most_parts));
      outcome.parts.emplace_back(whole).name = name->second;
    }
    samples.push_back(value);
    labelled[name->second].add(fields[5], fields[6], value);
  }
  for (const auto& [name, each] : labelled)
    each.refuse_hidden_rows(name, whole.better, first_names);

  // A part that only one round has could never be judged.
  const auto [first, is_first] = first_names.try_emplace(whole.name);
  std::size_t known = 0;
  std::size_t all = 0;
  std::string stranger;
  for (const auto& [part, name] : names) {
    if (is_first) first->second.insert(name);
    all += outcome.samples[name].size();
    if (first->second.contains(name)) {
      known += outcome.samples[name].size();
    } else {
      stranger = name;
    }
  }
  if (2 * known >= all) return;
  throw input_error(fmt::format(
      "rows that are named anew in each round, such as {} after {}; put what names a row in "
      "(?<part>...), or write `parts: false` if all matches are samples of one figure",
      json_quote(stranger), json_quote(*first->second.begin())));
}

}  // namespace

void own_program::read_figures(const manifest& plugin, const cell& which, bool is_timed,
                               round_outcome& outcome, names_seen& earlier) const {
  for (const printed_metric& each : metrics) {
    const auto lines = outcome.attachments.extract(sdk::printed_prefix + each.name);
    try {
      if (lines && outcome.status == cell_status::ok)
        read_metric(plugin.metric_named(each.name), each, lines.mapped(), outcome, earlier);
    } catch (const input_error& error) {
      outcome.status = cell_status::error;
      outcome.detail =
          masked_output(fmt::format("the pattern of {} found {}", each.name, error.what()));
    }
  }
  if (results && is_timed) read_program_results(outcome, results->filled(which));
}

}  // namespace gpusweep
