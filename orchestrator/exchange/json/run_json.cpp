#include "exchange/json/run_json.hpp"

#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "exchange/csv/dates.hpp"
#include "exchange/json/json_fault.hpp"

namespace gpusweep {
namespace {

using nlohmann::json;

constexpr int export_version = 1;

// Each struct lists its members once, in a `members` function that both of these can walk.
class writer {
 public:
  template <class Value>
  void operator()(const char* key, const Value& value) {
    object_[key] = write(value);
  }
  template <class Value>
  void unless_empty(const char* key, const Value& value) {
    if (!value.empty()) (*this)(key, value);
  }
  template <class Value>
  void unless(const char* key, const Value& value, const Value& usual) {
    if (value != usual) (*this)(key, value);
  }
  template <class Value>
  void unless_empty(const char* key, const std::optional<Value>& value) {
    if (value) object_[key] = write(*value);
  }
  void bytes(const char* key, const std::string& data) {
    object_[key] = boost::algorithm::hex(data);
  }
  void bytes(const char* key, const std::shared_ptr<const std::string>& data) { bytes(key, *data); }

  template <class Value>
  static json write(const Value& value);

 private:
  json object_ = json::object();
};

class reader {
 public:
  explicit reader(const json& object) : object_(&object) {}

  template <class Value>
  void operator()(const char* key, Value& value) {
    read_at(object_->at(key), [&](const json& member) { read(member, value); });
  }
  template <class Value>
  void unless_empty(const char* key, Value& value) {
    if (object_->contains(key)) (*this)(key, value);
  }
  template <class Value>
  void unless(const char* key, Value& value, const Value& /*usual*/) {
    unless_empty(key, value);
  }
  void bytes(const char* key, std::string& data) {
    try {
      data = boost::algorithm::unhex(object_->at(key).get<std::string>());
    } catch (const boost::algorithm::hex_decode_error&) {
      throw input_error("an attachment or a source is not hexadecimal");
    }
  }
  void bytes(const char* key, std::shared_ptr<const std::string>& data) {
    std::string read;
    bytes(key, read);
    data = std::make_shared<const std::string>(std::move(read));
  }

  template <class Value>
  static void read(const json& source, Value& value);

