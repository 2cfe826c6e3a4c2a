#include <fmt/format.h>
#include <algorithm>
#include <charconv>
#include <deque>
#include <set>
#include <utility>

#include "base/quantity.hpp"
#include "exchange/csv/csv_table.hpp"
#include "exchange/formats.hpp"
#include "exchange/run_builder.hpp"
#include "exchange/run_splitter.hpp"

namespace gpusweep {
namespace {

using row = csv_table::row;

// A file writes all its numbers one way and all its dates one way, so one clear case settles the
// rest.
template <class Convention>
void settle(std::optional<Convention>& known, std::optional<Convention> shown,
            const std::string& text) {
  if (known && shown && known != shown) {
    throw input_error(json_quote(text) +
                      " is written another way than those above it; make them alike");
  }
  if (shown) known = shown;
}

class csv_importer {
 public:
  csv_importer(const csv_table& table, const import_settings& settings)
      : table_(&table), settings_(&settings), decimal_(settings.decimal), dates_(settings.dates) {
    look_ahead(decimal_, "value", mark_shown_by);
  }

  void add(const row& next) {
    const std::string text = next["value"];
    if (text.empty()) throw input_error("value is empty");
    const double value = value_of(text);
    if (!next.repeats()) start_round(next);
    // 15 digits undo the binary rounding of the conversion: 120.17 ms is 120170 us.
    run_builder::add_sample(
        *cell_, metric_.measured, round_,
        metric_.factor == 1
            ? value
            : std::strtod(fmt::format("{:.15g}", value * metric_.factor).c_str(), nullptr));
  }

  void finish(const std::string& file) {
    if (runs_.empty()) throw input_error(file + ": there are no rows under the header");
    for (pending_run& each : runs_) {
      run_record run = each.builder.finish(settings_->now);
      if (!each.tells_its_line) run.info.is_on_side_branch = settings_->is_on_side_branch(run);
      settings_->deliver(std::move(run));
    }
  }

 private:
  struct pending_run {
    run_builder builder;
    std::map<std::string, int> rounds_by_date;
    bool tells_its_line = false;  // whether its branch is the main one
  };

  // Takes the convention from the first row that shows one. A faulty row is reported in its turn.
  template <class Convention>
  void look_ahead(std::optional<Convention>& known, const char* column,
                  std::optional<Convention> (*shown_by)(std::string_view)) const {
    std::string last;
    try {
      table_->for_each_row([&](const row& next) {
        if (!known && next[column] != last) known = shown_by(last = next[column]);
        return !known;
      });
    } catch (const input_error&) {
      return;
    }
  }

  void start_round(const row& next) {
    for (const char* column : {"experiment", "target", "metric"}) {
      if (next[column].empty()) throw input_error(fmt::format("{} is empty", column));
    }
    const manifest& plugin = plugin_of(next["plugin"]);
    read_metric(next, plugin);
    const std::string& date = date_of(next["started_at"]);
    pending_run& run = run_of(next, date);
    cell_ =
        &run.builder.cell_for(next["experiment"], plugin,
                              next["_cell"].empty() ? cell_of(next, plugin) : cell_as_given(next));
    if (cell_->detail.empty()) cell_->detail = next["note"];
    cell_->verified =
        !cell_->detail.starts_with("unverified");  // the format has no other place for it
    cell_->is_questioned = has_questioned_mark(cell_->detail);
    round_ = round_of(next, run, date);
    experiment_info& newest = run.builder.record().experiments.back();
    if (!next["_method"].empty() && newest.name == next["experiment"])
      newest.method = static_cast<int>(parse_count(next["_method"]));
    if (!next["_margin"].empty()) take_margin(next, run.builder.record());
    if (!next["_round_value"].empty())
      run_builder::round_for(*cell_, metric_.measured, round_).value =
          value_of(next["_round_value"]) * metric_.factor;
  }

  // The first cell's is its metric's, and a cell that differs has one of its own.
  void take_margin(const row& next, run_record& run) {
    const double margin = value_of(next["_margin"]);
    if (margin <= 0) throw input_error("_margin must be a share above 0, such as 0.05");
    measure_settings& measure =
        std::ranges::find(run.experiments, cell_->identity.experiment, &experiment_info::name)
            ->measure;
    const std::string& name = metric_.measured.name;
    measure.metric_margins.try_emplace(name, margin);
    if (measure.margin_of(name, cell_->identity.settings) == margin) return;
    const auto values = parse_settings(cell_->identity.settings);
    measure.cell_margins.push_back(
        {{std::map<std::string, std::string>(values.begin(), values.end())}, name, margin});
  }

