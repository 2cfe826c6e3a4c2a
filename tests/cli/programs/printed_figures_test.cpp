// The figures that a program prints. The program is `cat`, so they are test data.
#include "model/results/part.hpp"
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

constexpr const char* in_ms = "pattern: '([0-9.]+) ms', unit: ms";
constexpr const char* after_label = "pattern: 't: +([0-9.]+)', unit: ms";

struct printed_case {
  std::string metric;  // its settings
  std::string output;
  std::string wanted;  // METRIC=VALUE for each series, or a piece of the cell's error
  std::string env{};   // NOLINT(readability-redundant-member-init): so it may be left out
};

// Each is an experiment of one run. Gives its figures, or else its error.
words figures_printed(const std::vector<printed_case>& cases, int rounds) {
  sandbox box;
  std::string yaml;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    box.write(fmt::format("{}.txt", i), cases[i].output + "\n");
    yaml += fmt::format("---\nname: e{}\n", i) +
            program_experiment(
                fmt::format(
                    "files: {0}.txt, run: [cat, {0}.txt], metrics: {{t: {{{1}}}}}, env: {{{2}}}", i,
                    cases[i].metric, cases[i].env),
                "", fmt::format("rounds: {}", rounds));
  }
  const finished done = box.sweep(yaml);
  INFO(done.err);
  REQUIRE(done.status < 2);
  words all;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    all.push_back(
        join(box.query(fmt::format(
                 "SELECT metric || '=' || printf('%.10g', value) FROM results WHERE experiment = "
                 "'e{0}' AND decides "
                 "UNION SELECT detail FROM cells WHERE experiment = 'e{0}' AND status != 'ok'",
                 i)),
             ", "));
  }
  return all;
}

void check_figures_printed(const std::vector<printed_case>& cases, int rounds = 1) {
  const words found = figures_printed(cases, rounds);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    CAPTURE(cases[i].metric, cases[i].output);
    CHECK(found[i] == cases[i].wanted);
  }
}

void check_faults_printed(const std::vector<printed_case>& cases, int rounds = 1) {
  const words found = figures_printed(cases, rounds);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    CAPTURE(cases[i].metric, cases[i].output);
    CHECK_THAT(found[i], has_text("the pattern of t found " + cases[i].wanted));
  }
}

TEST_CASE("a printed number is read whole") {
  check_figures_printed(
      {{in_ms, "1,234.5 ms", "t=1234500"},
       {in_ms, "took 12,34,567 ms", "t=1234567000"},
       {in_ms, "1'234.5 ms", "t=1234500"},
       {in_ms, "1\u202F234.5 ms", "t=1234500"},
       {in_ms, "1.5e-03 ms", "t=1.5"},
       {in_ms, "2E+2 ms", "t=200000"},
       {in_ms, "-3.5 ms", "t=-3500"},
       {in_ms, "t=\u22123.5 ms", "t=-3500"},
       {in_ms, "blur-3.5 ms", "t=3500"},
       {in_ms, "blur....3.5 ms", "t=3500"},
       {in_ms, "t=.5 ms", "t=500"},
       {in_ms, "1024,30.5 ms", "t=30500"},
       {in_ms, "run 1 234.5 ms", "t=234500"},
       {after_label, "t: 1,234.5", "t=1234500"},
       {after_label, "t: 1.5e-03", "t=1.5"},
       {after_label, "t: -3.5.", "t=-3500"},
       {after_label, "t: 1.5,2.5", "t=1500"},
       {"pattern: 't: ([0-9.]+) ms', unit: ms", "t: 900 ms\nt: 1,200 ms\nt: 1.3e3 ms", "t=1200000"},
       {"pattern: '([0-9.,]+) ms', unit: ms", "1.234,5 ms", "t=1234500"},
       {R"(pattern: '(\d+)')", "1,234.5", "t=1234.5"},
       {R"(pattern: 'sum.*(\d+)')", "sum is 1234", "t=1234"},
       {R"(pattern: 'sum (\d+)')", "sum 0x1f", "t=31"},
       {R"(pattern: '^\d+,([0-9.]+)')", "128,256.5", "t=256.5"},
       {R"(pattern: '^\w+,(\d+),')", "blur,120,256", "t=120"},
       {"pattern: '([0-9.]+)s', unit: s", "real\t1m30.5s", "t=90500000"},
       {"pattern: '([0-9:.]+)elapsed', unit: s", "1:30.50elapsed", "t=90500000"},
       {in_ms, "3:12.5 ms", "t=12500"}});
}

TEST_CASE("a printed number whose extent is in doubt fails its cell") {
  check_faults_printed(
      {{in_ms, "12,5 ms", "a piece of \"12,5\""},
       {in_ms, "1.234,5 ms", "a piece of \"1.234,5\""},
       {in_ms, "7.5,1,234.5 ms", "a piece of \"7.5,1,234.5\""},
       {in_ms, "t: 1 234.5 ms", "a piece of \"1 234\""},
       {after_label, "t: 1 234.5", "a piece of \"1 234\""},
       {after_label, "t: 1:30.5", "a piece of \"1:30.5\""},
       {in_ms, "1.2.3 ms", "\"1.2.3\", which is no finite number"},
       {in_ms, "1e999 ms", "\"1e999\", which is no finite number"},
       {"pattern: '([0-9,]+) ms'", "1,234 ms\n0,987 ms", "commas that group digits and others"},
       {R"(pattern: '(\d+) (?<unit>\S+)', unit: ms)", "3 GB/s", "the unit \"GB/s\", which can't"}});
}

TEST_CASE("a lone comma before three digits is read only where something settles it") {
  const std::string in_s = "pattern: 'Zeit: ([0-9.,]+) s', unit: s";
  const std::string count = "pattern: 'n: ([0-9.]+)'";
  const std::string ambiguous = "\"1,234\", which is ambiguous";
  check_faults_printed({{in_s, "Zeit: 1,234 s", ambiguous},
                        {after_label, "t: 1,234", ambiguous},
                        {count, "n: 1,234 s", ambiguous},
                        {count, "n: 1,234\nLast 2,47 s", ambiguous},
                        {count, "n: 1,234", ambiguous, "LC_ALL: fr_FR.UTF-8"}});
  check_figures_printed(
      {{count, "grid (16,16)\nn: 1,234", "t=1234"},
       {count, "n: 1,234,567", "t=1234567"},
       {after_label, "t: 1,234 ns/iter", "t=1.234"},
       {in_s, "Zeit: 1,234 s", "t=1234000000", "LC_NUMERIC: C"},
       {in_s, "Zeit: 0,987 s\nZeit: 1,234 s\nZeit: 2,47 s", "t=1234000", "LC_NUMERIC: de_DE"}});
}

