#include "engine/versions/renames.hpp"

#include <fmt/format.h>

namespace gpusweep {
namespace {

using trait_set = std::set<std::string>;

// All that tells an experiment from its siblings, but its name.
trait_set traits_of(const experiment& of) {
  trait_set all{"measure " + of.info.measure.to_json()};
  for (const kernel_file& each : of.info.files)
    all.insert({"file " + std::filesystem::path(each.path).filename().string(), each.digest});
  for (const cell& each : of.cells) all.insert("cell " + each.settings_text());
  all.merge(of.plugin->subject->features(of.cells));
  return all;
}

trait_set words_of_name(const experiment& of) {
  const std::vector<std::string> words = split(replace_all(fold(of.info.name), ".", "_"), '_');
  return {words.begin(), words.end()};
}

double share_in_common(const trait_set& a, const trait_set& b) {
  const auto both =
      std::ranges::count_if(a, [&](const std::string& each) { return b.contains(each); });
  return static_cast<double>(both) / static_cast<double>(std::ssize(a) + std::ssize(b) - both);
}

bool share_a_cell(const experiment& a, const experiment& b) {
  trait_set keys;
  for (const cell& each : a.cells) keys.insert(each.key);
  return std::ranges::any_of(b.cells, [&](const cell& each) { return keys.contains(each.key); });
}

class rename_matcher {
 public:
  explicit rename_matcher(std::span<new_name> all) : all_(all) {}

  void match() {
    for (new_name& each : all_) each.predecessor = clear_best(*each.today, each.candidates);
    for (bool has_found = true; has_found;) {
      has_found = false;
      for (new_name& each : all_) {
        if (each.predecessor != nullptr) continue;
        each.predecessor = clear_best(*each.today, left_for(each));
        has_found = has_found || each.predecessor != nullptr;
      }
    }
    for (new_name& each : all_) note_doubts(each);
    for (new_name& each : all_) {
      if (!each.doubts.empty()) each.predecessor = nullptr;
    }
  }

 private:
  const trait_set& traits(const experiment& of) {
    const auto [known, is_new] = traits_.try_emplace(&of);
    if (is_new) known->second = traits_of(of);
    return known->second;
  }

  // Null if the names and the contents point to different ones, or to none.
  const experiment* clear_best(const experiment& today,
                               const std::vector<const experiment*>& candidates) {
    if (candidates.empty()) return nullptr;
    const auto scores = transformed(candidates, [&](const experiment* each) {
      return std::pair(share_in_common(traits(*each), traits(today)),
                       share_in_common(words_of_name(*each), words_of_name(today)));
    });
    const auto best = static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const bool is_rival = scores[i] == scores[best] || scores[i].second > scores[best].second;
      if (is_rival && traits(*candidates[i]) != traits(*candidates[best])) return nullptr;
    }
    return candidates[best];
  }

  [[nodiscard]] std::vector<const experiment*> left_for(const new_name& one) const {
    std::vector<const experiment*> left = one.candidates;
    std::erase_if(left, [&](const experiment* each) {
      return std::ranges::count(all_, each, &new_name::predecessor) > 0;
    });
    return left;
  }

  // Where two have become alike, one of them may come from an experiment that neither has chosen.
  void note_doubts(new_name& one) {
    std::vector<const experiment*> others = left_for(one);
    if (one.predecessor != nullptr) {
      std::erase_if(others, [&](const experiment* each) {
        return traits(*each) == traits(*one.predecessor);
      });
      const auto is_rival = [&](const new_name& each) {
        return &each != &one && each.predecessor == one.predecessor &&
               share_a_cell(*each.today, *one.today);
      };
      if (others.empty() || std::ranges::none_of(all_, is_rival)) return;
      others.push_back(one.predecessor);
    }
    one.doubts = transformed(others, [](const experiment* each) { return each->info.name; });
  }

  std::span<new_name> all_;
  std::map<const experiment*, trait_set> traits_;
};

}  // namespace

void match_renames(std::span<new_name> all) {
  rename_matcher(all).match();
}

}  // namespace gpusweep
