#include "engine/inputs/observed_sides.hpp"

#include <fmt/format.h>

#include "engine/target_programs.hpp"
#include "report/progress_bar.hpp"

namespace gpusweep {

manifest_ptr plugin_to_observe(workspace& here, const version& of, const cell_version& side) {
  const manifest& own = *side.of->plugin;
  if (!of.own_plugins.contains(own.name)) return side.of->plugin;
  manifest made = *here.plugins().named("command");
  made.parameters = own.parameters;
  made.subject = own.subject;
  return std::make_shared<const manifest>(std::move(made));
}

std::string observe_on(const target& where, std::optional<std::chrono::nanoseconds> wait,
                       const std::filesystem::path& root, const shared_reads& shared,
                       std::vector<observed_side>& all) {
  const auto say = [&](const std::string& text) { inform(where.name + ": " + text); };
  const auto needs_other_side = [&](const observed_side& one) {
    return one.reads && shared.needs_other_side(*one.side->of, *one.today, *one.reads);
  };
  std::vector<manifest_ptr> plugins;
  for (const observed_side& each : all) {
    if (std::ranges::count(plugins, each.plugin->name, &manifest::name) == 0)
      plugins.push_back(each.plugin);
  }
  say("observing which files the programs read");
  try {
    wait_policy waiting{{}, say};
    if (wait) waiting.limit = after(*wait);
    target_connection connected(where, programs_of(where, plugins), waiting,
                                [](const fact_map& /*device*/) {});
    std::map<std::string, kernel_file> offers;
    for (std::size_t i = 0; i < all.size(); ++i) {
      observed_side& each = all[i];
      if (!connected.can_load(*each.plugin) || (each.is_optional && !needs_other_side(all[i - 1])))
        continue;
      each.reads = observe_reads(connected, *each.plugin, *each.side, root);
      if (!each.reads->is_followed) continue;
      withhold(connected, *each.plugin, *each.side,
               shared.files_to_withhold(*each.side->of, *each.reads), *each.reads);
      each.reads->wanted =
          first_taken(connected, *each.plugin, *each.side,
                      shared.files_to_offer(*each.side->of, *each.today, *each.reads, offers));
    }
    connected.close();
    return "";
  } catch (const environment_error& error) {
    inform(fmt::format("gpusweep: target {}: {}", where.name, error.what()));
    return error.what();
  }
}

}  // namespace gpusweep
