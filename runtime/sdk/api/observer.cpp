#include "sdk/api/observer.hpp"

#include <sstream>

namespace gpusweep {
namespace sdk {

std::vector<std::string> wanted_metrics(const cell& cell) {
  std::vector<std::string> names;
  std::istringstream list(cell.options().has("metrics") ? cell.options().text("metrics") : "");
  for (std::string name; std::getline(list, name, ',');) names.push_back(name);
  return names;
}

void watch_loop(const cell& cell, recorder& out, const loop_watcher& watch) {
  if (offer_loop == nullptr)
    throw unsupported("the plugin offers no loop to observe; it must define offer_loop()");
  bool was_offered = false;
  offer_loop(cell, out, [&](const loop& turn) {
    was_offered = true;
    watch(turn);
  });
  if (!was_offered) throw unsupported("a cell has no separate runs, as with a resident kernel");
}

}  // namespace sdk
}  // namespace gpusweep
