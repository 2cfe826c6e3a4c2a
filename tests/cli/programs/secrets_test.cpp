// What must stay out of all that is stored or passed on. Every secret here is made up, and holds
// "canary".
#include <csignal>

#include "store/upgrade/backup.hpp"
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

void check_no_canary(const std::string& where, const std::string& text) {
  const std::size_t at = lower(text).find("canary");
  CAPTURE(where);
  CHECK((at == std::string::npos ? "" : text.substr(at - std::min<std::size_t>(at, 40), 100))
            .empty());
}

void check_no_canary_in(sandbox& box, const words& command) {
  const finished done = box.run(command);
  check_no_canary(command[0], done.out + done.err);
}

// The database as bytes, and all that is made from it.
void check_nothing_leaks(sandbox& box) {
  for (const words& command : std::vector<words>{{"export", "--format", "json"},
                                                 {"export", "--format", "csv"},
                                                 {"show", "--environment"},
                                                 {"show", "--format", "markdown"},
                                                 {"diff", "1", "2", "--format", "markdown"},
                                                 {"report", "-o", "report.html"}})
    check_no_canary_in(box, command);
  for (const char* file : {"gpusweep.db", "gpusweep.db-wal", "report.html", "told",
                           "reports/report.html", "reports/nightly.md", "reports/nightly.xml"}) {
    if (fs::exists(box.path(file))) check_no_canary(file, read(box.path(file)));
  }
  for (const fs::path& each : backups_of(box.path("gpusweep.db")))
    check_no_canary(each, read(each));
}

TEST_CASE("no secret in a failed program's output or in the environment is stored or passed on") {
  const std::string step = GENERATE("run: ./app", "build: ./app, run: 'true'");
  sandbox box;
  box.env["CI_JOB_TOKEN"] = "canary-of-the-job";
  box.env["PGPASSWORD"] = "first-canary-line\nsecond-canary-line";
  box.env["CUDA_LICENSE_SERVER"] = "canary.example.org";
  box.env["CUDA_VISIBLE_DEVICES"] = "GPU-0f3a,GPU-77c1";
  box.configure(
      "nightly: {on_regression: cat >told}\n"
      "targets: {board: {backend: cpu, env: {DEPLOY_KEY: canary-of-the-target}}}");
  box.write_script("app", R"(echo "$PGPASSWORD"
echo "login $CI_JOB_TOKEN $DEPLOY_KEY $HF_TOKEN $CUSTOMER $CUDA_LICENSE_SERVER" >&2
echo "ghp_canary0123456789abcdefghijklmnopqr at https://me:canary@example.org/x" >&2
echo "Authorization: Bearer canary0123456789, password=canary99" >&2
printf 'can\033[1mary-of-the-job was refused\n' >&2; exit 1)");
  box.write("e.yaml", program_experiment("files: app, " + step +
                                         ", env: {HF_TOKEN: canary-1, CUSTOMER: 'Canary Inc'}"));
  for (int night = 0; night < 2; ++night) check_no_canary_in(box, {"nightly", "e.yaml"});
  check_nothing_leaks(box);
  CHECK_THAT(read(box.path("told")), has_text("was refused"));
  CHECK_THAT(box.query("SELECT detail FROM cells").at(0),
             has_text("login *** *** *** *** *** / *** at https://***@example.org/x / "));
  CHECK(box.query("SELECT DISTINCT value FROM environment WHERE key = 'CUDA_VISIBLE_DEVICES'") ==
        words{"GPU-0f3a,GPU-77c1"});
}

TEST_CASE("a secret that the limit of the output's end cuts is masked") {
  sandbox box;
  box.env["API_TOKEN"] = "0123456789abcdef0123456789-ZQX";
  // The last 300 bytes of a line are quoted, and the last 8192 of a stream are kept.
  box.write_script("app", R"(printf "%s%0$1d" "$API_TOKEN" 0; exit 1)");
  box.sweep(program_experiment("files: app, run: [./app, '{n}'], parameters: n", "n: [296, 8188]"));
  const words stored = box.query("SELECT detail FROM cells UNION ALL SELECT data FROM attachments");
  CHECK(stored.size() == 4);
  for (const std::string& each : stored) CHECK_THAT(each, !has_text("ZQX"));
}