TEST_CASE("a printed rate is better when it is higher") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"pattern: '([0-9.]+) GFLOP/s'", "higher"},
      {R"(pattern: '([0-9.]+)\s*fps')", "higher"},
      {"pattern: '([0-9.]+) items per second'", "higher"},
      {"pattern: 'Requests/sec: +([0-9.]+)'", "higher"},
      {"pattern: 'throughput=([0-9.]+)'", "higher"},
      {"pattern: 'n=([0-9.]+)', unit: tps", "higher"},
      {"pattern: 'n=([0-9.]+) qps: '", "lower"},
      {R"(pattern: '\d+ fps ([0-9.]+) ms')", "lower"},
      {"pattern: '([0-9.]+) GFLOP/s', better: lower", "lower"},
      {"pattern: 'bw: ([0-9.]+)', better: lower", "lower"}};
  sandbox box;
  box.write("out",
            "100 GFLOP/s\n60 fps 16 ms\n7 items per second\nRequests/sec: 9\n"
            "throughput=4\nn=5 qps: 3\nbw: 100 GB/s\n");
  words metrics;
  words wanted;
  for (const auto& [settings, better] : cases) {
    metrics.push_back(fmt::format("m{}: {{{}}}", metrics.size(), settings));
    wanted.push_back(better);
  }
  CHECK(box.sweep(program_experiment(fmt::format("files: out, run: [cat, out], metrics: {{{}}}",
                                                 join(metrics, ", "))))
            .status == 0);
  CHECK(box.query("SELECT better FROM results WHERE decides ORDER BY metric") == wanted);
  check_faults_printed(
      {{"pattern: 'copy: ([0-9.]+)'", "copy: 100 GB/s", "the unit \"GB/s\", of which more"},
       {"pattern: '([0-9.]+)'", "60 frames per second",
        "the unit \"frames/second\", of which more"},
       {"pattern: '([0-9.]+)', better: higher", "3.00s/it",
        "the unit \"s/it\", which is no rate"}});
}

TEST_CASE("a speed or a score is better when it is higher, and so is what tune maximises") {
  sandbox box;
  box.write("out", "n=5\nmfu 40%\n7 TOPS\n");
  words metrics{"a: {pattern: 'mfu (\\d+)%', unit: '%'}", "b: {pattern: '(\\d+) TOPS'}"};
  for (const char* name : {"accuracy", "bw", "goodput", "hit_rate", "score", "speed_mean", "wins",
                           "bandwidth_time", "miss_rate", "widgets"})
    metrics.push_back(fmt::format("{}: {{pattern: 'n=(\\d+)'}}", name));
  const finished done = box.sweep(
      program_experiment(
          fmt::format(
              "files: out, run: [cat, out], env: {{X: '{{x}}'}}, parameters: x, metrics: {{{}}}",
              join(metrics, ", ")),
          "x: [1]") +
      "tune: {over: x, maximise: wins}\n");
  CHECK_THAT(done.err, has_text("nothing shows which way widgets is better"));
  CHECK_THAT(done.err, !has_text("which way wins"));
  REQUIRE(box.run({"tune", "sweep.yaml", "--target", "cpu"}).status == 0);
  CHECK(box.query(
            "SELECT DISTINCT metric FROM results WHERE decides AND better = 'lower' ORDER BY 1") ==
        words{"bandwidth_time", "miss_rate", "score", "widgets"});
}

TEST_CASE("a rate of errors is better when it is lower, and a bare rate or score shows no way") {
  const words labels{"error rate", "cache miss rate",    "drop rate",         "errors/s",
                     "FID score",  "retries per second", "failed requests/s", "learning rate",
                     "score",      "frame rate",         "hit rate",          "F1 score"};
  sandbox box;
  words metrics{"timeouts: {pattern: '^score: (\\d+)', unit: 1/s}"};
  for (const std::string& label : labels)
    metrics.push_back(fmt::format("m{:02}: {{pattern: '^{}: (\\d+)'}}", metrics.size(), label));
  box.write("out", join(labels, ": 5\n") + ": 5\n");
  const finished done = box.sweep(program_experiment(
      fmt::format("files: out, run: [cat, out], metrics: {{{}}}", join(metrics, ", "))));
  CHECK(done.status == 0);
  CHECK(box.query("SELECT metric FROM results WHERE decides AND better = 'higher' ORDER BY 1") ==
        words{"m10", "m11", "m12"});
  for (std::size_t i = 1; i <= labels.size(); ++i) {
    CAPTURE(labels[i - 1]);
    CHECK((done.err.find(fmt::format("which way m{:02}", i)) != std::string::npos) ==
          (i == 8 || i == 9));
  }
}

TEST_CASE("a time for each step is read in whatever unit it is printed") {
  const std::string slow = "10/10 - 5s/step - loss: 0.31";
  check_figures_printed(
      {{"pattern: '([0-9.]+)ms/step', unit: ms", slow, "t=5000000"},
       {"pattern: '([0-9.]+)ms/step', unit: ms", "10/10 - 50s 5s/step", "t=5000000"},
       {"pattern: '([0-9.]+)ms/step'", slow, "t=5000"},
       {"pattern: '([0-9.]+)ms/step'", "10/10 - 900ms/step", "t=900"}});
}

TEST_CASE("a printed unit is never taken for another") {
  const auto in = [](const std::string& unit) { return "pattern: 't: ([0-9.]+)', unit: " + unit; };
  check_figures_printed({{in("Gbit/s"), "t: 941 Mbits/sec", "t=0.941"},
                         {in("GB/s"), "t: 800 Mbit/s", "t=0.1"},
                         {in("items/s"), "t: 600 items/min", "t=10"},
                         {in("items/s"), "t: 600 items per minute", "t=10"},
                         {in("items/s"), "t: 1.2 M items/s", "t=1200000"},
                         {in("tokens/s"), "t: 30 tok/s", "t=30"},
                         {in("1/s"), "t: 30 fps", "t=30"},
                         {in("us/op"), "t: 2 ms/op", "t=2000"},
                         {in("ms"), "t: 1.9 \u00B1 0.1 s", "t=1900000"},
                         {in("ms"), "t: 1.9 +/- 0.1 s", "t=1900000"},
                         {in("ms"), "t: 1.5/2.0/3.1 s", "t=1500000"},
                         {in("ms"), "t: 950 [us]", "t=950"},
                         {in("ms"), "t: 950 (us)", "t=950"},
                         {in("ms"), "t: 950 \xB5s", "t=950"},
                         {in("ms"), "t: 950 (mean)", "t=950000"},
                         {R"(pattern: 't: ([0-9.]+) \[ms\]')", "t: 950 [ms]", "t=950"}});
  check_faults_printed({{in("ms"), "t: 1.20m", "the unit \"m\", which can't"},
                        {in("ms"), "t: 2 (min)", "the unit \"(min)\", which can't"},
                        {in("it/s"), "t: 3.00s/it", "the unit \"s/it\", which can't"},
                        {in("MB/s"), "t: 3 mb/s", "the unit \"mb/s\", which can't"},
                        {in("items/s"), "t: 3 Mpixel/s", "the unit \"Mpixel/s\", which can't"}});
}

