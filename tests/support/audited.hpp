#pragma once

#include "support/failure.hpp"
#include "support/host_stand.hpp"

// The audit, with functions of the host in place of kernels.
namespace gpusweep::sdk::on_host {

inline constexpr int items = 600;

using kernel_body = host_stand::body;

struct audited {
  std::vector<own_buffer> buffers{buffer_named("x", role::in, items),
                                  buffer_named("y", role::out, items)};
  reference_source source{"simple", {}, nullptr, {}, false};
  audit_settings settings{1, {}, 1e9, true, 1e9, [](const std::string&) {}, {}};

  // "ok", "unverified: CAUSE" or "wrong: CAUSE". The reference may be null.
  std::string of(const kernel_body& kernel, const kernel_body& simple) {
    host_stand checked(buffers, kernel);
    host_stand other(buffers, simple);
    source.stand = &other;
    settings.check = source.check;
    try {
      const audit_report report = audit(checked, simple ? &source : nullptr, settings);
      return report.doubt.empty() ? "ok" : "unverified: " + report.doubt;
    } catch (const wrong_result& mistake) {
      return std::string("wrong: ") + mistake.what();
    }
  }
};

inline audited briefly() {
  audited made;
  made.settings.launching_us = 0;
  return made;
}

inline kernel_body each_of(const std::function<float(float)>& function) {
  return [function](host_stand& on) {
    std::transform(on.at(0), on.at(0) + items, on.at(1), function);
  };
}

inline kernel_body twice_and(const kernel_body& more) {
  return [more](host_stand& on) {
    each_of([](float x) { return 2 * x; })(on);
    more(on);
  };
}

inline kernel_body doubling() {
  return twice_and([](host_stand&) {});
}

}  // namespace gpusweep::sdk::on_host