TEST_CASE("a hook's output and a comparison's comment hold no secret") {
  repository box;
  box.env["GH_TOKEN"] = "canary-of-the-job";
  box.write("src/app", "echo $GH_TOKEN >&2; exit 1");
  check_no_canary_in(box, {"run", "app.yaml", "--against", "HEAD", "--target", "cpu", "--format",
                           "markdown", "--junit", "against.xml"});
  CHECK_THAT(read(box.path("against.xml")), has_text("its last output was: ***"));
  box.configure(
      "targets: {board: {backend: cpu, before: 'echo $GH_TOKEN $SITE; false', env: {SITE: "
      "canary-site}}}");
  check_no_canary_in(box, {"nightly", "app.yaml"});
  CHECK_THAT(read(box.path("reports/nightly.xml")), has_text("status 1: *** ***"));
  check_nothing_leaks(box);
}

TEST_CASE("values of env stay out of the stored file however they are written") {
  sandbox box;
  const std::string yaml = R"(plugin: command
command:
  run: [sh, -c, 'echo "$A|$B|$C|$D|$E|$F|$G" >$OUT', https://me:canary@example.org]
  parameters: {n: 7}
  ENV:
    <<: {A: &shared canary one}
    B: *shared # the same
    C: |
      canary
      three
    D: "canary \"4\""
    E: 'canary''s
      five'
    F: "{n}"
    G: 8
measure: {rounds: 1}
)";
  box.env["OUT"] = box.path("out");
  REQUIRE(box.sweep(yaml).status == 0);
  CHECK(read(box.path("out")) ==
        "canary one|canary one|canary\nthree\n|canary \"4\"|canary's five|7|8\n");
  check_nothing_leaks(box);
  CHECK_THAT(
      box.query("SELECT text FROM experiments").at(0),
      has_text("B: *shared # the same\n    C: hidden-") && has_text("F: \"{n}\"\n    G: 8\n"));
  CHECK(box.run({"explain"}).status == 0);
}

TEST_CASE("secrets in arguments, comments and rows' names aren't stored") {
  sandbox box;
  box.write_script("app", R"(echo "$MODEL 1 ms"; echo "$OTHER 2 ms")");
  REQUIRE(box.sweep(R"(plugin: command
command:
  files: app
  build: ['true', '--password', 'canary one']
  run:
    - ./app
    - --token
    - canaryword
  env:
    MODEL: canary_first
    # customer: Canary Inc
    OTHER: canary_second # API_KEY: canary
  # Note: this stays
  metrics: {t: {pattern: '([0-9.]+) ms', unit: ms}}
measure: {rounds: 1}
)")
              .status == 0);
  check_nothing_leaks(box);
  CHECK(box.query("SELECT value FROM results WHERE decides ORDER BY 1") ==
        words{"1000.0", "2000.0"});
  CHECK_THAT(box.query("SELECT text FROM experiments").at(0), has_text("# Note: this stays"));
  CHECK(box.run({"explain"}).status == 0);
}

