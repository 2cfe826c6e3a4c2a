// Plays random histories of a real repository through --against, nightly and bisect.
#include <random>

#include "base/system/host.hpp"
#include "support/project.hpp"

namespace gpusweep::test {
namespace {

constexpr int steps_of_a_history = 5;

class random_history {
 public:
  explicit random_history(unsigned seed)
      : random_(seed),
        slow_step_(seed % 2 == 1 ? static_cast<int>(pick(steps_of_a_history)) : -1) {}

  void play() {
    REQUIRE(box_.run({"nightly"}).status == 0);
    for (int step = 0; step < steps_of_a_history; ++step) {
      const std::string before = box_.git("rev-parse HEAD");
      take_step(step == slow_step_);
      check(box_.against(before), step == slow_step_);
      check(box_.run({"nightly"}), step == slow_step_);
    }
    check(box_.against(box_.first), slow_step_ >= 0);
    const finished search = box_.bisect({"--format", "csv"});
    INFO(story_ << search.out << search.err);
    CHECK(search.status == (slow_step_ >= 0 ? 1 : 0));
    // Where the slowdown came in a commit that doesn't build, only a range can be named.
    CHECK(box_.first_bad(search) == (culprit_.empty() ? words() : words{culprit_}));
  }

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }

  std::string choose(const words& options) {
    const std::string& chosen = options[pick(options.size())];
    story_ += chosen + ' ';
    return chosen;
  }

  void take_step(bool is_slow) {
    story_ += is_slow ? "\nslow: " : "\n";
    const std::string branch = fmt::format("topic{}", ++branches_);
    const std::string way = choose({"direct", "merged", "fast-forward", "failing", "unmerged"});
    if (way == "unmerged") leave_a_branch(branch);
    const bool is_on_branch = way == "merged" || way == "fast-forward";
    if (is_on_branch) box_.git("checkout -qb " + branch);
    if (way == "failing") box_.write("src/build", "false\n");
    box_.reshape(choose({"nothing", "axis", "metric", "name", "file"}));
    if (is_slow) box_.make_slower(choose({"source", "file"}));
    box_.write("src/" + branch, "");
    const std::string commit = box_.commit("Change it");
    if (is_slow && way != "failing") culprit_ = commit;
    if (way == "failing") mend_the_build();
    if (is_on_branch) merge(branch, way == "merged");
  }

  void run_by_hand() {
    for (std::size_t runs = pick(6); runs > 0; --runs)
      REQUIRE(box_.run({"run", "--target", "bench"}).status == 0);
  }

  void leave_a_branch(const std::string& branch) {
    box_.git("checkout -qb " + branch);
    box_.slow_down("unmerged", choose({"faster", "slower"}) == "faster" ? 0.5 : 2);
    run_by_hand();
    box_.git("checkout -q main");
  }

  void mend_the_build() {
    if (choose({"seen", "unseen"}) == "seen") CHECK(box_.run({"nightly"}).status == 1);
    box_.write("src/build", "true\n");
    box_.commit("Mend the build");
  }

  void merge(const std::string& branch, bool has_commit) {
    run_by_hand();
    box_.git("checkout -q main");
    if (has_commit) box_.tinker(1);
    box_.git("merge -q -m Merge " + branch);
  }

  void check(const finished& done, bool is_slow) const {
    INFO(story_ << '\n' << done.out << done.err);
    CHECK(done.status == (is_slow ? 1 : 0));
    const std::string headline = done.out.substr(0, done.out.find('\n'));
    CHECK((headline.find("regressed") != std::string::npos) == is_slow);
  }

  evolving_project box_;
  std::mt19937 random_;
  int slow_step_;
  int branches_ = 0;
  std::string culprit_;
  std::string story_;
};

// The odd seeds have a slowdown. GPUSWEEP_HISTORIES sets how many are played.
TEST_CASE("in random histories, every command finds the one slowdown, and nothing else") {
  const std::string asked = environment_variable("GPUSWEEP_HISTORIES");
  const unsigned histories = asked.empty() ? 6 : static_cast<unsigned>(std::stoul(asked));
  for (unsigned seed = 1; seed <= histories; ++seed) {
    CAPTURE(seed);
    random_history(seed).play();
  }
}

}  // namespace
}  // namespace gpusweep::test