TEST_CASE("sizes with a point or an exponent, and percentiles, name rows") {
  const std::string last = "pattern: '([0-9.]+)$'";
  check_figures_printed(
      {{last, "0 4096.0 9.6\n1 65536.0 150.5\n2 1048576.0 800.1",
        "t:1048576.0=800.1, t:4096.0=9.6, t:65536.0=150.5"},
       {last, "0 640.0 1.5 1\n1 768.0 2.0 2\n2 896.0 4.1 3\n3 1024.0 8.0 4",
        "t:1024.0=4, t:640.0=1, t:768.0=2, t:896.0=3"},
       {in_ms, "1e3 1.0 ms\n1e4 20.0 ms", "t:1e3=1000, t:1e4=20000"},
       {in_ms, "100000 1 ms\n1e+06 2 ms", "t:100000=1000, t:1e+06=2000"},
       {"pattern: '([0-9.]+)ms', unit: ms", "  50% 8.0ms\n  90% 40.0ms\n99.9% 70.0ms",
        "t:50%=8000, t:90%=40000, t:99.9%=70000"},
       {in_ms, "25% 1 ms\n50% 1 ms\n75% 3 ms\n100% 3 ms", "t=2000"},
       {in_ms, "accuracy 50.0% 1 ms\naccuracy 99.1% 3 ms", "t=2000"},
       {in_ms, "load 43% 1 ms\nload 90% 3 ms", "t=2000"},
       {in_ms, "loss 4.0 1 ms\nloss 2.0 2 ms\nloss 0.7 3 ms", "t=2000"}});
}

TEST_CASE("a word that may be an unknown unit is never taken for the declared one") {
  const std::string bare = "pattern: 't: ([0-9.]+)'";
  check_faults_printed(
      {{after_label, "t: 3 Sekunden", "the unit \"Sekunden\", which can't"},
       {after_label, "t: 3 secondes: fini", "the unit \"secondes\", which can't"},
       {after_label, "t: 3 cycles", "the unit \"cycles\", which can't"},
       {after_label, "t: 3 \u79D2", "the unit \"\u79D2\", which can't"},
       {after_label, "t: 3 \u043C\u043A\u0441", "the unit \"\u043C\u043A\u0441\", which can't"},
       {bare + ", unit: MB", "t: 3 Go", "the unit \"Go\", which can't"},
       {bare + ", unit: items/s", "t: 3 items/Tag", "the unit \"items/Tag\", which can't"},
       {bare + ", unit: items/s", "t: 3 million", "the unit \"million\", which can't"},
       {bare, "t: 3 Sekunden", "the unit \"Sekunden\", whose size isn't known"},
       {R"(pattern: '(\d+) (?<unit>\S+)')", "3 jiffies", "the unit \"jiffies\", whose size"}});
  check_figures_printed(
      {{"pattern: '([0-9.]+) Sekunden', unit: s", "3 Sekunden", "t=3000000"},
       {after_label, "t: 3 elapsed", "t=3000"},
       {after_label, "t: 3 checksum: 7", "t=3000"},
       {after_label, "t: 3 \u2713", "t=3000"},
       {after_label, "t: 3 blur\nt: 4 sharpen", "t:blur=3000, t:sharpen=4000"},
       {R"(pattern: 't \(ms\): ([0-9.]+)', unit: ms)", "t (ms): 3 blur", "t=3000"},
       {bare, "t: 3 widgets", "t=3"}});
}

TEST_CASE("fractions name rows, unless they are progress or measurements") {
  check_figures_printed(
      {{in_ms, "0.25 1 ms\n0.5 2 ms\n0.75 9 ms", "t:0.25=1000, t:0.5=2000, t:0.75=9000"},
       {in_ms, "dropout=0.1 1 ms\ndropout=0.3 2 ms", "t:0.1=1000, t:0.3=2000"},
       {in_ms, "scale 1.5: 4 ms\nscale 1.0: 2 ms\nscale 0.5: 1 ms",
        "t:0.5=1000, t:1.0=2000, t:1.5=4000"},
       {in_ms, "1/8 1 ms\n1/4 2 ms\n1/2 9 ms\n1 20 ms",
        "t:1/2=9000, t:1/4=2000, t:1/8=1000, t:1=20000"},
       {in_ms, "1/3 1 ms\n2/3 2 ms\n3/3 9 ms", "t=2000"},
       {in_ms, "0.31 1 ms\n0.47 2 ms\n0.52 9 ms", "t=2000"},
       {in_ms, "epoch 1 gain 0.5 1 ms\nepoch 2 gain 0.7 3 ms", "t=2000"}});
}

TEST_CASE("headings name the figures below them, and a log's messages don't") {
  check_figures_printed(
      {{in_ms, "== small ==\n1 ms\n3 ms\n\n== large ==\n9 ms", "t:large=9000, t:small=2000"},
       {in_ms, "My benchmark, version 2\nblur\n----\n1 ms\nsharpen\n----\n9 ms\nbye",
        "t:blur=1000, t:sharpen=9000"},
       {in_ms, "size 1024\nwarming up\n1 ms\nok\nsize 4096\nwarming up\n9 ms\nok",
        "t:1024=1000, t:4096=9000"},
       {in_ms, "float:\nn=16 1 ms\nn=64 2 ms\ndouble:\nn=16 3 ms\nn=64 4 ms",
        "t:double 16=3000, t:double 64=4000, t:float 16=1000, t:float 64=2000"},
       {in_ms, "# f\nsize 16\n1 ms\nsize 64\n2 ms\n# g\nsize 16\n3 ms\nsize 64\n4 ms",
        "t:f 16=1000, t:f 64=2000, t:g 16=3000, t:g 64=4000"},
       {in_ms, "# a\ncopy 1 ms\n# b\nfill 2 ms", "t:copy=1000, t:fill=2000"},
       {in_ms, "Run 1\n1 ms\nRun 2\n3 ms", "t=2000"},
       {in_ms, "Starting\n1 ms\nok\n3 ms\nok", "t=2000"},
       {in_ms, "Starting\n1 ms\nagain\n2 ms\nagain\n9 ms", "t=2000"},
       {in_ms, "Starting\n1 ms\nwarning: the cache is nearly full\n3 ms", "t=2000"},
       {std::string(in_ms) + ", parts: false", "# a\n1 ms\n# b\n3 ms", "t=2000"}});
}

