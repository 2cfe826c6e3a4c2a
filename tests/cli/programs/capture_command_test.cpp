// `capture`, and the experiments that it writes, as far as they go without a GPU.
#include "base/packed_data.hpp"
#include "engine/capture/capture_folder.hpp"
#include "engine/capture/launch_choice.hpp"
#include "support/diagnosed_programs.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("capture takes a typical launch of each size, of the kernels with most of the time") {
  traced_launches traced{{"hot", "rare"}, {}};
  std::int64_t now = 0;
  const auto launch = [&](std::size_t kernel, std::int64_t blocks, std::int64_t time_ns) {
    traced.all.push_back({kernel, 0, now, blocks, 32, now, now + time_ns});
    now += time_ns;
  };
  for (const int time_ns : {100, 900, 10, 100, 100}) launch(0, 8, time_ns);
  launch(0, 4, 50);
  launch(1, 8, 20);
  const std::vector<chosen_kernel> chosen = choose_launches(traced, "", std::nullopt);
  REQUIRE(chosen.size() == 1);
  REQUIRE(chosen[0].launches.size() == 2);
  CHECK(chosen[0].launches[0].earlier == 3);
  CHECK(chosen[0].launches[1].blocks == 4);
  CHECK(choose_launches(traced, "h?t", 2).at(0).launches.at(0).time_ns == 900);
  CHECK_THROWS_WITH(choose_launches(traced, "rare", 2), has_text("hot (6), rare (1)"));
}

TEST_CASE("capture lists what ran if nothing matches, and fails where it took nothing") {
  SKIP_WITHOUT_TRACING();
  sandbox_with_cupti box;
  const finished other = box.run(
      {"capture", "--target", "cpu", "--kernel", "blur", "--", habits_program(), "streams"});
  CHECK(other.status == 2);
  CHECK_THAT(other.err, has_text("These kernels ran") && has_text("step ("));
  const finished taken = box.run({"capture", "--target", "cpu", "--", habits_program(), "streams"});
  CHECK(taken.status == 1);
  CHECK_THAT(taken.out, has_text("failed"));
  CHECK(!fs::exists(box.path("captured/step.yaml")));
}

TEST_CASE("a capture's experiment is planned, and says what is missing or damaged") {
  sandbox box;
  taken_launches one{
      {"_Z4copyPKfPf", 90, {{}}},
      {{"code", "cubin"}, {"in", std::string(64, 'a')}, {"out", std::string(64, 'b')}}};
  protocol::captured_launch& launch = one.kernel.launches[0];
  launch.code = "code";
  launch.regions = {
      {.name = "in", .bytes = 64, .before = "in", .after = "", .addresses = {}, .image = {}},
      {.name = "out", .bytes = 64, .before = "", .after = "out", .addresses = {}, .image = {}}};
  for (const std::uint64_t each : {0, 1})
    launch.arguments.push_back({std::string(8, '\0'), {{0, each, 0}}});
  taken_launches all;
  add_launch(one, all);
  const capture_folder folder(box.path("captured"));
  folder.write("copy", all, true);
  box.write("captured/copy.yaml", folder.kernels_text("copy", nullptr) +
                                      "matrix: {kernel: copy, memory: [device, zero_copy]}\n");
  CHECK_THAT(box.run({"plan", "captured"}).out, has_text("2 cells"));
  CHECK(box.shell("git init -q && git add captured && git ls-files").out ==
        "captured/.gitignore\ncaptured/copy.yaml\n");

  fs::remove_all(box.path("captured/data"));
  CHECK_THAT(box.run({"plan", "captured"}).err, has_text("copy.yaml:3") && has_text("is missing"));
  box.write("captured/copy.capture", protocol::text_of(all.kernel).substr(0, 60));
  CHECK_THAT(box.run({"plan", "captured"}).err, has_text("cut short or damaged"));
  fs::remove(box.path("captured/copy.capture"));
  CHECK_THAT(box.run({"plan", "captured"}).err, has_text("Git ignores captures"));
}

TEST_CASE("packed data of several pieces is read back, and its digest sees each piece") {
  const temporary_directory folder;
  std::string bytes(40 << 20, 'a');
  const std::string digest = digest_of_data(bytes);
  bytes[30 << 20] = 'b';
  CHECK(digest_of_data(bytes) != digest);
  folder.write("data", packed(bytes));
  CHECK(fs::file_size(folder.path("data")) < bytes.size() / 100);
  const bool is_same = read_packed(folder.path("data"), bytes.size()) == bytes;
  CHECK(is_same);
}

}  // namespace
}  // namespace gpusweep::test
