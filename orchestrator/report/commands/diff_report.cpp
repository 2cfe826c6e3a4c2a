#include "report/commands/diff_report.hpp"

#include <fmt/format.h>
#include <set>

#include "model/readable.hpp"
#include "model/results/part.hpp"
#include "report/commands/cell_findings.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_rows = 40;
constexpr std::size_t most_characters = 200;

// Text in backquotes may be a line to paste, so it stays whole, with a few words after it.
std::string shortened(const std::string& text) {
  const std::size_t last_quote = text.rfind('`', 10 * most_characters);
  const bool has_quotation = text.find('`') < std::min(last_quote, most_characters);
  std::size_t end = std::max(most_characters, has_quotation ? last_quote + 50 : 0);
  if (text.size() <= end) return text;
  while (text_width({&text[end], 1}) == 0) --end;  // not inside a character
  return text.substr(0, end) + "...";
}

table exact_rows(const std::vector<diff_section>& sections) {
  table rows{{"experiment", "cell", "metric", "unit", "a", "b", "ratio", "ci_low", "ci_high",
              "verdict", "target", "decides", "p", "note"},
             {}};
  for (const diff_section& section : sections) {
    for (const diff_row& row : section.rows) {
      rows.rows.push_back({row.experiment, row.cell, row.measured.name, row.measured.unit,
                           maybe(row.a), maybe(row.b), maybe(row.figures.ratio),
                           maybe(row.figures.ci_low), maybe(row.figures.ci_high),
                           name_of(row.outcome), section.target,
                           raw_json{row.measured.decides ? "true" : "false"}, maybe(row.figures.p),
                           maybe(row.note)});
    }
  }
  return rows;
}

field change_of(const diff_row& row) {
  if (row.figures.ratio) return readable_change(*row.figures.ratio);
  return row.a && row.b && row.figures.p ? readable_change(*row.a, *row.b, row.measured.unit)
                                         : field();
}

std::vector<field> readable_row(const diff_row& row) {
  const auto figure = [&](const std::optional<double>& value) {
    return value ? readable(*value, row.measured.unit) : "-";
  };
  const comparison& found = row.figures;
  return {name_of(row.outcome),
          row.experiment,
          row.cell,
          row.measured.name,
          figure(row.a),
          figure(row.b),
          change_of(row),
          found.ci_low && found.ci_high
              ? readable_change(*found.ci_low) + " to " + readable_change(*found.ci_high)
              : field(),
          maybe(shortened(row.note))};
}

std::string verdict_counts(const std::vector<diff_row>& rows) {
  std::map<verdict, int> counts;
  for (const diff_row& row : rows) ++counts[row.outcome];
  const auto parts = transformed(
      counts, [](auto each) { return fmt::format("{} {}", each.second, name_of(each.first)); });
  if (parts.empty()) return "Neither side has a figure.";
  const auto small = std::ranges::count(rows, true, &diff_row::is_small_change);
  return join(parts, ", ") +
         (small > 0 ? fmt::format(" ({} with a real change inside the margin)", small) : "");
}

std::vector<diff_row> one_for_each_finding(const std::vector<diff_row>& rows) {
  cell_findings<diff_row> folded;
  for (const diff_row& row : rows) {
    const bool folds = row.measured.decides && row.figures.ratio && row.outcome < verdict::fixed &&
                       part_of(row.measured.name).empty();
    folded.add(row, static_cast<int>(row.outcome),
               folds ? std::optional(row.measured.name + " " + readable_change(*row.figures.ratio))
                     : std::nullopt);
  }
  return folded.rows();
}

void print_rows(std::ostream& out, const std::vector<diff_row>& all, bool all_rows, format style) {
  table rows{
      {"verdict", "experiment", "cell", "metric", "a", "b", "change", "95% interval", "note"}, {}};
  const std::vector<diff_row> listed = all_rows ? all : one_for_each_finding(all);
  const std::size_t shown = all_rows ? listed.size() : std::min(most_rows, listed.size());
  for (std::size_t i = 0; i < shown; ++i) rows.rows.push_back(readable_row(listed[i]));
  drop_empty_columns(rows);
  print_table(out, rows, style);
  if (shown < listed.size()) {
    print_note(out, fmt::format("and {} more, which --all shows", listed.size() - shown), style);
  }
  if (style == format::table) out << '\n';
}

void print_section(std::ostream& out, const diff_section& section, bool all_rows, format style) {
  print_note(out, "a: " + section.a, style);
  print_note(out, "b: " + section.b, style);
  print_environment(out, section.environment, "a", "b", style);
  print_heading(out, "Results, worst first", style);
  print_rows(out, section.rows, all_rows, style);
  print_note(out, verdict_counts(section.rows), style);
}