TEST_CASE("any label that is no number names a row") {
  check_figures_printed(
      {{after_label, "-O0 t: 9\n-O1 t: 5\n-O2 t: 1", "t:-O0=9000, t:-O1=5000, t:-O2=1000"},
       {after_label, "t: 9 --safe\nt: 5 --fast", "t:--fast=5000, t:--safe=9000"},
       {after_label, "4:2:0 t: 1\n4:4:4 t: 9", "t:4:2:0=1000, t:4:4:4=9000"},
       {after_label, "720p t: 1\n1080p t: 9", "t:1080p=9000, t:720p=1000"},
       {after_label, "1.2.3 t: 1\n1.3.0 t: 9", "t:1.2.3=1000, t:1.3.0=9000"},
       {after_label, "fft 1024 t: 1\nfft 1536 t: 9", "t:1024=1000, t:1536=9000"},
       {after_label, "algo 0 t: 1\nalgo 1 t: 9", "t:0=1000, t:1=9000"},
       {in_ms, "a to b 1 ms\nb to a 9 ms", "t:a to b=1000, t:b to a=9000"},
       {in_ms, "copy 1 ms (half)\ncopy 3 ms (float)\nfill 9 ms (half)",
        "t:copy float=3000, t:copy half=1000, t:fill=9000"},
       {after_label, "10:00:01 65C 12ms t: 1\n10:00:02 67C 9ms t: 3", "t=2000"}});
}

TEST_CASE("headings of several words name rows, also beside the pattern's own part") {
  const std::string named = R"(pattern: '(?<part>\w+) t: ([0-9.]+)', unit: ms)";
  const std::string sized = "== S ==\ncopy t: 1\n== L ==\ncopy t: 9";
  check_figures_printed(
      {{in_ms, "copy\n1 ms\nmatrix multiply\n5 ms\nprefix sum in place\n9 ms",
        "t:copy=1000, t:matrix multiply=5000, t:prefix sum in place=9000"},
       {in_ms, "copy\nwarning: slow\n1 ms\nfill\n9 ms", "t:copy=1000, t:fill=9000"},
       {in_ms, "# a\n1 ms\n# b\n9 ms\n# a\n3 ms", "t:a=2000, t:b=9000"},
       {named, sized, "t:L copy=9000, t:S copy=1000"},
       {named + ", parts: false", sized, "t:copy=5000"},
       {named, "Run 1\ncopy t: 1\nRun 2\ncopy t: 3", "t:copy=2000"},
       {R"(pattern: '^# (?<part>\w+)|t: (\d+)')", "# S\ncopy t: 1\nfill t: 2\n# L\ncopy t: 9",
        "t:L=9, t:S copy=1, t:S fill=2"}});
}

