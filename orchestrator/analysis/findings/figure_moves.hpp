#pragma once

#include <cstddef>
#include <vector>

#include "model/results/history.hpp"

// Where one figure's level has moved, by all that is known of it.

namespace gpusweep {

// Both refer to a point of the series, by its index.
struct reported_change {
  std::size_t index;
  const change_record* change;
};
struct placed_acceptance {
  std::size_t index;
  const acceptance_record* acceptance;
};

struct figure_past {
  series_history history;
  std::vector<reported_change> reported;  // confirmed or `not_compared`, oldest first
  std::vector<placed_acceptance> acceptances;
};

struct figure_move {
  std::size_t index = 0;  // of the first point at the new level
  std::size_t reported_at = 0;
  double before = 0;
  double after = 0;
  const change_record* reported = nullptr;  // null for a change point
  const acceptance_record* accepted = nullptr;
  bool is_gradual = false;
  bool is_hidden = false;  // its figures aren't the series' values, as with slow executions
};

struct figure_moves {
  std::vector<figure_move> moves;  // by index
  bool has_cycle = false;
};

// `nightly` speaks for the runs that it has judged, and change points for the others and for
// a move that it couldn't test.
figure_moves moves_of(const figure_past& past);

bool is_worse(const metric& measured, double value, double than);

// In one power mode, on one device and host, and by one method.
bool is_measured_alike(const history_point& a, const history_point& b);

// Within the margin of `before` and nearer to it than to `after`, or better still.
bool is_back(double value, double before, double after, double margin);

}  // namespace gpusweep
