// An own kernel with its `check`, and with what an examination shows of it.
#include <algorithm>
#include <set>

#include "audit/captured_roles.hpp"
#include "kernel_spec/expected_output.hpp"
#include "kernel_spec/stage_grid.hpp"
#include "protocol/capture.hpp"
#include "protocol/worker.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/device_settings.hpp"
#include "sdk/cuda/examination/examination.hpp"
#include "sdk/jit/ptx/proxy_fences.hpp"
#include "support/failure.hpp"
#include "support/mangled_names.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const char* const findings_memo = "findings";

// Equal for cells that an examination can't tell apart. It has its own buffers and stream, so the
// memory mode, the streams and the plugin's parameters make no difference.
std::string examined_in(const cell& cell) {
  protocol::message all =
      own_values_and({"kernel", "elements", "blocks", "threads", "shared_bytes"}, cell);
  for (const auto& each : cell.options().all()) {
    if (starts_with(each.first, "definition.") || each.first == protocol::baseline ||
        each.first == "trial" || each.first == "pass" || each.first == protocol::avoided_option)
      all.insert(all.end(), {each.first, each.second});
  }
  return protocol::encode(all);
}

class checked_kernel : public own_kernel {
 public:
  checked_kernel(const cell& cell, const kernel_definition& definition, std::size_t lanes)
      : own_kernel(cell, definition, definition.stages, request_of(cell, device().sm_count), lanes),
        settings_(use_own_settings(code())),
        spare_lane_(lanes) {
    if (is_on_host())
      throw unsupported("a function with `on_host` can check another, but isn't timed");
    if (!check().against.empty()) load_reference(cell, definition);
  }

  void examine(const cell& cell, const recorder& out) override {
    if (cell.options().has(protocol::capture_roles_option)) tell_roles(cell, out);
    static std::map<std::string, std::string> of_process;
    if (out.recall(findings_memo).empty()) {
      std::string& known = of_process[examined_in(cell)];
      if (known.empty()) known = find_out(cell, out).text();
      out.remember(findings_memo, known);
    }
    const kernel_findings found = kernel_findings::from(out.recall(findings_memo));
    const bool is_host_code = behaviour().is_host_code;
    known_behaviour() = found.behaviour;
    known_behaviour().is_host_code = is_host_code;
    kernel_descriptor& described = adjustable_descriptor();
    for (std::size_t i = 0; i < described.arguments.size(); ++i)
      described.arguments[i].reset = found.resets.at(i);
    described.own_state = found.resets.back();
    // No bandwidth rather than a wrong one.
    if (!found.moves_its_bytes && layout().assumes_bytes) described.bytes = 0;
  }

  // A file holds the outputs of one run. Once the kernel has matched it, its own plain runs tell
  // what several must give.
  std::vector<output_judge> judges(const std::vector<verification_pass>& passes,
                                   bool clears) const override {
    if (check().files.empty() && !reference_) return own_kernel::judges(passes, clears);
    rehearsal source(reference_ ? *reference_ : static_cast<const own_kernel&>(*this),
                     reference_ ? 0 : spare_lane_, reference_ != nullptr);
    if (!reference_) compare_with_files(source);
    std::vector<output_judge> all;
    for (const verification_pass& pass : passes) {
      source.load_usual(pass.seed);
      for (unsigned i = 0; i < pass.runs; ++i) source.run_again(clears);
      all.push_back(judge_by(source, pass));
    }
    return all;
  }

 private:
  void load_reference(const cell& cell, const kernel_definition& definition) {
    origin_ = check().against.back().name;
    try {
      reference_.reset(new own_kernel(cell, definition, check().against, reference_request(), 1));
    } catch (const unsupported& limit) {
      throw unsupported(concat("for ", origin_, ", which checks it, ", limit.what()));
    }
    reference_->align_with(*this);
    const text_list& warnings = reference_->behaviour().notes;
    known_behaviour().notes.insert(known_behaviour().notes.end(), warnings.begin(), warnings.end());
  }

  [[noreturn]] void tell_roles(const cell& cell, const recorder& out) const {
    std::vector<std::shared_ptr<const std::string>> after;
    for (const own_buffer& each : layout().buffers) after.push_back(each.fill.file.bytes);
    for (const expected_file& each : check().files)
      after[layout().position_of(*layout().find(each.argument))] = scope().file(each.path);
    rehearsal trial(*this, 0);
    const std::vector<found_role> roles =
        find_roles(trial, after, audit_settings_for(cell, *this, out));
    for (std::size_t i = 0; i < roles.size(); ++i)
      out.attach(layout().buffers[i].name, static_cast<char>(roles[i].use) + roles[i].written);
    out.fact(protocol::capture_roles_option, true);
    throw unsupported("only its roles were asked for");
  }

