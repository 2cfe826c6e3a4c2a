#include <map>
#include <new>
#include <system_error>

#include "protocol/launcher.hpp"
#include "protocol/records.hpp"
#include "sdk/api/observer.hpp"
#include "sdk/api/plugin.hpp"
#include "support/compiling.hpp"
#include "support/machine_fault.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::map<std::string, observer>& observers() {
  static std::map<std::string, observer> by_pass;
  return by_pass;
}

void open_plugin(const cell& process, recorder& out) {
  if (prepare_process != nullptr) prepare_process(process);
  const std::map<std::string, observer> own = observers();
  open_device(process, out);
  for (const auto& each : own) observers()[each.first] = each.second;
  out.fact("kernel_source", kernel_source_digest);
}

void measure_or_observe(const cell& requested, recorder& out) {
  // A program takes these passes by itself, whichever plugin measures it.
  if (!requested.options().has("pass") || requested.options().is("pass", protocol::reads_pass) ||
      requested.options().is("pass", protocol::recording_pass)) {
    measure(requested, out);
    return;
  }
  if (requested.options().text("pass") == "build") {
    const auto builder = build != nullptr ? build : build_subject;
    if (builder != nullptr) builder(requested, out);
    return;
  }
  const auto found = observers().find(requested.options().text("pass"));
  if (found == observers().end()) throw unsupported("this kind of target has no observer for it");
  found->second(requested, out);
}

template <void (*action)(const cell&, recorder&)>
std::int32_t guarded(const gpusweep_request* request, const gpusweep_recorder* sink) {
  const auto fail = [&](std::int32_t status, const char* detail) {
    sink->detail(sink->context, detail);
    return status;
  };
  try {
    const cell requested(*request);
    recorder out(*sink, requested.options());
    compiling::listener() = [out](bool has_begun) { out.fact("compiling", has_begun); };
    action(requested, out);
    return GPUSWEEP_OK;
  } catch (const unsupported& limit) {
    return fail(GPUSWEEP_UNSUPPORTED, limit.what());
  } catch (const wrong_result& difference) {
    return fail(GPUSWEEP_WRONG_RESULT, difference.what());
  } catch (const machine_fault& fault) {
    return fail(GPUSWEEP_MACHINE_FAULT, fault.what());
  } catch (const std::system_error& error) {
    return fail(is_shortage(error.code().value()) ? GPUSWEEP_MACHINE_FAULT : GPUSWEEP_ERROR,
                error.what());
  } catch (const std::bad_alloc& error) {
    // What the cell held is free again. If memory is still short, the cell wasn't the cause.
    return has_some_memory() ? fail(GPUSWEEP_ERROR, error.what())
                             : fail(GPUSWEEP_MACHINE_FAULT, "no memory is left");
  } catch (const std::exception& error) {
    return fail(GPUSWEEP_ERROR, error.what());
  } catch (...) {
    return fail(GPUSWEEP_ERROR, "the plugin threw something that is no std::exception");
  }
}

}  // namespace

void add_observer(const std::string& pass, observer take_pass) {
  observers()[pass] = take_pass;
}

}  // namespace sdk
}  // namespace gpusweep

const gpusweep_plugin* gpusweep_plugin_entry() {
  namespace sdk = gpusweep::sdk;
  static const gpusweep_plugin plugin = {GPUSWEEP_ABI_VERSION, sizeof(gpusweep_plugin),
                                         sdk::manifest_text, sdk::guarded<sdk::open_plugin>,
                                         sdk::guarded<sdk::measure_or_observe>};
  return &plugin;
}