TEST_CASE("a line is masked before a row's or a heading's name is cut from it") {
  const auto [script, pattern] = GENERATE(table<std::string, std::string>(
      {{"echo postgres://app:canary1@db1/app t: 1; echo redis://cache t: 2", ""},
       {"for i in 1 2; do echo == https://me:canary$i@host ==; echo t: $i; done", ""},
       {"for i in 1 2; do echo password=canary$i t: $i; done", ""},
       {"for i in 1 2; do echo + client --token canary$i; echo t: $i; done", ""},
       {"for i in 1 2; do printf '# %0230d ftp://me:canary%d-%040d@h\\n' 0 $i 0; echo t: $i; done",
        ""},
       {"echo $CUSTOMER t: 1; echo Example demo t: 2", ""},
       {"echo $SITE t: 1; echo North t: 2", ""},
       {"echo t: 1 $SITE; echo t: 2 North", ""},
       {"for i in 1 2; do echo ftp://me:canary$i@host t: $i; done", R"(:(?<part>\w+)@host )"},
       {"for i in 1 2; do echo password=canary$i; echo t: $i; done", R"(=(?<part>\w+)|)"}}));
  CAPTURE(script);
  sandbox box;
  box.configure("targets: {board: {backend: cpu, env: {SITE: 'Canary Wharf (North)'}}}");
  box.write_script("app", replace_all(script, "==", "'=='"));
  box.write("e.yaml", program_experiment(fmt::format(
                          "files: app, run: ./app, env: {{CUSTOMER: 'Example canary0 (EU)'}}, "
                          "metrics: {{t: {{pattern: '{}t: ([0-9.]+)', unit: ms}}}}",
                          pattern)));
  check_no_canary_in(box, {"nightly", "e.yaml"});
  check_nothing_leaks(box);
  CHECK(box.query("SELECT value FROM results WHERE decides AND run_id = 1 ORDER BY 1") ==
        words{"1000.0", "2000.0"});
}

TEST_CASE("a row keeps its name when the secret in it changes") {
  sandbox box;
  box.write_script("app", "echo https://me:$PART@a t: 1; echo https://me:$PART@b t: 2");
  for (const char* value : {"canary1", "canary2"}) {
    box.env["PART"] = value;
    box.sweep(program_experiment(R"(files: app, run: ./app, metrics: {t: {pattern: 't: (\d+)'}})"));
  }
  CHECK(box.query("SELECT metric, count(*) FROM results WHERE decides GROUP BY 1") ==
        words{"t://***@a|2", "t://***@b|2"});
}

TEST_CASE("an error about a printed figure quotes no piece of a secret") {
  const std::string pattern = GENERATE(R"(me:(\w+))", R"(t: (\d+))", R"(n=(\d+))");
  sandbox box;
  box.write_script("app",
                   "echo ftp://me:canary1@h + n=1; echo ftp://me:canary1@h / n=2; echo t: 1 $SITE");
  box.sweep(
      program_experiment(fmt::format("files: app, run: ./app, env: {{SITE: Canary Wharf}}, "
                                     "metrics: {{t: {{pattern: '{}', unit: ms}}}}",
                                     pattern)));
  CHECK_THAT(box.query("SELECT detail FROM cells").at(0), has_text("the pattern of t found"));
  CHECK_THAT(box.query("SELECT detail FROM cells").at(0), !has_text("anary"));
}

TEST_CASE("credentials in headers, options and URLs are masked in a failed program's output") {
  sandbox box;
  box.env["DATABASE_URL"] = "postgres://me:canary%21pw@db.invalid/x";
  box.write_script("app",
                   R"(echo "Authorization: Token canary0123"; echo "Cookie: a=1; session=canary"
echo "curl -u me:canary1 https://h.invalid/?sig=canary%2F1&v=2 ['--password', 'canary2']"
echo "refused $2 and" 'canary!pw'; exit 1)");
  box.sweep(program_experiment("files: app, run: [./app, --token, canary-3]"));
  check_nothing_leaks(box);
  CHECK_THAT(box.query("SELECT detail FROM cells").at(0), has_text("refused *** and ***"));
}

TEST_CASE("an error about a value of env doesn't quote it") {
  sandbox box;
  const finished done =
      box.sweep(program_experiment("run: 'true', env: {API_TOKEN: 'ab{canary}cd'}"));
  CHECK(done.status == 2);
  CHECK_THAT(done.err, has_text("API_TOKEN has a word in braces") && !has_text("canary"));
}

TEST_CASE("an import masks names and parameters, and keeps them apart") {
  sandbox box;
  box.write("h.json", R"({"results": [{"times": [1, 2], "command":
    "tool --api-key=canary123 ghp_canary0123456789abcdefgh https://me:canary@h.invalid"}]})");
  box.write("p.csv",
            "experiment,target,url,metric,unit,value\n"
            "e,t,https://me:canary1@h.invalid,m,us,1\ne,t,https://me:canary2@h.invalid,m,us,2\n");
  for (const char* file : {"h.json", "p.csv"}) check_no_canary_in(box, {"import", file});
  check_nothing_leaks(box);
  CHECK(box.query("SELECT experiment FROM cells WHERE run_id = 1") ==
        words{"tool --api-key=*** *** https://***@h.invalid"});
  CHECK(box.query("SELECT value FROM results WHERE run_id = 2 ORDER BY 1") == words{"1.0", "2.0"});
}