  void read_metric(const row& next, const manifest& plugin) {
    const auto [known, is_new] = metrics_.try_emplace({plugin.name, next["metric"], next["unit"]});
    if (is_new) known->second = metric_for(plugin, next["metric"], next["unit"]);
    metric_ = known->second;
    metric& measured = metric_.measured;
    if (!next["_decides"].empty()) measured.decides = parse_count(next["_decides"]) != 0;
    if (!next["_summary"].empty())
      measured.summary = parse_named<metric_summary>(next["_summary"], "summary");
    if (!next["_origin"].empty())
      measured.origin = parse_named<metric_origin>(next["_origin"], "origin");
    if (!next["_better"].empty()) {
      measured.better = parse_named<direction>(next["_better"], "direction");
    } else if (measured.better == direction::neither && !plugin.describe_metric(measured.name) &&
               units_without_direction_.insert(measured.unit).second) {
      settings_->warn(
          fmt::format("the unit {} doesn't tell whether more is better, so a change in it can't "
                      "be judged; a column `_better` can say `lower` or `higher`",
                      json_quote(measured.unit)));
    }
  }

  double value_of(const std::string& text) {
    // Most numbers are plain, and a large file has many.
    if (decimal_ == decimal_mark::point || is_digits(text)) {
      double value = 0;
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
      if (error == std::errc{} && end == text.data() + text.size() && std::isfinite(value))
        return value;
    }
    if (!settings_->decimal) settle(decimal_, mark_shown_by(text), text);
    return parse_real(number_of(text));
  }

  // Empty for a row that names none, so that all its parameters are untyped.
  const manifest& plugin_of(const std::string& name) {
    manifest_ptr& plugin = plugins_[name];
    if (!plugin)
      plugin = name.empty() ? std::make_shared<manifest>() : settings_->plugin_named(name);
    return *plugin;
  }

  const std::string& date_of(const std::string& text) {
    std::string& date = dates_read_[text];
    if (!date.empty() || text.empty()) return date;
    if (!dates_ && !is_digits(text.substr(0, 4)) && !std::exchange(has_sought_dates_, true))
      look_ahead(dates_, "started_at", order_shown_by);
    if (!settings_->dates) settle(dates_, order_shown_by(text), text);
    return date = parse_date(text, dates_);
  }

  // Without a clear case, the separator tells: semicolons go with decimal commas.
  [[nodiscard]] decimal_mark likely_mark() const {
    return decimal_.value_or(table_->separator() == ';' ? decimal_mark::comma
                                                        : decimal_mark::point);
  }

  [[nodiscard]] std::string number_of(const std::string& text) const {
    const auto plain = plain_number(text, likely_mark());
    if (!plain) throw input_error(fmt::format("the value {} is not a number", json_quote(text)));
    if (!decimal_ &&
        text.find(likely_mark() == decimal_mark::point ? ',' : '.') != std::string::npos) {
      throw input_error(
          json_quote(text) +
          " could be a fraction or thousands; pass --decimal point or --decimal comma");
    }
    return *plain;
  }

  static std::vector<std::string> origin_of(const row& next) {
    return {next["run"], next["_uuid"], next["target"], next["device"],
            next["source"].empty() ? "imported" : fold(next["source"])};
  }

  // Without a UUID, another date or commit is another run. A spreadsheet may give those only in a
  // run's first row, so an empty field is as in the row before.
  std::vector<std::string> key_of_run(const row& next, const std::string& date) {
    std::vector<std::string> key = origin_of(next);
    if (!next["_uuid"].empty()) return key;
    const auto extend = [&](const std::string& given) {
      std::string& last = last_given_[key];
      if (!given.empty()) last = given;
      key.push_back(last);
    };
    if (next["run"].empty()) {
      key.push_back(date);
    } else {
      if (!date.empty() && splitters_.empty()) split_labels();
      extend(date.empty() ? date : splitters_[key].start_of(date));
    }
    for (const char* column : {"_git_commit", "_git_branch", "_power_mode"}) extend(next[column]);
    return key;
  }

  // A faulty row is reported in its turn.
  void split_labels() {
    try {
      table_->for_each_row([&](const row& next) {
        if (next.repeats() || next["run"].empty() || next["started_at"].empty()) return true;
        std::string series = next["experiment"] + '\n' + next["metric"];
        for (const auto& [name, value] : next.parameters())
          series += fmt::format("\n{}={}", name, value);
        splitters_[origin_of(next)].add(date_of(next["started_at"]), series, next["round"]);
        return true;
      });
    } catch (const input_error&) {
      return;
    }
  }