// Each cell's worst row, among those that are findings or compare a figure that decides, if it has
// any such. Rows come worst first.
std::vector<const diff_row*> one_for_each_cell(const std::vector<diff_section>& sections) {
  std::vector<const diff_row*> all;
  for (const diff_section& section : sections) {
    std::set<cell_name> seen;
    for (const bool takes_any : {false, true}) {
      for (const diff_row& row : section.rows) {
        const bool tells =
            is_finding(row) || (row.measured.decides && row.outcome != verdict::added &&
                                row.outcome != verdict::removed);
        if ((tells || takes_any) && seen.emplace(row.experiment, row.cell).second)
          all.push_back(&row);
      }
    }
  }
  return all;
}

std::string_view lead_for(const std::map<verdict, std::size_t>& counts) {
  if (counts.contains(verdict::broken) || counts.contains(verdict::regressed)) return "Worse";
  if (counts.contains(verdict::output_changed)) return "The output has changed";
  if (counts.contains(verdict::not_compared)) return "Not all was compared";
  if (counts.contains(verdict::accepted)) return "Slower, as intended";
  if (counts.contains(verdict::fixed) || counts.contains(verdict::added) ||
      counts.contains(verdict::unsupported))
    return "Nothing is worse among the cells that both sides run";
  return counts.contains(verdict::inconclusive) ? "No regression shown" : "No regression";
}

std::string judgement_of(const std::vector<diff_section>& sections) {
  std::map<verdict, std::size_t> counts;
  std::size_t unverified = 0;
  for (const diff_row* row : one_for_each_cell(sections)) {
    ++counts[row->outcome];
    if (row->is_unverified) ++unverified;
  }
  const auto parts = transformed(counts, [](auto each) {
    return fmt::format("{} {}", counted(each.second, "cell"),
                       replace_all(name_of(each.first), "_", " "));
  });
  return fmt::format("{}: {}{}", lead_for(counts), join(parts, ", "),
                     unverified > 0 ? fmt::format(" ({} unverified)", unverified) : "");
}

}  // namespace

void print_environment(std::ostream& out, const std::vector<environment_change>& changes,
                       const std::string& a_column, const std::string& b_column, format style) {
  if (changes.empty()) return;
  table rows{{"fact", a_column, b_column}, {}};
  for (const auto& [key, a, b] : changes) {
    rows.rows.push_back({key, a.empty() ? "-" : shortened(a), b.empty() ? "-" : shortened(b)});
  }
  print_heading(out, "What changed in the environment", style);
  print_table(out, rows, style);
}

void print_judgement(std::ostream& out, const std::vector<diff_section>& sections,
                     const std::vector<std::string>& notes, bool all_rows, format style) {
  if (!is_for_people(style)) {
    print_table(out, exact_rows(sections), style);
    return;
  }
  if (style == format::markdown) out << "## ";
  print_note(out, judgement_of(sections), style);
  bool has_one_sided = false;
  for (const diff_section& section : sections) {
    if (style == format::table) out << '\n';
    print_note(out, fmt::format("a is {}, and b is {}.", section.a, section.b), style);
    has_one_sided = has_one_sided || std::ranges::any_of(section.rows, &diff_row::is_one_sided);
    std::vector<diff_row> rows = section.rows;
    std::erase_if(rows, [&](const diff_row& row) {
      const bool is_quiet =
          (row.outcome == verdict::equivalent || row.outcome == verdict::unchanged) &&
          !row.is_small_change && !row.was_retried;
      const bool is_aside =
          !row.measured.decides && row.a && row.b && row.outcome >= verdict::inconclusive;
      return !all_rows && (is_quiet || is_aside);
    });
    if (!rows.empty()) print_rows(out, rows, all_rows, style);
  }
  if (has_one_sided)
    print_note(out, "If this change is meant to repair, add or drop these, pass --allow-one-sided.",
               style);
  const auto has_other_output = [](const diff_section& each) {
    return std::ranges::count(each.rows, verdict::output_changed, &diff_row::outcome) > 0;
  };
  if (std::ranges::any_of(sections, has_other_output))
    print_note(out, "If the output is meant to change, pass --allow-output-change.", style);
  // A terminal has shown them already.
  for (const std::string& note : style == format::markdown ? notes : std::vector<std::string>())
    print_note(out, "Note: " + note + ".", style);
}

std::string describe_row(const diff_row& row) {
  if (row.b && !row.a) {
    return fmt::format("{} is {}; {}", row.measured.name, readable(*row.b, row.measured.unit),
                       row.note);
  }
  if (!row.a || !row.b) return row.note;
  return fmt::format("{} {} to {} ({}){}{}", row.measured.name, readable(*row.a, row.measured.unit),
                     readable(*row.b, row.measured.unit),
                     row.figures.ratio ? readable_change(*row.figures.ratio)
                                       : readable_change(*row.a, *row.b, row.measured.unit),
                     row.note.empty() ? "" : ", ", row.note);
}

void print_diff(std::ostream& out, const std::vector<diff_section>& sections, bool all_rows,
                format style) {
  if (!is_for_people(style)) {
    print_table(out, exact_rows(sections), style);
    return;
  }
  for (const diff_section& section : sections) {
    if (&section != sections.data()) out << '\n';
    print_section(out, section, all_rows, style);
  }
}

}  // namespace gpusweep
