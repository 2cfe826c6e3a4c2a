#include "targets/reply_reader.hpp"

#include <fmt/format.h>
#include <charconv>
#include <cmath>

#include "model/results/part.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {
namespace {

class bad_reply : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string excerpt(const std::string& text) {
  return json_quote(text.substr(0, 60));
}

void add_values(const protocol::message& fields, const std::vector<declared_metric>& declared,
                bool is_pass, std::map<std::string, std::vector<double>>& to) {
  const std::string& name = fields[1];
  const bool is_part = fields[0] == "samples" && !part_of(name).empty();
  if (std::ranges::find(declared, is_part ? whole_of(name) : name, &metric::name) ==
      declared.end()) {
    if (is_pass) return;  // an observer doesn't know which of its metrics the manifest wants
    throw bad_reply(fmt::format("the plugin recorded {} for {}, which its manifest doesn't declare",
                                fields[0], excerpt(name)));
  }
  for (std::size_t i = 2; i < fields.size(); ++i) {
    const std::string& text = fields[i];
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) {
      throw bad_reply(fmt::format("the plugin recorded {} as {}, which is no finite number", name,
                                  excerpt(text)));
    }
    to[name].push_back(value);
  }
}

}  // namespace

bool reply_reader::take(const std::string& line) {
  try {
    bytes_ += line.size() + 1;
    if (bytes_ > most_bytes) {
      throw bad_reply(fmt::format("the plugin sent more than {} MiB", most_bytes >> 20U));
    }
    return take_message(protocol::decode(line));
  } catch (const bad_reply& error) {
    outcome_.status = cell_status::error;
    outcome_.detail = error.what();
    return true;
  }
}

void reply_reader::add_part(const std::string& name) {
  if (outcome_.parts.size() == round_outcome::most_parts)
    throw bad_reply(fmt::format("the plugin recorded over {} parts", round_outcome::most_parts));
  outcome_.parts.push_back(plugin_->metric_named(name));
}

bool reply_reader::take_message(const protocol::message& fields) {
  const std::string& kind = fields[0];
  if (kind == "done" && fields.size() == 3) {
    is_machine_fault_ = fields[1] == protocol::machine_fault_status;
    const auto status = find_named<cell_status>(is_machine_fault_ ? "error" : fields[1]);
    if (!status || *status == cell_status::pending)
      throw bad_reply("the worker sent the unknown status " + excerpt(fields[1]));
    outcome_.status = *status;
    outcome_.detail = fields[2];
    outcome_.verified = fact_or_empty(outcome_.facts, "verified") != "false";
    return true;
  }
  if (kind == "samples" && fields.size() >= 2) {
    const std::size_t known = outcome_.samples.size();
    add_values(fields, plugin_->metrics, is_pass_, outcome_.samples);
    if (outcome_.samples.size() > known && !part_of(fields[1]).empty()) add_part(fields[1]);
  } else if (kind == "series" && fields.size() >= 2) {
    add_values(fields, plugin_->series, is_pass_, outcome_.series);
  } else if (kind == "fact" && fields.size() == 3 && fields[1] == "compiling") {
    is_compiling_ = fields[2] == "true";
  } else if (kind == "fact" && fields.size() == 3) {
    outcome_.facts[fields[1]] = fields[2];
  } else if (kind == "attachment" && fields.size() == 3) {
    outcome_.attachments[fields[1]] += fields[2];
  } else if (kind == "manifest" && fields.size() == 2) {
    manifest_text_ = fields[1];
  } else {
    throw bad_reply("the worker sent a line that is no message: " + excerpt(kind));
  }
  return false;
}

}  // namespace gpusweep