TEST_CASE("a hidden variable that changes is a change of the environment") {
  sandbox box;
  for (const char* value : {"canary-1", "canary-1", "canary-2"}) {
    box.env["CUDA_SITE"] = value;
    box.sweep(program_experiment(fmt::format("run: 'true', env: {{SITE: {}}}", value)));
  }
  CHECK_THAT(box.run({"diff", "1", "2"}).out, !has_text("CUDA_SITE") && !has_text("file of"));
  CHECK_THAT(box.run({"diff", "2", "3"}).out,
             has_text("CUDA_SITE") && has_text("file of sweep") && !has_text("canary"));
}

TEST_CASE("a run resumes with the values of env that it didn't store") {
  sandbox box;
  box.env["LOG"] = box.path("log");
  box.write_script("app", R"(echo "$API_KEY" >>"$LOG"; [ $(wc -l <"$LOG") != 2 ] || sleep 600)");
  const std::string yaml =
      program_experiment("files: app, run: ./app, env: {API_KEY: 'canary 1'}", "", "rounds: 3");
  box.write("sweep.yaml", yaml);
  const pid_t running = box.start({"run", "sweep.yaml", "--target", "cpu"});
  REQUIRE(eventually([&] { return read(box.path("log")) == "canary 1\ncanary 1\n"; }));
  kill(running, SIGINT);
  CHECK(box.finish(running).status != 0);

  box.write("sweep.yaml", replace_all(yaml, "canary 1", "canary 2"));
  CHECK_THAT(box.run({"run", "--resume", "1"}).err,
             has_text("sweep.yaml: the value that line 2 had"));
  const bool names_file = GENERATE(false, true);
  box.write("sweep.yaml", names_file ? yaml : "# edited since\n" + yaml);
  CHECK(box.run(names_file ? words{"run", "sweep.yaml", "--resume", "1"}
                           : words{"run", "--resume", "1"})
            .status == 0);
  CHECK(read(box.path("log")) == "canary 1\ncanary 1\ncanary 1\ncanary 1\n");
  check_nothing_leaks(box);
}

TEST_CASE("no value of env shows in ps") {
  sandbox box;
  box.configure(fmt::format("targets: {{board: {{backend: cpu, env: {{{}}}}}}}", far_variable));
  check_variables_stay_out_of_ps(box, "board");
}

TEST_CASE("what an earlier release stored of the environment isn't passed on") {
  sandbox box;
  fs::copy_file(source_directory() / "tests/data/formats/2.db", box.path("gpusweep.db"));
  const char* add_variable =
      "UPDATE _text SET text = text || char(10) || '---' || char(10) || "
      "'command: {env: {MINE: canary-of-mine}}' WHERE id IN (SELECT text FROM _experiment)";
  for (const char* change :
       {"INSERT INTO _fact SELECT id, 'CUDA_SITE', 'canary-site-' || id FROM _run", add_variable,
        "UPDATE _attempt SET detail = 'refused canary-of-mine, MY_TOKEN=canary123'",
        "UPDATE _attachment SET name = 'log', data = CAST('http://me:canary@host' AS BLOB)",
        "UPDATE _change SET evidence = 'CUDA_SITE went from canary-site-1 to -'"})
    CHECK(box.query(change).empty());
  fs::copy_file(box.path("gpusweep.db"), box.path("gpusweep.db.format2.bak"));
  const words results = box.query("SELECT * FROM results");
  check_nothing_leaks(box);
  for (const char* name : {"gpusweep.db.format2.bak", "gpusweep.db.format2.2.bak"}) {
    CHECK(box.query("PRAGMA user_version", name) == words{"2"});
    CHECK(box.query("SELECT * FROM results", name) == results);
  }
  CHECK(box.query("SELECT DISTINCT detail FROM cells") == words{"refused ***, MY_TOKEN=***"});
  CHECK(box.query("SELECT DISTINCT value FROM environment WHERE key = 'CUDA_SITE'").size() ==
        box.query("SELECT id FROM runs").size());
}

