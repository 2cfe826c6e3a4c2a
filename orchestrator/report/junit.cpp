#include "report/junit.hpp"

#include <fmt/format.h>
#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "model/secrets/secrets.hpp"
#include "report/commands/night_report.hpp"

namespace gpusweep {
namespace {

using tree = boost::property_tree::ptree;

// A plugin's last words may be any bytes, and XML 1.0 can't hold all of them, even escaped.
std::string xml_text(const std::string& bytes) {
  auto text = nlohmann::json::parse(json_quote(masked(bytes))).get<std::string>();
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return replace_all(replace_all(text, "\uFFFE", "\uFFFD"), "\uFFFF", "\uFFFD");
}

void set(tree& element, const std::string& attribute, const std::string& value) {
  element.put("<xmlattr>." + attribute, xml_text(value));
}

class suite {
 public:
  suite(tree& root, const std::string& name, const std::string& started_at)
      : element_(&root.add_child("testsuites.testsuite", {})) {
    set(*element_, "name", name);
    set(*element_, "timestamp", started_at.substr(0, 19));
    for (const char* counter : {"tests", "failures", "errors", "skipped"})
      set(*element_, counter, "0");
  }

  // `outcome` is failure, error or skipped, or empty for a test that passed.
  void add(const std::string& group, const std::string& name, const std::string& outcome,
           const std::string& message) {
    tree& test = element_->add_child("testcase", {});
    set(test, "classname", group);
    set(test, "name", name);
    count("tests");
    if (outcome.empty()) return;
    set(test.add(outcome, xml_text(message)), "message", message);
    count(outcome == "skipped" ? outcome : outcome + "s");
  }

 private:
  void count(const std::string& counter) {
    set(*element_, counter, std::to_string(element_->get<int>("<xmlattr>." + counter) + 1));
  }

  tree* element_;
};

void add_cell(suite& tests, const run_record& run, const cell_record& cell) {
  std::vector<std::string> failures;
  if (run.has_lasting_failure(cell))
    failures.push_back(fmt::format("{}: {}", name_of(cell.status), cell.detail));
  for (const change_record& each : run.changes) {
    if (raises_alarm(each.verdict) && each.verdict != change_verdict::broken &&
        each.is_about(cell.identity))
      failures.push_back(name_of(each.verdict) + ": " + describe_change(each));
  }
  const std::string group = fmt::format("{}.{}", run.info.target, cell.identity.experiment);
  if (cell.status == cell_status::unsupported) {
    tests.add(group, cell.identity.key, "skipped", cell.detail);
  } else {
    tests.add(group, cell.identity.key, failures.empty() ? "" : "failure", join(failures, "; "));
  }
}

void add_claim(suite& tests, const run_record& run, const claim_record& claim) {
  // Where the cell failed at first, only its repeat has broken the claim.
  const bool is_broken = std::ranges::any_of(run.changes, [&](const change_record& each) {
    return each.verdict == change_verdict::broken && each.experiment == claim.experiment &&
           each.cell == claim.cell && each.metric == claim.as_metric();
  });
  const claim_verdict found = is_broken ? claim_verdict::fails : claim.verdict;
  std::string outcome = found == claim_verdict::fails ? "failure" : "skipped";
  if (found == claim_verdict::holds) outcome.clear();
  tests.add(fmt::format("{}.{}", run.info.target, claim.experiment),
            fmt::format("{} ({})", claim.claim, claim.cell), outcome,
            fmt::format("{}: {}", name_of(found), claim.bound));
}

// A cell that wasn't held against anything is never a test that passed.
void add_compared(suite& tests, const std::string& group, const std::string& cell,
                  const std::vector<const diff_row*>& rows) {
  const auto told = [](const diff_row& row) {
    return name_of(row.outcome) + ": " + describe_row(row);
  };
  std::vector<std::string> failures;
  bool is_compared = false;
  for (const diff_row* row : rows) {
    if (is_finding(*row)) failures.push_back(told(*row));
    is_compared = is_compared || row->outcome == verdict::unchanged ||
                  (row->a && row->b && row->outcome != verdict::removed);
  }
  if (!failures.empty()) {
    tests.add(group, cell, "failure", join(failures, "; "));
  } else {
    tests.add(group, cell, is_compared ? "" : "skipped", told(*rows.front()));
  }
}

// A cell may be gone, and what took its place may be slower.
void add_former_cells(suite& tests, const run_record& run) {
  for (const change_record& each : run.changes) {
    const auto is_it = [&](const cell_record& cell) { return each.is_about(cell.identity); };
    if (std::ranges::any_of(run.cells, is_it)) continue;
    tests.add(fmt::format("{}.{}", run.info.target, each.experiment), each.cell,
              raises_alarm(each.verdict) ? "failure" : "skipped",
              name_of(each.verdict) + ": " + describe_change(each));
  }
}

tree root_with(const std::string& job, const std::vector<trouble>& troubles,
               const std::string& started_at) {
  tree root;
  set(root.add_child("testsuites", {}), "name", "gpusweep " + job);
  for (const trouble& each : troubles) {
    const std::string group = each.target.empty() ? "gpusweep" : each.target;
    suite(root, group, started_at).add(group, job, "error", each.cause);
  }
  return root;
}

std::string text_of(const tree& root) {
  std::ostringstream xml;
  write_xml(xml, root, boost::property_tree::xml_writer_make_settings<std::string>(' ', 2));
  return xml.str();
}

}  // namespace

std::string junit_xml(const std::vector<diff_section>& sections,
                      const std::vector<trouble>& troubles, const std::string& started_at) {
  tree root = root_with("comparison", troubles, started_at);
  for (const diff_section& section : sections) {
    suite tests(root, section.target, started_at);
    std::map<cell_name, std::vector<const diff_row*>> by_cell;
    for (const diff_row& row : section.rows) by_cell[{row.experiment, row.cell}].push_back(&row);
    for (const auto& [name, rows] : by_cell)
      add_compared(tests, fmt::format("{}.{}", section.target, name.first), name.second, rows);
  }
  return text_of(root);
}

std::string junit_xml(const night& tonight) {
  tree root = root_with("nightly", tonight.troubles, tonight.started_at);
  for (const run_record& run : tonight.undelivered) {
    suite tests(root, run.info.target, run.info.started_at);
    for (const change_record& each : run.changes) {
      if (raises_alarm(each.verdict))
        tests.add(fmt::format("{}.{}", run.info.target, each.experiment),
                  fmt::format("{} (run {})", each.cell, run.info.id), "failure",
                  name_of(each.verdict) + ": " + describe_change(each));
    }
  }
  for (const judged_run& each : tonight.runs) {
    suite tests(root, each.run.info.target, each.run.info.started_at);
    for (const cell_record& cell : each.run.cells) add_cell(tests, each.run, cell);
    for (const claim_record& claim : each.run.claims) add_claim(tests, each.run, claim);
    add_former_cells(tests, each.run);
  }
  for (const gap& each : tonight.gaps) {
    suite(root, each.target, tonight.started_at)
        .add(fmt::format("{}.{}", each.target, each.experiment), each.cell,
             each.is_whole ? "failure" : "skipped", "not_compared: " + each.cause);
  }
  return text_of(root);
}

}  // namespace gpusweep