  kernel_findings find_out(const cell& cell, const recorder& out) {
    std::unique_ptr<rehearsal> trial(new rehearsal(*this, 0));
    // A profiler would replay each of the audit's launches.
    const bool is_profiled = cell.options().is("pass", "launch");
    kernel_findings found = find_behaviour(*trial, !is_profiled);
    if (is_profiled) return found;
    audit_report report;
    try {
      if (check().empty() && !check().is_off && cell.options().has(protocol::baseline)) {
        trial.reset();
        report = audit_against_baseline(cell, *this, out);
      } else {
        report = audit_by_check(*trial, audit_settings_for(cell, *this, out));
      }
    } catch (const unsupported& limit) {
      report.doubt = concat("it can't be checked in full: ", limit.what());
    }
    found.behaviour.doubt = report.doubt;
    if (!layout().unchecked.empty() && !check().empty()) {
      found.behaviour.doubt =
          concat("it changes ", demangled(layout().unchecked),
                 ", which is a variable or holds addresses, and so isn't compared");
    }
    for (const compiled_program* each : code()) {
      if (report.doubt.empty() && lacks_proxy_fence(each->ptx, each->entry)) {
        found.behaviour.doubt =
            "a bulk store follows writes to shared memory with no `fence.proxy.async` between "
            "them, so it may store older contents";
      }
    }
    found.behaviour.notes.insert(found.behaviour.notes.end(), report.notes.begin(),
                                 report.notes.end());
    return found;
  }

  audit_report audit_by_check(rehearsal& trial, const audit_settings& settings) const {
    if (check().empty()) {
      audit_report report = audit(trial, nullptr, settings);
      report.doubt = "the kernel has no `check`";
      return report;
    }
    const std::unique_ptr<rehearsal> stand(reference_ ? new rehearsal(*reference_, 0, true)
                                                      : nullptr);
    reference_source source;
    source.name = origin_;
    source.check = check();
    source.stand = stand.get();
    for (const expected_file& each : check().files)
      source.files.emplace(each.argument, std::make_pair(origin_of(each), file_of(each)));
    return audit(trial, &source, settings);
  }

  std::string origin_of(const expected_file& named) const {
    return check().is_of_capture ? "the program" : named.path;
  }

  output_in_file file_of(const expected_file& named) const {
    return {*layout().find(named.argument), named.path, scope(), check()};
  }

  output_judge judge_by(const rehearsal& source, const verification_pass& pass) const {
    const auto expected = std::make_shared<std::map<std::size_t, expected_output>>();
    source.alone().inspect([&](const output_reader& read) {
      for (const own_buffer& each : source.layout().buffers) {
        const own_buffer* own = layout().find(each.name);
        if (own == nullptr || !is_compared(*own) || !is_output(each.use)) continue;
        expected->emplace(layout().position_of(*own),
                          expected_output(each, reader_of(read, source.layout().position_of(each)),
                                          origin_, check(), pass));
      }
    });
    return
        [this, expected](const std::vector<pattern_tile>& /*before*/, const output_reader& read) {
          for (const auto& each : *expected)
            each.second.require_in(layout().buffers[each.first], reader_of(read, each.first));
        };
  }

  bool is_compared(const own_buffer& buffer) const {
    if (reference_) return is_output(buffer.use);
    return std::any_of(check().files.begin(), check().files.end(),
                       [&](const expected_file& each) { return each.argument == buffer.name; });
  }

  void compare_with_files(rehearsal& own) const {
    own.load_usual(0);
    own.run();
    for (const expected_file& each : check().files) {
      const output_in_file file = file_of(each);
      const output_view found = own.view(layout().position_of(*layout().find(each.argument)));
      expected_output(file.packed, file.read, origin_of(each), check(), {0, 1, true})
          .require_in(*found.buffer, found.read);
    }
  }

  std::shared_ptr<void> settings_;
  std::size_t spare_lane_;
  std::unique_ptr<own_kernel> reference_;
  std::string origin_ = "its plain launch";
};

}  // namespace

std::unique_ptr<subject> make_own_subject(const cell& cell, std::size_t lanes) {
  return std::unique_ptr<subject>(new checked_kernel(cell, definition_in(cell.options()), lanes));
}

}  // namespace sdk
}  // namespace gpusweep
