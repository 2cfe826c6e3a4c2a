// A kind of subject that exists only here. Its figures are test data, not measurements.
#include "experiment/subjects/subject_kind.hpp"

#include "base/uuid.hpp"
#include "engine/run/sweep.hpp"
#include "engine/versions/code_version.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

// `word: TEXT` gives the metric `letters`, which is the plugin's reading for each of them.
struct word_subject : subject_spec {
  std::string text;

  [[nodiscard]] inputs inputs_of(const cell& /*which*/) const override { return {{text}, ""}; }

  void read_figures(const manifest& /*plugin*/, const cell& /*which*/, bool /*is_timed*/,
                    round_outcome& outcome, names_seen& /*earlier*/) const override {
    for (const double each : outcome.samples.at("reading"))
      outcome.samples["letters"].push_back(each * static_cast<double>(text.size()));
  }
};

void add_letters(const yaml::fields& /*file*/, manifest& plugin) {
  plugin.metrics.emplace_back(plugin.metric_named("reading")).name = "letters";
}

std::optional<subject_section> read_word(const yaml::fields& file, const manifest& plugin,
                                         const subject_files& /*files*/) {
  const yaml::node* section = file.find("word");
  if (section == nullptr) return std::nullopt;
  auto subject = std::make_shared<word_subject>();
  subject->text = section->scalar("word");
  auto extended = std::make_shared<manifest>(plugin);
  add_letters(file, *extended);
  extended->subject = subject;
  subject_section made;
  made.plugin = extended;
  made.files = {{"word.txt", uuid_of(subject->text),
                 std::make_shared<const std::string>(subject->text), true}};
  made.check_cells = [at = *section](std::span<const cell> cells) {
    if (cells.size() > 2) at.fail("a word has at most two cells");
  };
  return made;
}

struct with_words {
  with_words() { subject_kinds().push_back({"word", read_word, add_letters}); }
  with_words(const with_words&) = delete;
  with_words& operator=(const with_words&) = delete;
  ~with_words() { subject_kinds().pop_back(); }
};

std::string word_file(const std::string& word, const std::string& levels) {
  return "plugin: scripted\nword: " + word + "\nmatrix: {level: [" + levels +
         "]}\nmeasure: {rounds: 1}";
}

TEST_CASE("a new kind of subject is read, measured, stored and told from its other versions") {
  const with_words registered;
  CHECK_THAT(refusal(word_file("tile", "1, 2, 3")), has_text("2:7: a word has at most two cells"));

  const sandbox box;
  box.configure("targets: {board: {backend: cpu, env: {GPUSWEEP_LOCK_DIR: " +
                json_quote(box.path().string()) + "}}}");
  workspace here(box.path("gpusweep.db"), box.path());
  const std::vector<experiment> four = parse(word_file("tile", "3, 5"));
  const sweep_result done =
      sweep(here, {here.settings().target_named("board")}, four, {}, make_sweep_scheduler);
  CHECK(box.query("SELECT cell, value FROM results WHERE metric = 'letters' ORDER BY 1") ==
        words{"level=3|12.0", "level=5|20.0"});
  CHECK(stored_manifest(done.runs.at(0).experiments.at(0), plugins()).find_metric("letters") !=
        nullptr);

  version code;
  code.own_plugins["scripted"] = "the same";
  const auto inputs_with = [&](const std::string& word) {
    const auto one = std::make_shared<const experiment>(parse(word_file(word, "3")).at(0));
    return code.inputs_of({one, one->cells.at(0), ""});
  };
  CHECK(inputs_with("tile") == inputs_with("tile"));
  CHECK(inputs_with("tile") != inputs_with("warp"));
}

}  // namespace
}  // namespace gpusweep::test