  pending_run& run_of(const row& next, const std::string& date) {
    run_info info;
    info.label = next["run"];
    info.uuid = next["_uuid"];
    info.target = next["target"];
    info.device = next["device"];
    info.power_mode = next["_power_mode"];
    info.git_commit = next["_git_commit"];
    info.git_branch = next["_git_branch"];
    const bool tells_its_line = !info.git_branch.empty() && !next["_side_branch"].empty();
    info.is_on_side_branch = tells_its_line && parse_count(next["_side_branch"]) != 0;
    info.started_at = date;
    if (!next["_git_dirty"].empty()) info.git_dirty = parse_count(next["_git_dirty"]) != 0;
    if (!next["_kind"].empty()) info.kind = parse_named<run_kind>(next["_kind"], "kind");
    const std::string source = next["source"];
    info.source = source.empty() ? run_source::imported : parse_named<run_source>(source, "source");
    const auto [position, is_new] = positions_.try_emplace(key_of_run(next, date), runs_.size());
    if (is_new) runs_.push_back({run_builder(info), {}, tells_its_line});
    pending_run& run = runs_[position->second];
    if (!next["_status"].empty())
      run.builder.record().info.status = parse_named<run_status>(next["_status"], "status");
    std::string& started_at = run.builder.record().info.started_at;
    if (!date.empty() && (started_at.empty() || date < started_at)) started_at = date;
    return run;
  }

  static int round_of(const row& next, pending_run& run, const std::string& date) {
    const std::string text = next["round"];
    if (text.empty()) {
      return run.rounds_by_date.emplace(date, static_cast<int>(run.rounds_by_date.size()) + 1)
          .first->second;
    }
    const std::int64_t round = parse_count(replace_all(text, ",", "."));
    if (round < 0 || round > 1'000'000'000) throw input_error("round can't be " + text);
    return static_cast<int>(round);
  }

  // No manifest knows an experiment's own kernels and their parameters.
  const cell& cell_as_given(const row& next) {
    cell& made = cells_[{"\n" + next["_cell"], next.parameters()}];
    if (!made.key.empty()) return made;
    made.key = next["_cell"];
    for (const auto& [name, text] : next.parameters())
      made.settings.push_back(untyped_setting(name, text));
    return made;
  }

  const cell& cell_of(const row& next, const manifest& plugin) {
    const auto [found, is_new] = cells_.try_emplace({plugin.name, next.parameters()});
    if (!is_new) return found->second;
    std::vector<setting_ptr> given;
    for (auto [name, text] : found->first.second) {
      const parameter* spec = plugin.find_parameter(name);
      // In a grid, a comma separates dimensions.
      const bool has_dimensions = name == "blocks" || name == "threads" ||
                                  (spec != nullptr && spec->type == parameter_type::dimensions);
      if (!has_dimensions && (spec == nullptr || spec->is_numeric()))
        text = plain_number(text, likely_mark()).value_or(text);
      for (setting_ptr& each : plugin.name.empty() ? std::vector{untyped_setting(name, text)}
                                                   : plugin.parse(name, text)) {
        const auto earlier = std::ranges::find(given, each->name, &setting::name);
        if (earlier != given.end() && (*earlier)->text != each->text)
          throw input_error(each->name + " is given twice, with different values");
        given.push_back(std::move(each));
      }
    }
    std::ranges::sort(given, {}, &setting::name);
    return found->second = make_cell(plugin, given);
  }

  const csv_table* table_;
  const import_settings* settings_;
  std::optional<decimal_mark> decimal_;
  std::optional<date_order> dates_;
  std::map<std::string, manifest_ptr> plugins_;
  std::map<std::string, std::string> dates_read_;
  std::map<std::pair<std::string, std::vector<std::pair<std::string, std::string>>>, cell> cells_;
  std::map<std::vector<std::string>, std::size_t> positions_;
  std::map<std::vector<std::string>, run_splitter> splitters_;  // by origin
  std::map<std::vector<std::string>, std::string> last_given_;  // by the key's start
  std::deque<pending_run> runs_;
  std::map<std::array<std::string, 3>, converted_metric> metrics_;
  std::set<std::string> units_without_direction_;
  bool has_sought_dates_ = false;
  // Where the row before went.
  cell_record* cell_ = nullptr;
  converted_metric metric_{};
  int round_ = 0;
};

}  // namespace

bool import_csv(std::istream& bytes, const std::string& file, const import_settings& settings) {
  const csv_table table(bytes, file);
  if (!table.has_header()) return false;
  csv_importer importer(table, settings);
  table.for_each_row([&](const row& next) {
    importer.add(next);
    return true;
  });
  importer.finish(file);
  return true;
}

}  // namespace gpusweep