TEST_CASE("figures that may be rows or repetitions fail their cell") {
  check_faults_printed(
      {{in_ms, "+ 1 ms\n* 5 ms\n/ 9 ms", R"(figures after "+" and after "*", which may be rows)"},
       {after_label, "384 t: 1\n512 t: 5", R"(figures after "384 t:" and)"},
       {after_label, "2x t: 1\n4x t: 5", R"(figures after "2x t:" and)"},
       {in_ms, "a<b 1 ms\na>b 5 ms", R"(figures after "a<b" and)"},
       {after_label, "gzip -1 t: 1\ngzip -9 t: 5", R"(figures after "gzip -1 t:" and)"},
       {after_label, "quality 75 t: 1\nquality 90 t: 5", R"(figures after "quality 75 t:" and)"},
       {in_ms, "# crf 18\n1 ms\n# crf 23\n5 ms", R"(figures after "# crf 18" and)"},
       {in_ms, "Copying.\n1 ms\nNow we sort.\n5 ms", R"(figures after "Copying." and)"},
       {in_ms, "copy\n1 ms\ncopy done\nfill\n5 ms\nfill done", R"(figures after "copy" and)"}});
  check_figures_printed(
      {{R"(pattern: '^(?<part>\S) (\d+)')", "+ 1\n/ 9", "t:+=1, t:/=9"},
       {std::string(in_ms) + ", parts: false", "+ 1 ms\n* 3 ms", "t=2000"},
       {after_label, "1/2 [=>.] t: 1\n2/2 [===] t: 3", "t=2000"},
       {after_label, "32 t: 1\n33 t: 2\n34 t: 9", "t=2000"},
       {after_label, "step 1 reward -12 t: 1\nstep 2 reward 17 t: 3", "t=2000"},
       {after_label, "temp 61 delta=-0.37 t: 1\ntemp 67 delta=0.41 t: 3", "t=2000"},
       {in_ms, "== Run 1 of 2 ==\n1 ms\n== Run 2 of 2 ==\n3 ms", "t=2000"}});
}

std::string repeated_lines(const std::string& lines, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += replace_all(lines, "#N", std::to_string(i)) + "\n";
  return all;
}

std::string figures_after(const std::string& one, const std::string& other) {
  return fmt::format(R"(figures after "{}" and after "{}", which may be rows)", one, other);
}

TEST_CASE("figures under headings that differ only in a symbol or a setting fail their cell") {
  check_faults_printed(
      {{in_ms, "+\n1 ms\n*\n9 ms", figures_after("+", "*")},
       {in_ms, "+\r\n1 ms\r\n*\r\n9 ms\r", figures_after("+", "*")},
       {in_ms, "== + ==\n1 ms\n2 ms\n== * ==\n9 ms", figures_after("== + ==", "== * ==")},
       {in_ms, "-- - --\n1 ms\n-- / --\n9 ms", figures_after("-- - --", "-- / --")},
       {in_ms, "<<\n-----\n1 ms\n>>\n-----\n9 ms", figures_after("<<", ">>")},
       {in_ms, "\u2211\n1 ms\n\u221A\n9 ms", figures_after("\u2211", "\u221A")},
       {in_ms, "sqrt\n1 ms\n+\n2 ms\nexp\n9 ms", figures_after("sqrt", "+")},
       {in_ms, "a + b\n1 ms\na * b\n9 ms", figures_after("a + b", "a * b")},
       {in_ms, "quality 75\nrun 1: 1 ms\nquality 90\nrun 1: 9 ms",
        figures_after("quality 75", "quality 90")}});
  check_figures_printed(
      {{R"(pattern: '^== (?<part>\S)|(\d+) ms')", "== + ==\n1 ms\n== * ==\n9 ms", "t:*=9, t:+=1"},
       {std::string(in_ms) + ", parts: false", "+\n1 ms\n*\n3 ms", "t=2000"},
       {in_ms, "+\nadd 1 ms\n*\nmultiply 9 ms", "t:add=1000, t:multiply=9000"},
       {in_ms, "=====\n1 ms\n-----\n2 ms\n+---+---+\n3 ms\n* * *\n4 ms\n...\n5 ms", "t=3000"},
       {in_ms, "[\n{\n1 ms\n},\n{\n3 ms\n}\n]", "t=2000"},
       {in_ms, "|\r/\r1 ms\n-\r\\\r3 ms", "t=2000"},
       {in_ms, "frame 1\n17 objects\n1 ms\nframe 2\n23 objects\n3 ms", "t=2000"}});
}

TEST_CASE("figures under plain headings that come unevenly are never pooled") {
  const std::string uneven = repeated_lines("small\n1 ms", 3) + repeated_lines("large\n9 ms", 5);
  check_faults_printed(
      {{in_ms, uneven, figures_after("small", "large")},
       {in_ms, uneven + "large", figures_after("small", "large")},
       {in_ms, "tiled\n1 ms\nfused\n9 ms\ntiled\n1 ms", figures_after("tiled", "fused")},
       {in_ms, "size 64\n1 ms\nsize 64\n1 ms\nsize 4096\n9 ms",
        figures_after("size 64", "size 4096")},
       {in_ms, "Loading small\n1 ms\nLoading large\n9 ms\nLoading large\n9 ms",
        figures_after("Loading small", "Loading large")},
       {in_ms, "small\nloading\n1 ms\nsaving\n1 ms\nsaving\n1 ms\nlarge\n9 ms",
        figures_after("small", "large")},
       {in_ms, "n=8\n1 ms\nfloat\nn=8\n2 ms\ndouble\nn=8\n9 ms", figures_after("float", "double")},
       {in_ms, repeated_lines("small\n1 ms", 6000) + repeated_lines("large\n9 ms", 7000),
        figures_after("small", "large")}});
  const std::string steps = repeated_lines("step #N", 10);
  check_figures_printed(
      {{in_ms, "small\n" + repeated_lines("1 ms", 3) + "large\n" + repeated_lines("9 ms", 5),
        "t:large=9000, t:small=1000"},
       {in_ms, "small\n" + steps + "1 ms\nlarge\n" + steps + "9 ms", "t:large=9000, t:small=1000"},
       {in_ms, repeated_lines("small\n1 ms\nlarge\n9 ms", 6000), "t:large=9000, t:small=1000"},
       {in_ms, "copy\n1 ms\ncopy done\nfill\n5 ms\nfill done\ncopy\n3 ms\ncopy done\nfill\n5 ms",
        "t:copy=2000, t:fill=5000"},
       {R"(pattern: '^(?<part>[a-z]+)$|(\d+) ms')", uneven, "t:large=9, t:small=1"}});
}

TEST_CASE("figures among a log's messages are samples of one figure") {
  check_figures_printed(
      {{in_ms,
        "My benchmark, version 2\nLoading the model\n1 ms\n2 ms\nSaving a checkpoint\n2 ms\n"
        "Evaluating\n2 ms\nSaving a checkpoint\n9 ms\nbye",
        "t=2000"},
       {in_ms, "Device: A\n1 ms\n[INFO] cache flushed\n2 ms\n[INFO] cache flushed\n9 ms", "t=2000"},
       {in_ms, "Device: A\n1 ms\nsum is 0.31\n2 ms\nsum is 0.47\n9 ms\nsum is 0.52", "t=2000"},
       {in_ms,
        "Device: A\n1 ms\nProcessed 100 items\n2 ms\nwaiting\n2 ms\nwaiting\n2 ms\n"
        "Processed 200 items\n9 ms",
        "t=2000"},
       {in_ms,
        "step 1 1 ms\nSaving model checkpoint to out/checkpoint-1\nstep 2 2 ms\n"
        "Saving model checkpoint to out/checkpoint-2\nstep 3 9 ms\n"
        "Saving model checkpoint to out/checkpoint-3",
        "t=2000"},
       {in_ms, "Starting.\n1 ms\nCheckpoint saved.\n3 ms", "t=2000"},
       {in_ms, "Device: A\n" + repeated_lines("warming up\n2 ms", 5), "t=2000"},
       {in_ms, repeated_lines("iteration #N\n17 objects\n2 ms", 20000), "t=2000"}});
}

TEST_CASE("the rest of a line tells apart rows that the pattern's part names alike") {
  const std::string sized = R"(pattern: '(?<part>\d+) t: (\d+)')";
  check_figures_printed({{sized, "copy 64 t: 1\nfill 64 t: 9\ncopy 256 t: 2\nfill 256 t: 20",
                          "t:256 copy=2, t:256 fill=20, t:64 copy=1, t:64 fill=9"},
                         {sized, "64 t: 1 (half)\n64 t: 9 (float)", "t:64 float=9, t:64 half=1"},
                         {sized, "copy 64 t: 1\nfill 256 t: 9", "t:256=9, t:64=1"},
                         {sized, "run 1: 64 t: 1\nrun 2: 64 t: 3", "t:64=2"},
                         {sized + ", parts: false", "copy 64 t: 1\nfill 64 t: 3", "t:64=2"},
                         {R"(pattern: '(?<part>\w+)=(\d+)')", "copy in=1 out=2\nfill in=3 out=9",
                          "t:in copy=1, t:in fill=3, t:out copy=2, t:out fill=9"},
                         {in_ms, "copy min 1 ms, max 2 ms\nfill min 3 ms, max 9 ms",
                          "t:copy min=1000, t:fill min=3000, t:max copy=2000, t:max fill=9000"}});
  check_faults_printed({{sized, "+ 64 t: 1\n* 64 t: 9", figures_after("+ 64 t:", "* 64 t:")}});
}

TEST_CASE("over a thousand different rows fail their cell, and as many repetitions don't") {
  const std::string too_many = "figures in or under more than 1000 different lines";
  check_faults_printed({{in_ms, repeated_lines("kernel_#N 2 ms", 1001), too_many},
                        {in_ms, repeated_lines("size=#N 2 ms", 1001), too_many},
                        {in_ms, repeated_lines("# size #N\n2 ms", 5000), too_many}});
  check_figures_printed(
      {{in_ms, repeated_lines("iteration #N: 2 ms", 5000), "t=2000"},
       {std::string(in_ms) + ", parts: false", repeated_lines("kernel_#N 2 ms", 1001), "t=2000"}});
}

TEST_CASE("a time of several terms is read whole") {
  check_figures_printed(
      {{after_label, "t: 1 s 100 ms", "t=1100000"},
       {in_ms, "1s100ms\n1 s 100 ms", "t=1100000"},
       {"pattern: 't: ([0-9.]+)'", "t: 1 s 100 ms", "t=1100000"},
       {after_label, "t: 2 minutes, 5 seconds", "t=125000000"},
       {after_label, "t: 1 hour, 2 minutes and 5.5 seconds", "t=3725500000"},
       {after_label, "t: 2s 5ms/step", "t=2000000"},
       {after_label, "t: 1.5 s 100 ms", "t=1500000"},
       {R"(pattern: 't: (\d+) ms +\d+ us', unit: ms)", "t: 2 ms  900 us", "t=2000"}});
  check_faults_printed({{after_label, "t: 2 ms 900 us", "a piece of \"2 ms 900 us\""},
                        {after_label, "t: 2 s, 5 ms", "a piece of \"2 s, 5 ms\""},
                        {after_label, "t: 2 s + 5 ms", "a piece of \"2 s + 5 ms\""},
                        {after_label, "t: 1h30", "a piece of \"1h30\""}});
}

TEST_CASE("a unit that stands further from its number is converted, or else fails its cell") {
  check_figures_printed(
      {{after_label, "t: 950 (\u00B1 10) us", "t=950"},
       {after_label, "t: 950 [940, 960] us", "t=950"},
       {after_label, "t: 950-980 us", "t=950"},
       {after_label, "t: 950 to 980 us", "t=950"},
       {after_label, "t: 950 | us", "t=950"},
       {after_label, "t: 950,\"us\"", "t=950"},
       {after_label, "t: 1.9 CPU seconds", "t=1900000"},
       {after_label, "t: 1.9 wall-clock seconds", "t=1900000"},
       {"pattern: 't: ([0-9.]+)', unit: GB/s", "t: 900 | MB/s", "t=0.9"},
       {after_label, "t: 950 | us North Site", "t=950", "SITE: North Site"},
       {after_label, "t: 3 | blur", "t=3000"},
       {after_label, "t: 3 | 4 ms", "t=3000"},
       {after_label, "t: 3 (total 5 s)", "t=3000"},
       {R"(pattern: 't: (\d+) \d+ us', unit: ms)", "t: 3 980 us", "t=3000"},
       {R"(pattern: 't: (\d+) \d+ (?<unit>\w+)', unit: ms)", "t: 3 980 us", "t=3"}});
  check_faults_printed({{after_label, "t: 950 | 980 us", "the unit \"us\" later in the line"},
                        {after_label, "t: 950 (10 runs) us", "the unit \"us\" later in the line"},
                        {after_label, "t: 2 CPU Sekunden", "the unit \"Sekunden\", which can't"}});
}

TEST_CASE("colour codes are no part of what a program prints") {
  check_figures_printed(
      {{"pattern: 't:.*?([0-9.]+)', unit: ms", "t: \033[32m7.5\033[0m ms", "t=7500"},
       {in_ms, "\033[1;38;5;208m7\033(B\033[m.5\033[0m ms", "t=7500"},
       {"pattern: '([0-9.]+)'", "\033]0;job 3\a\033[2K8 \033]8;;http://x/1\033\\", "t=8"}});
}

TEST_CASE("a printed unit is converted") {
  check_figures_printed(
      {{after_label, "t: 950 \u00B5s", "t=950"},
       {after_label, "t: 2s", "t=2000000"},
       {"pattern: 't: ([0-9.]+) ms', unit: ms", "t: 900 ms\nt: 1.2 s\nt: 1.3 s", "t=1200000"},
       {R"(pattern: 't: ([0-9.]+)\s*ms')", "t: 900 ms\nt: 1.2 s\nt: 1.3 s", "t=1200"},
       {"pattern: 't: ([0-9.]+) ms', unit: ms", "t: 2 ms\nt: 7 samples", "t=2000"},
       {in_ms, "2 ms\nin all 7 s", "t=2000"},
       {after_label, "t: 2 seconds", "t=2000000"},
       {after_label, "t: 40 ns/op", "t=0.04"},
       {after_label, "t: 2 min", "t=120000000"},
       {after_label, "t: 2 min 1.5 max 3", "t=2000"},
       {after_label, "t: 2 s=3", "t=2000"},
       {after_label, "t: 2 frames", "t=2000"},
       {"pattern: '([0-9.]+) ms', unit: us", "2 ms", "t=2000"},
       {"pattern: '([0-9.]+)', unit: GB/s", "900 MB/s", "t=0.9"},
       {"pattern: '([0-9.]+)', unit: Mitems/s", "items_per_second=1.2G/s", "t=1200"},
       {"pattern: '([0-9.]+)', unit: tokens/s", "1.2k tokens/s", "t=1200"},
       {"pattern: '([0-9.]+)'", "1.9 ms", "t=1900"},
       {"pattern: '([0-9.]+) kB'", "12 kB", "t=12"},
       {"pattern: '([0-9.]+) kB', unit: KiB", "12 kB", "t=12"},
       {R"(pattern: '(\w+) in (?<unit>\w+): (?<value>\S+)', unit: ms)", "blur in s: 2",
        "t=2000000"},
       {R"(pattern: 'time\((?<unit>\w+)\)|^([0-9.]+)', unit: ms)", "time(ns)\n500", "t=0.5"}});
}

TEST_CASE("the rows of a printed table are parts, and repetitions are samples") {
  check_figures_printed(
      {{in_ms, "size=1024 2 ms\nsize=4097 9 ms\nsize=1024 4 ms", "t:1024=3000, t:4097=9000"},
       {in_ms, "4 KB 1 ms\n1 MB 2 ms", "t:1MB=2000, t:4KB=1000"},
       {in_ms, "8 2 sum 0.1 1 ms\n16 4 sum 0.7 2 ms", "t:16=2000, t:8=1000"},
       {in_ms, "copy 64 1 ms\ncopy 256 2 ms\nfill 64 3 ms\nfill 256 4 ms",
        "t:copy 256=2000, t:copy 64=1000, t:fill 256=4000, t:fill 64=3000"},
       {in_ms, "640x480: 1 ms\n1920x1080: 2 ms", "t:1920x1080=2000, t:640x480=1000"},
       {in_ms, "1 ms for 1000 items\n2 ms for 10000 items", "t:10000=2000, t:1000=1000"},
       {in_ms, "min 1 ms, max 3 ms", "t:max=3000, t:min=1000"},
       {in_ms, "threads 1: 4 ms\nthreads 2: 2 ms", "t:1=4000, t:2=2000"},
       {in_ms, "iteration 1: 1 ms\niteration 2: 2 ms\niteration 3: 9 ms", "t=2000"},
       {in_ms, "step 100 loss 0.9 1 ms\nstep 200 loss 0.5 3 ms", "t=2000"},
       {in_ms, "[1/2] 1 ms\n[2/2] 3 ms (best so far)", "t=2000"},
       {in_ms, "1: 1 ms\n2: 3 ms", "t=2000"},
       {in_ms, "2026-01-05 10:00:01 a3f9c1d0 1 ms\n2026-01-05 10:00:08 77b0e2aa 3 ms", "t=2000"},
       {in_ms, "frame_8.png 10417 cycles 1 ms\nframe_16.png 10988 cycles 3 ms", "t=2000"},
       {std::string(in_ms) + ", parts: false", "size=1024 2 ms\nsize=4096 4 ms", "t=3000"},
       {R"(pattern: 'run (?<part>\d+): (?<value>\d+)')", "run 1: 5\nrun 2: 6", "t:1=5, t:2=6"},
       {R"(pattern: '^n = (?<part>\d+)|t: (\d+)')", "n = 7\nt: 5\nn = 9\nt: 6", "t:7=5, t:9=6"}});
}

TEST_CASE("numbered queries, and phases that count their steps anew, are parts") {
  const std::string phases =
      "Epoch #N\nTraining...\niter 0 5 ms\niter 1 5 ms\niter 2 5 ms\n"
      "Validating...\niter 0 4 ms\niter 1 4 ms";
  check_figures_printed({{in_ms, "Query 1: 9 ms\nQuery 2: 3 ms", "t:1=9000, t:2=3000"},
                         {in_ms, repeated_lines(phases, 2), "t:Training=5000, t:Validating=4000"}});
}

TEST_CASE("figures that differ widely and alike in each round are never pooled") {
  std::string many;
  for (int i = 1; i < 100; ++i) many += fmt::format("Query {}: {} ms\n", i, 1 + (i * 7 % 10));
  check_faults_printed(
      {{in_ms, "packed 0.53 MB in 5 ms\npacked 12.71 MB in 127 ms\npacked 103.42 MB in 1000 ms",
        R"(figures in "packed 103.42 MB in ... ms" that are 200.0 times those in "packed 0.53 MB)"},
       {in_ms, "5 ms for 0.53 MB\n90 ms for 12.71 MB", "figures in \"... ms for 12.71 MB"},
       {in_ms, "read 0.53 MB\n5 ms\nread 12.71 MB\n90 ms", "figures in \"read 12.71 MB"},
       {in_ms, "[1/3] 5 ms\n[2/3] 90 ms\n[3/3] 5 ms", "figures in \"[2/3]"},
       {in_ms, "request 1: 900 us\nrequest 1: 0.9 ms\nrequest 2: 9 ms", "figures in \"request 2"},
       {in_ms, repeated_lines("run #N: 0.53 MB 5 ms\nrun #N: 12.71 MB 90 ms", 3),
        "figures in \"run 0: 12.71 MB"},
       {in_ms, "Training.\nstep 1 50 ms\nstep 2 50 ms\nEvaluating.\nstep 3 9 ms\nstep 4 9 ms",
        "figures in \"Training."},
       {in_ms, many, "figures in \"Query"}},
      3);
  check_figures_printed(
      {{in_ms, "step 1: 5 ms\nstep 2: 90 ms\nstep 3: 5 ms", "t=5000"},
       {in_ms, "5 ms\n90 ms\n5 ms", "t=5000"},
       {in_ms, "request 1: 90 ms\nrequest 2: 5 ms\nrequest 3: 6 ms", "t=6000"},
       {after_label, "request 1 t: 990 ms\nrequest 2 t: 1.1 s\nrequest 3 t: 1 s", "t=1000000"},
       {in_ms, "step 1 5 ms\nSaving\nstep 2 90 ms\nDone\nstep 3 5 ms\nDone\nstep 4 5 ms", "t=5000"},
       {std::string(in_ms) + ", parts: false", "[1/3] 5 ms\n[2/3] 90 ms\n[3/3] 5 ms", "t=5000"}},
      3);
}

TEST_CASE("figures that differ widely but otherwise in each round are samples") {
  sandbox box;
  box.write_script("app", R"(echo >> rounds; n=$(wc -l < rounds)
for i in 1 2 3 4 5; do echo "request $i: $(( (i + n) % 5 * 10 + 1 )) ms"; done)");
  CHECK(box.sweep(program_experiment(
                      fmt::format("files: app, run: ./app, metrics: {{t: {{{}}}}}", in_ms), "",
                      "rounds: 5"))
            .status == 0);
  CHECK(box.query("SELECT metric FROM results WHERE decides") == words{"t"});
}

TEST_CASE("a training log is one figure, whichever remarks and totals it prints") {
  const auto keras = [](const std::string& outcomes, bool remarks_first) {
    std::string all;
    for (std::size_t i = 1; i <= outcomes.size(); ++i) {
      const std::string remark =
          fmt::format("Epoch {}: val_loss {}\n", i,
                      outcomes[i - 1] == '+' ? "improved from 0.61 to 0.43, saving model to best.h5"
                                             : "did not improve from 0.43");
      const std::string figure = "469/469 - loss: 0.3871 - 13 ms/step\n";
      all += fmt::format("Epoch {}/4\n", i) + (remarks_first ? remark + figure : figure + remark);
    }
    return all;
  };
  std::vector<printed_case> cases{
      {in_ms, "step 1 2 ms\nNew record!\nstep 2 2 ms\nlr is now 0.0037\nstep 3 2 ms", "t=2000"},
      {in_ms,
       "iteration 10/ 90 | consumed samples: 640 | 2 ms\n"
       "iteration 20/ 90 | consumed samples: 1280 | 2 ms\n"
       "iteration 30/ 90 | consumed samples: 1920 | 2 ms",
       "t=2000"},
      {in_ms, "gap 0.33\nstep 1 2 ms\ngap 0.25\nstep 2 2 ms\ngap 0.20\nstep 3 2 ms", "t=2000"},
      {in_ms, "step 1 size 64 1 ms\nstep 2 size 128 2 ms", "t:128=2000, t:64=1000"},
      {in_ms, "Step 1: load\n1 ms\nStep 2: sort\n2 ms", "t:load=1000, t:sort=2000"}};
  for (const char* outcomes : {"++++", "+++-", "+-+-", "++--", "+---"}) {
    for (const bool remarks_first : {true, false})
      cases.push_back({in_ms, keras(outcomes, remarks_first), "t=13000"});
  }
  check_figures_printed(cases, 3);
}

TEST_CASE("a name that follows its figure names that figure") {
  const std::string field = R"(pattern: '"ms": (\d+)', unit: ms)";
  const auto list = [](const std::string& first) {
    std::string all;
    for (const auto& [name, ms] : {std::pair("a", 1), std::pair("b", 2), std::pair("c", 3)})
      all += fmt::format("  {{\n{}    \"ms\": {},\n    \"name\": \"{}\"\n  }},\n", first, ms, name);
    return all;
  };
  const std::string wanted = "t:a=1000, t:b=2000, t:c=3000";
  check_figures_printed(
      {{field, list(""), wanted},
       {field, list("    \"device\": \"cpu\",\n"), wanted},
       {field, "\"name\": \"suite\",\n\"results\": [\n" + list("") + "],\n\"version\": 2", wanted},
       {field,
        R"({"all": [{"ms": 1, "name": "a"}, {"ms": 2, "name": "b"}, {"ms": 3, "name": "c"}]})",
        wanted},
       {field, R"([{"name": "a", "ms": 1}, {"name": "b", "ms": 2}, {"name": "c", "ms": 3}])",
        wanted},
       {in_ms, "1 ms\na\n2 ms\nb\n3 ms\nc", wanted},
       {in_ms, "1 ms a, 2 ms b, 3 ms c", wanted}});
}

TEST_CASE("a new row leaves the names of the others") {
  const std::string shapes = "M=128 N=128 K=64: 1 ms\nM=512 N=512 K=64: 2 ms\n";
  check_figures_printed(
      {{in_ms, shapes, "t:128 128 64=1000, t:512 512 64=2000"},
       {in_ms, shapes + "M=512 N=512 K=128: 3 ms",
        "t:128 128 64=1000, t:512 512 128=3000, t:512 512 64=2000"},
       {in_ms, "size 16 threads 1 1 ms\nsize 64 threads 1 2 ms\nsize 64 threads 8 3 ms",
        "t:16=1000, t:64 1=2000, t:64 8=3000"}});
}

TEST_CASE("rows that are named anew in each round fail their cell") {
  sandbox box;
  box.write_script("app", R"(echo "job$$a 1 ms"; echo "job$$b 2 ms")");
  CHECK(box.sweep(program_experiment(
                      fmt::format("files: app, run: ./app, metrics: {{t: {{{}}}}}", in_ms), "",
                      "rounds: 2"))
            .status == 1);
  CHECK_THAT(box.query("SELECT detail FROM cells").at(0), has_text("`parts: false`"));
}

TEST_CASE("a claim on a table's metric is about each row") {
  sandbox box;
  box.write("out", "n=16 1 ms\nn=32 2 ms\nn=64 9 ms\n");
  CHECK(box.sweep(program_experiment(
                      fmt::format("files: out, run: [cat, out], metrics: {{t: {{{}}}}}", in_ms), "",
                      "rounds: 3") +
                  "expect: [{claim: quick, metric: t, below: 5ms}]")
            .status == 1);
  CHECK(box.query("SELECT claim, verdict FROM claims ORDER BY 1") ==
        words{"quick (16)|holds", "quick (32)|holds", "quick (64)|fails"});
}

TEST_CASE("slower rows and a scaled unit regress in diff, --against and nightly") {
  const words largest{"time:1048576",   "time:1073741824", "time:16777216",
                      "time:268435456", "time:4194304",    "time:67108864"};
  const auto [folder, named, slower] = GENERATE_COPY(table<std::string, std::string, words>(
      {{"table-rows", "", largest},
       {"table-rows", "'^ *(?<part>[0-9]+) +float +(?<value>[0-9.]+)'", largest},
       {"scaled-unit", "", {"mean"}},
       {"scaled-unit", R"('\[\S+ \S+ (?<value>\S+) (?<unit>\S+)')", {"mean"}}}));
  CAPTURE(folder, named);
  const fs::path files = source_directory() / "tests/data/cases/more-files" / folder;
  std::string yaml = read(files / "e.yaml");
  if (!named.empty()) yaml.replace(yaml.find('\''), yaml.rfind('\'') + 1 - yaml.find('\''), named);
  repository box;
  box.write("src/e.yaml", yaml);
  box.write("src/out.txt", read(files / "before.txt"));
  box.commit("Before");
  const words nightly{"nightly", "src/e.yaml", "--target", "cpu"};
  REQUIRE(box.run(nightly).status == 0);

  box.write("src/out.txt", read(files / "after.txt"));
  const auto check = [&, &wanted = slower](const finished& done) {
    CHECK(done.status == 1);
    CHECK(box.columns(
              done,
              "SELECT metric FROM t WHERE verdict = 'regressed' AND decides = 'true' ORDER BY 1") ==
          wanted);
  };
  CHECK(box.run(nightly).status == 1);
  CHECK(box.query("SELECT metric FROM nightly_changes WHERE verdict = 'regressed' ORDER BY 1") ==
        slower);
  check(box.run({"diff", "1", "2", "--format", "csv"}));
  check(box.run({"run", "src/e.yaml", "--against", "HEAD", "--target", "cpu", "--format", "csv"}));
  box.commit("Slower");
  CHECK_THAT(box.run({"bisect", "src/e.yaml", "--good", "HEAD^", "--target", "cpu", "--metric",
                      std::string(whole_of(slower[0]))})
                 .out,
             has_text("Slower"));
}

}  // namespace
}  // namespace gpusweep::test
