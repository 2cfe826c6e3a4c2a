#include <fmt/format.h>

#include "base/quantity.hpp"
#include "base/sort_by.hpp"
#include "explain/rules.hpp"
#include "search/importance.hpp"

namespace gpusweep::rules {
namespace {

constexpr std::size_t fewest_tries = 10;
constexpr double least_that_matters = 1.05;
constexpr int fewest_pairs_to_drop = 4;

// What cells that differ in only one parameter show of it, without any model.
struct direct_evidence {
  int pairs = 0;
  double widest = 1;
  bool decides_failure = false;
};

class searched_cells {
 public:
  searched_cells(const std::vector<measured_cell>& all, const search_record& search)
      : search_(&search) {
    for (const measured_cell& each : all) {
      if (!search.holds(each.settings())) continue;
      tried_.push_back(&each);
      if (figure(&each) > 0) ranked_.push_back(&each);
      if (figure(&each) > 0 && each.key() == search.cell) winner_ = &each;
    }
    sort_by(ranked_, [&](const measured_cell* each) { return figure(each); });
    if (search.better == direction::higher) std::ranges::reverse(ranked_);
    for (const std::string& name : split(search.over, ',')) evidence_[name] = evidence_of(name);
    if (!has_enough()) return;
    effects_ = search::importance(transformed(ranked_, &measured_cell::settings),
                                  transformed(ranked_, [&](auto* each) { return figure(each); }));
  }

  [[nodiscard]] bool has_enough() const { return ranked_.size() >= fewest_tries; }

  void add_those_that_matter(std::set<std::string>& to) const {
    for (const auto& [name, seen] : evidence_) {
      if (seen.decides_failure || seen.widest >= least_that_matters) to.insert(name);
    }
    for (const auto& [name, ratios] : effects_) {
      if (std::max(ratios.typical, ratios.near_best) >= least_that_matters) to.insert(name);
    }
  }

  // The searches of an experiment share their axes, so `needed` are those that matter to any.
  [[nodiscard]] finding explained(const std::set<std::string>& needed) const {
    return {"tuned_parameters",
            ranking_text(),
            fmt::format("A ratio is a parameter's worst value over its best, with all else equal. "
                        "It is an estimate, by a model of the {} cells that were tried.",
                        ranked_.size()),
            advice(needed),
            {figure_of(*ranked_.front(), search_->metric),
             figure_of(*ranked_.back(), search_->metric)}};
  }

 private:
  // 0 for a cell that can't win.
  [[nodiscard]] double figure(const measured_cell* cell) const {
    const bool counts = cell->record().status == cell_status::ok && !cell->record().is_questioned;
    return counts ? std::max(0.0, cell->value(search_->metric).value_or(0)) : 0;
  }

  [[nodiscard]] bool are_alike(const measured_cell* a, const measured_cell* b) const {
    return std::max(figure(a), figure(b)) < least_that_matters * std::min(figure(a), figure(b));
  }

  [[nodiscard]] direct_evidence evidence_of(const std::string& name) const {
    std::map<std::string, std::vector<double>> lines;
    for (const measured_cell* each : tried_)
      lines[each->key_without({name})].push_back(figure(each));
    direct_evidence made;
    for (auto& [others, figures] : lines) {
      const bool has_failure = std::erase(figures, 0.0) > 0;
      if (figures.empty()) continue;
      made.decides_failure = made.decides_failure || has_failure;
      made.pairs += static_cast<int>(figures.size()) - 1;
      made.widest = std::max(made.widest, std::ranges::max(figures) / std::ranges::min(figures));
    }
    return made;
  }

  static std::string times(double ratio) {
    return ratio < 10 ? fmt::format("{:.2g}x", ratio) : fmt::format("{:.0f}x", ratio);
  }

