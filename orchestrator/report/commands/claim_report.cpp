#include "report/commands/claim_report.hpp"

#include <fmt/format.h>

#include "model/readable.hpp"

namespace gpusweep {
namespace {

using records = std::vector<const claim_record*>;

claim_verdict worst_of(const records& cells) {
  for (const claim_verdict verdict :
       {claim_verdict::fails, claim_verdict::inconclusive, claim_verdict::holds}) {
    if (std::ranges::count(cells, verdict, &claim_record::verdict) > 0) return verdict;
  }
  return claim_verdict::not_applicable;
}

std::string range_text(double low, double high, const std::string& unit) {
  const std::string from = readable(low, unit);
  const std::string to = readable(high, unit);
  return from == to ? from : from + " to " + to;
}

void print_claim(std::ostream& out, const records& cells, format style) {
  const claim_record& first = *cells.front();
  std::vector<double> values;
  for (const claim_record* each : cells) {
    if (each->value) values.push_back(*each->value);
  }
  const std::string measured =
      values.empty()
          ? ""
          : range_text(std::ranges::min(values), std::ranges::max(values), first.unit) + "; ";
  print_note(out,
             fmt::format("{}: {} ({}claimed {})", name_of(worst_of(cells)), first.claim, measured,
                         first.bound),
             style);
  for (const claim_record* each : cells) {
    if (each->verdict != claim_verdict::fails && each->verdict != claim_verdict::inconclusive)
      continue;
    const std::string cause = each->note.empty() ? "too few rounds, or a failed cell" : each->note;
    const bool has_interval = each->ci_low && each->ci_high;
    print_note(
        out,
        fmt::format("  {} for {}: {}", name_of(each->verdict), each->cell,
                    has_interval ? range_text(*each->ci_low, *each->ci_high, each->unit) : cause),
        style);
  }
}

}  // namespace

table claim_rows(std::span<const claim_record> claims) {
  table rows{
      {"experiment", "claim", "cell", "value", "ci_low", "ci_high", "unit", "bound", "verdict"},
      {}};
  for (const claim_record& each : claims) {
    rows.rows.push_back({each.experiment, each.claim, each.cell, maybe(each.value),
                         maybe(each.ci_low), maybe(each.ci_high), each.unit, each.bound,
                         name_of(each.verdict)});
  }
  return rows;
}

void print_claims(std::ostream& out, std::span<const claim_record> claims,
                  const std::string& experiment, format style) {
  records cells;
  for (const claim_record& each : claims) {
    if (each.experiment != experiment) continue;
    if (!cells.empty() &&
        (cells.back()->claim != each.claim || cells.back()->bound != each.bound)) {
      print_claim(out, cells, style);
      cells.clear();
    }
    cells.push_back(&each);
  }
  if (!cells.empty()) print_claim(out, cells, style);
}

}  // namespace gpusweep
