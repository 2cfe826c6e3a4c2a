#include "engine/run/cell_choice.hpp"

#include "experiment/selection.hpp"

namespace gpusweep {

cell_choice cell_choice::known_to(const manifest& plugin) const {
  cell_choice made = *this;
  for (std::vector<std::string>* assignments : {&made.set, &made.only}) {
    std::erase_if(*assignments, [&](const std::string& each) {
      return !plugin.accepts(parse_assignment(each, "--set").key);
    });
  }
  return made;
}

std::vector<cell> cell_choice::cells_of(const experiment& own) const {
  const cell_choice known = known_to(*own.plugin);
  if (own.tune && known.set.empty()) return {};
  try {
    std::vector<experiment> one{own};
    if (known.set.empty()) one.front().cells = own.axes.expand().cells;
    apply_set(one, known.set);
    apply_only(one, known.only);
    return std::move(one.front().cells);
  } catch (const input_error&) {
    return {};
  }
}

}  // namespace gpusweep