  [[nodiscard]] std::string ranking_text() const {
    std::multimap<double, std::string, std::greater<>> typical;
    std::multimap<double, std::string, std::greater<>> sometimes;
    std::pair<double, std::string> near_best{least_that_matters, ""};
    for (const auto& [name, ratios] : effects_) {
      const double widest = evidence_.contains(name) ? evidence_.at(name).widest : 1;
      if (ratios.typical >= least_that_matters) {
        typical.emplace(ratios.typical, name);
      } else if (widest >= least_that_matters) {
        sometimes.emplace(widest, name);
      }
      near_best = std::max(near_best, {ratios.near_best, name});
    }
    const auto listed = [](const auto& all, std::string_view prefix, std::string_view between) {
      return join(transformed(all,
                              [&](const auto& each) {
                                return fmt::format("{} ({}{})", each.second, prefix,
                                                   times(each.first));
                              }),
                  between);
    };
    std::string text = fmt::format("In {}, ", search_->title());
    if (!typical.empty()) {
      text += fmt::format("what matters most to {} is {}.", search_->metric,
                          listed(typical, "", ", then "));
    } else {
      text += fmt::format("no parameter matters to {}{}.", search_->metric,
                          are_alike(ranked_.front(), ranked_.back()) ? "" : " in most cells");
    }
    if (!near_best.second.empty() &&
        (typical.empty() ||
         near_best.first >= least_that_matters * effects_.at(typical.begin()->second).near_best)) {
      text += fmt::format(" Among the best cells, {} matters most ({}).", near_best.second,
                          times(near_best.first));
    }
    if (!sometimes.empty())
      text += fmt::format(" Some cells also differ by {}.", listed(sometimes, "up to ", " and "));
    return text;
  }

  // "largest" or "smallest", if the winner's number is that of all tries, and no other is as good.
  [[nodiscard]] std::string end_of_axis(const std::string& name) const {
    const auto number = [&](const measured_cell* each) -> std::optional<double> {
      const auto parts = split_quantity(each->text(name));
      if (!parts) return std::nullopt;
      return parts->number * microseconds_per(parts->unit).value_or(1);
    };
    std::set<double> values;
    for (const measured_cell* each : tried_) {
      if (!number(each) || (number(each) != number(winner_) && are_alike(each, winner_))) return "";
      values.insert(*number(each));
    }
    const double own = number(winner_).value_or(0);
    // No block has more threads, and no count is less.
    const bool is_at_limit =
        own == 0 || own == 1 || (own == 1024 && winner_->resolved_threads() == own);
    if (values.size() < 3 || is_at_limit) return "";
    if (own == *values.rbegin()) return "largest";
    return own == *values.begin() ? "smallest" : "";
  }

  [[nodiscard]] std::string advice(const std::set<std::string>& needed) const {
    // Where the best cell isn't the winner, a bound has had its say, and any axis may serve that.
    if (winner_ == nullptr || search_->stage != search_stage::won ||
        !are_alike(winner_, ranked_.front()))
      return "Keep the axes as they are.";
    std::vector<std::string> idle;
    std::vector<std::string> sentences;
    for (const auto& [name, seen] : evidence_) {
      if (!needed.contains(name) && seen.pairs >= fewest_pairs_to_drop) idle.push_back(name);
      if (const std::string end = needed.contains(name) ? end_of_axis(name) : ""; !end.empty()) {
        sentences.push_back(fmt::format(
            "The winner has the {} {} that was tried, so extend that axis.", end, name));
      }
    }
    if (!idle.empty())
      sentences.push_back(
          fmt::format("A search would be shorter without {}.", join(idle, " and ")));
    return sentences.empty() ? "Keep the axes as they are." : join(sentences, " ");
  }

  const search_record* search_;
  cell_group tried_;
  cell_group ranked_;  // those with a figure, the best first
  const measured_cell* winner_ = nullptr;
  std::map<std::string, direct_evidence> evidence_;
  std::map<std::string, search::effect> effects_;
};

}  // namespace

std::vector<finding> parameters_that_matter(const std::vector<const cell_record*>& cells,
                                            const std::vector<const search_record*>& searches) {
  std::vector<measured_cell> ended;
  for (const cell_record* each : cells) {
    if (each->status != cell_status::pending) ended.emplace_back(*each);
  }
  std::vector<searched_cells> all;
  std::set<std::string> needed;
  for (const search_record* each : searches)
    all.emplace_back(ended, *each).add_those_that_matter(needed);
  std::vector<finding> found;
  for (const searched_cells& each : all) {
    if (each.has_enough()) found.push_back(each.explained(needed));
  }
  return found;
}

}  // namespace gpusweep::rules
