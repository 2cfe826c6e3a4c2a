// generate_nights FILE NIGHTS SAMPLES writes a database of made-up figures for the benchmarks:
// 3 targets x 200 cells x 3 metrics a night, with 10 rounds of SAMPLES raw samples each. Every
// tenth cell gets 20% slower halfway through.
#include <iostream>
#include <random>

#include "analysis/summary.hpp"
#include "base/uuid.hpp"
#include "exchange/csv/dates.hpp"
#include "store/database.hpp"
#include "store/findings/review.hpp"
#include "store/run_writer.hpp"

namespace gpusweep {
namespace {

class generator {
 public:
  explicit generator(int samples) : samples_(static_cast<std::size_t>(samples)) {}

  run_record night(const std::string& target, int number, bool slowed) {
    run_record run;
    run.info.uuid = random_uuid();
    run.info.target = run.info.device = run.info.hardware = target;
    run.info.started_at = parse_date(std::to_string(1'600'000'000 + 86'400 * number));
    run.info.status = run_status::complete;
    run.info.source = run_source::imported;
    run.experiments.push_back({"generated", "", 1, "Made-up figures", "", nullptr, {}, {}});
    for (int i = 0; i < 200; ++i) {
      const std::vector given{untyped_setting("n", std::to_string(i))};
      cell_record& made = run.cells.emplace_back();
      made.identity = identify("generated", "", make_cell({}, given));
      made.status = cell_status::ok;
      for (const char* name : {"first", "second", "third"}) {
        made.results.push_back(figures(name, (10.0 + i) * (slowed && i % 10 == 0 ? 1.2 : 1)));
      }
    }
    return run;
  }

 private:
  result figures(const char* name, double level) {
    result made{{name, "us", direction::lower, true}, {}, {}};
    for (int round = 1; round <= 10; ++round) {
      round_record& next =
          made.rounds.emplace_back(round_record{round, level * noise_(random_), {}});
      while (next.samples.size() < samples_) next.samples.push_back(next.value * noise_(random_));
    }
    made.total = summarise(made.rounds);
    return made;
  }

  std::size_t samples_;
  std::mt19937 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same database every time
  std::lognormal_distribution<double> noise_{0, 0.03};
};

void generate(const std::string& file, int nights, int samples) {
  connection db = open_for_writing(file);
  db.script("PRAGMA cache_size = -500000");
  generator source(samples);
  db.write([&] {
    for (int night = 0; night < nights; ++night) {
      for (const char* target : {"tk1", "tx2", "orin"}) {
        run_writer::create(db, source.night(target, night, night >= nights / 2));
      }
    }
    review_findings(db);
  });
}

}  // namespace
}  // namespace gpusweep

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::invalid_argument("usage: generate_nights FILE NIGHTS SAMPLES");
    gpusweep::generate(argv[1], std::stoi(argv[2]), std::stoi(argv[3]));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