 private:
  const json* object_;
};

template <class Given, class Type>
concept is = std::same_as<std::remove_const_t<Given>, Type>;

void members(auto& visit, is<summary> auto& total) {
  visit("value", total.value);
  visit("ci_low", total.ci_low);
  visit("ci_high", total.ci_high);
  visit("p99", total.p99);
  visit("rounds", total.rounds);
  visit("samples", total.samples);
  visit.unless_empty("resolution", total.resolution);
}

void members(auto& visit, is<round_record> auto& round) {
  visit("round", round.round);
  visit("value", round.value);
  visit("samples", round.samples);
}

void members(auto& visit, is<result> auto& each) {
  visit("metric", each.measured.name);
  visit("unit", each.measured.unit);
  visit("better", each.measured.better);
  visit("decides", each.measured.decides);
  visit.unless("summarised_by", each.measured.summary, metric_summary::median);
  visit.unless("origin", each.measured.origin, metric_origin::measured);
  visit("summary", each.total);
  visit("rounds", each.rounds);
}

void members(auto& visit, is<series_record> auto& series) {
  visit("name", series.name);
  visit("round", series.round);
  visit("values", series.values);
}

void members(auto& visit, is<attachment> auto& attached) {
  visit("name", attached.name);
  visit("round", attached.round);
  visit.bytes("hex", attached.data);
}

void members(auto& visit, is<telemetry> auto& read) {
  visit("round", read.round);
  visit("sm_clock_mhz", read.sm_clock_mhz);
  visit("memory_clock_mhz", read.memory_clock_mhz);
  visit("temperature_c", read.temperature_c);
  visit("power_w", read.power_w);
  visit.unless_empty("throttle", read.throttle);
  visit.unless_empty("power_mode", read.power_mode);
}

void members(auto& visit, is<attribution> auto& each) {
  visit("cause", each.cause);
  visit("first_bad_commit", each.first_bad_commit);
  visit("evidence", each.evidence);
}

void members(auto& visit, is<change_record> auto& each) {
  visit("experiment", each.experiment);
  visit("cell", each.cell);
  visit("metric", each.metric);
  visit("unit", each.unit);
  visit("old_value", each.before);
  visit("new_value", each.after);
  visit("verdict", each.verdict);
  visit("note", each.note);
  visit.unless_empty("behind", each.behind);
}

void members(auto& visit, is<acceptance_record> auto& each) {
  visit("experiment", each.experiment);
  visit("cell", each.cell);
  visit("metric", each.metric);
  visit("level", each.level);
  visit("why", each.why);
  visit("accepted_at", each.accepted_at);
}

void members(auto& visit, is<cell_record> auto& each) {
  visit("experiment", each.identity.experiment);
  visit("plugin", each.identity.plugin);
  visit("cell", each.identity.key);
  visit("settings", each.identity.settings);
  visit("params", each.identity.params);
  visit("status", each.status);
  visit("detail", each.detail);
  visit("resolved_blocks", each.resolved_blocks);
  visit("resolved_threads", each.resolved_threads);
  visit("rounds_done", each.rounds_done);
  visit.unless("verified", each.verified, true);
  visit("results", each.results);
  visit("series", each.series);
  visit("attachments", each.attachments);
  visit.unless_empty("telemetry", each.sensors);
}

// A source may be in any encoding, and a data file's contents aren't kept.
void members(auto& visit, is<kernel_file> auto& file) {
  visit("path", file.path);
  visit("digest", file.digest);
  visit("is_source", file.is_source);
  if (file.is_source) visit.bytes("hex", file.bytes);
}

void members(auto& visit, is<experiment_info> auto& each) {
  visit("name", each.name);
  visit("plugin", each.plugin);
  visit("method", each.method);
  visit("description", each.description);
  visit("path", each.path);
  visit("text", each.text);
  visit("measure", each.measure);
  visit.unless_empty("files", each.files);
}

void members(auto& visit, is<claim_record> auto& each) {
  visit("experiment", each.experiment);
  visit("claim", each.claim);
  visit("cell", each.cell);
  visit("unit", each.unit);
  visit("value", each.value);
  visit("ci_low", each.ci_low);
  visit("ci_high", each.ci_high);
  visit("bound", each.bound);
  visit("verdict", each.verdict);
  visit.unless_empty("note", each.note);
}

void members(auto& visit, is<search_record> auto& each) {
  visit("job", each.job);
  visit("experiment", each.experiment);
  visit("fixed", each.fixed);
  visit("sizes", each.sizes);
  visit("over", each.over);
  visit("metric", each.metric);
  visit("unit", each.unit);
  visit("better", each.better);
  visit("budget", each.budget);
  visit("stage", each.stage);
  visit("tried", each.tried);
  visit("seconds", each.seconds);
  visit("finalists", each.finalists);
  visit("cell", each.cell);
  visit("value", each.value);
  visit("ci_low", each.ci_low);
  visit("ci_high", each.ci_high);
  visit("note", each.note);
}

void members(auto& visit, is<run_record> auto& run) {
  visit("uuid", run.info.uuid);
  visit("label", run.info.label);
  visit("target", run.info.target);
  visit("device", run.info.device);
  visit("hardware", run.info.hardware);
  visit("power_mode", run.info.power_mode);
  visit("started_at", run.info.started_at);
  visit("finished_at", run.info.finished_at);
  visit("status", run.info.status);
  visit("kind", run.info.kind);
  visit("source", run.info.source);
  visit("git_commit", run.info.git_commit);
  visit("git_dirty", run.info.git_dirty);
  visit.unless_empty("git_branch", run.info.git_branch);
  visit.unless("side_branch", run.info.is_on_side_branch, false);
  visit.unless("judged", run.info.is_judged, false);
  visit("seed", run.info.seed);
  visit("environment", run.environment);
  visit("experiments", run.experiments);
  visit("cells", run.cells);
  visit("claims", run.claims);
  visit.unless_empty("detail", run.info.detail);
  visit.unless_empty("nightly_changes", run.changes);
  visit.unless_empty("searches", run.searches);
  visit.unless_empty("acceptances", run.acceptances);
}

template <class Value>
json writer::write(const Value& value) {
  if constexpr (requires(writer& visit) { members(visit, value); }) {
    writer visit;
    members(visit, value);
    return std::move(visit.object_);
  } else if constexpr (std::is_enum_v<Value>) {
    return name_of(value);
  } else if constexpr (is<Value, measure_settings>) {
    return json::parse(value.to_json());
  } else if constexpr (requires { *value; }) {
    return value ? write(*value) : json();
  } else if constexpr (requires(Value list) { list.emplace_back(); }) {
    json array = json::array();
    for (const auto& item : value) array.push_back(write(item));
    return array;
  } else {
    return value;
  }
}

template <class Value>
void reader::read(const json& source, Value& value) {
  if constexpr (requires(reader& visit) { members(visit, value); }) {
    reader visit(source);
    members(visit, value);
  } else if constexpr (std::is_enum_v<Value>) {
    value = parse_named<Value>(source.get<std::string>(), "word");
  } else if constexpr (is<Value, measure_settings>) {
    value = measure_settings::from_json(source.dump());
  } else if constexpr (is<Value, std::shared_ptr<const std::string>>) {
    if (!source.is_null()) value = std::make_shared<const std::string>(source.get<std::string>());
  } else if constexpr (requires { *value; }) {
    if (!source.is_null()) read(source, value.emplace());
  } else if constexpr (requires { value.emplace_back(); }) {
    for (const json& item : source.get_ref<const json::array_t&>())
      read_at(item, [&](const json& element) { read(element, value.emplace_back()); });
  } else {
    source.get_to(value);
  }
}

// What the store and the analyses take for granted.
void check_consistent(const run_record& run) {
  const auto require = [&](bool holds, const std::string& fault) {
    if (!holds) throw input_error("run " + json_quote(run.info.uuid) + " " + fault);
  };
  require(!run.info.uuid.empty() && !run.info.target.empty(), "has no uuid or no target");
  require(parse_date(run.info.started_at).starts_with(run.info.started_at.substr(0, 19)),
          "has no ISO date");
  std::set<std::vector<std::string>> seen;
  for (const experiment_info& each : run.experiments) {
    require(seen.insert({each.name}).second, "repeats " + each.name);
    require(std::ranges::adjacent_find(each.files, std::greater_equal(), &kernel_file::path) ==
                each.files.end(),
            "repeats a file of " + each.name);
  }
  for (const claim_record& each : run.claims)
    require(run.find_experiment(each.experiment) != nullptr,
            "lacks the experiment " + each.experiment);
  for (const change_record& each : run.changes)
    require(
        run.find_experiment(each.experiment) != nullptr || each.verdict == change_verdict::removed,
        "lacks the experiment " + each.experiment);
  for (const search_record& each : run.searches) {
    require(run.find_experiment(each.experiment) != nullptr && each.cell.empty() == !each.value,
            "garbles a search of " + each.experiment);
  }
  for (const cell_record& each : run.cells) {
    const cell_identity& id = each.identity;
    require(run.find_experiment(id.experiment) != nullptr, "lacks the experiment " + id.experiment);
    require(json::accept(id.params) && seen.insert({id.experiment, id.key}).second,
            "repeats or garbles the cell " + id.key);
    require(std::ranges::adjacent_find(each.sensors, std::greater_equal(), &telemetry::round) ==
                each.sensors.end(),
            "repeats telemetry in the cell " + id.key);
    for (const result& measured : each.results) {
      require(
          seen.insert({id.experiment, id.key, measured.measured.name}).second &&
              (!measured.total || (each.status == cell_status::ok && !measured.rounds.empty())) &&
              std::ranges::adjacent_find(measured.rounds, std::greater_equal(),
                                         &round_record::round) == measured.rounds.end(),
          "has inconsistent results in the cell " + id.key);
    }
  }
}

}  // namespace

std::string run_to_json(const run_record& run) {
  json object = writer::write(run);
  object["gpusweep_export"] = export_version;
  return object.dump(-1, ' ', false, json::error_handler_t::replace);
}

run_record run_from_json(const json& object) {
  const int version = object.value("gpusweep_export", 0);
  if (version == 0) throw input_error("this JSON is not from `gpusweep export`");
  if (version > export_version)
    throw input_error("a newer gpusweep exported this; upgrade gpusweep");
  run_record run;
  reader::read(object, run);
  for (cell_record& each : run.cells) {
    // The first release's exports say it only in the note.
    each.verified = each.verified && !each.detail.starts_with("unverified");
    each.is_questioned = has_questioned_mark(each.detail);
  }
  check_consistent(run);
  return run;
}

}  // namespace gpusweep