TEST_CASE("the upgrade masks the names and parameters that an earlier release imported") {
  sandbox box;
  const std::string header = "experiment,run,started_at,target,metric,unit,value,url,n\n";
  const auto row = [](int day, const std::string& secret) {
    return fmt::format(
        "get --token {1},r{0},2026-01-0{0},lab,t token={1},us,{0},https://me:{1}@host,7\n", day,
        secret);
  };
  // The file gets format 2's schema, and the rows of an import that masked nothing.
  REQUIRE(box.import(replace_all(replace_all(header + row(1, "canary-1") + row(2, "canary-2"),
                                             "token", "t0ken"),
                                 "://", "_//"),
                     {"--db", "plain.db"})
              .status == 0);
  fs::copy_file(source_directory() / "tests/data/formats/2.db", box.path("gpusweep.db"));
  std::string script = "ATTACH 'plain.db' AS plain;";
  for (const std::string& table :
       box.query("SELECT name FROM sqlite_master WHERE type = 'table'")) {
    const std::string columns =
        join(box.query(fmt::format("SELECT name FROM pragma_table_info('{}')", table)), ", ");
    script += fmt::format("DELETE FROM main.{0}; INSERT INTO main.{0} SELECT {1} FROM plain.{0};",
                          table, columns);
  }
  for (const char* place : {"_experiment.name", "_series.metric", "_cell.experiment", "_cell.key",
                            "_cell.settings", "_cell.params"}) {
    const words names = split(place, '.');
    script += fmt::format(
        "UPDATE main.{0} SET {1} = replace(replace({1}, 't0ken', 'token'), '_//', '://');",
        names[0], names[1]);
  }
  box.write("script.sql", script);
  REQUIRE(box.shell("sqlite3 -bail gpusweep.db <script.sql").status == 0);
  REQUIRE(box.query("SELECT * FROM results WHERE cell LIKE '%://me:canary%'").size() == 2);

  check_nothing_leaks(box);
  REQUIRE(box.import(header + row(3, "canary-3")).status == 0);
  CHECK(box.query("SELECT group_concat(run_id), sum(value), experiment, metric FROM results "
                  "GROUP BY experiment, cell, metric") ==
        words{"1,2,3|6.0|get --token ***|t token=***"});
  CHECK(box.query("SELECT value FROM latest") == words{"3.0"});
  CHECK(box.query("PRAGMA foreign_key_check").empty());
}

TEST_CASE("an earlier release's export is imported without its secrets") {
  sandbox box;
  box.env["CUDA_SITE"] = "HERE";
  box.sweep(program_experiment("run: [sh, -c, 'echo $SITE; false'], env: {SITE: HERE}"));
  box.write("old.json",
            replace_all(box.run({"export", "--format", "json"}).out, "HERE", "canary-site"));
  box.env.erase("CUDA_SITE");
  REQUIRE(box.run({"import", "old.json", "--db", "other.db"}).status == 0);
  check_no_canary("other.db", read(box.path("other.db")));
  CHECK_THAT(box.query("SELECT detail FROM cells", "other.db").at(0), has_text("was: ***"));
}

TEST_CASE("users' text mentions nobody in a comment or in nightly.md") {
  repository box;
  box.commit("Fix #12 for @team");
  box.write("src/app", "echo 'ask @ops, see !7' >&2; exit 1");
  const finished done =
      box.run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu", "--format", "markdown"});
  CHECK_THAT(done.out, has_text("Fix `#12` for `@team") && has_text("ask `@ops,` see `!7"));
  box.run({"nightly", "app.yaml", "--target", "cpu"});
  CHECK_THAT(read(box.path("reports/nightly.md")), has_text("ask `@ops,` see `!7"));
}

}  // namespace
}  // namespace gpusweep::test
