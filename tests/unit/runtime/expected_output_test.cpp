#include "kernel_spec/expected_output.hpp"

#include <cmath>
#include <cstring>

#include "kernel_spec/contents.hpp"
#include "kernel_spec/coverage.hpp"
#include "sdk/workload/plausibility.hpp"
#include "support/catch.hpp"
#include "support/failure.hpp"

namespace gpusweep::sdk {
namespace {

using floats = std::vector<float>;

own_buffer image(std::uint64_t width, std::uint64_t rows, std::uint64_t stride,
                 role use = role::out) {
  own_buffer made;
  made.name = "y";
  made.type = {element_type::float32, 1, true};
  made.use = use;
  made.shape = {width, rows, stride * sizeof(float)};
  made.fill.most = 1;
  return made;
}

buffer_reader reader(const floats& values) {
  return [&values](std::size_t offset, std::size_t /*bytes*/) {
    return &values.at(offset / sizeof(float));
  };
}

std::string verdict(const own_buffer& shape, const floats& found, const floats& wanted,
                    const check_definition& check = {}) {
  try {
    expected_output(image(wanted.size(), 1, wanted.size()), reader(wanted), "simple", check,
                    {0, 1, true})
        .require_in(shape, reader(found));
    return "ok";
  } catch (const std::runtime_error& difference) {
    return difference.what();
  }
}

float poison() {
  float value = 0;
  std::memset(&value, poison_byte, sizeof(value));
  return value;
}

TEST_CASE("an output is compared within its tolerance, and without its padding") {
  CHECK(verdict(image(2, 2, 3), {1, 2, 99, 3, 4.00001F, 99}, {1, 2, 3, 4}) == "ok");
  CHECK(verdict(image(2, 2, 3), {1, 2, 99, 3.5F, 4, 99}, {1, 2, 3, 4}) ==
        "y[1][0] is 3.5, but simple gives 3; 1 of 4 compared values differ, the worst by 0.5 at "
        "y[1][0]; `atol: 1` would pass");
  check_definition loose;
  loose.atol = "0.5";
  CHECK(verdict(image(1, 1, 1), {3.5F}, {3}, loose) == "ok");
}

TEST_CASE("the default tolerance follows the output's size, and the advice on a mismatch passes") {
  CHECK(verdict(image(3, 1, 3), {0.002703236F, 1.2F, -0.8F}, {0.002703320F, 1.2F, -0.8F}) == "ok");
  CHECK_THAT(verdict(image(3, 1, 3), {2e-9F, 1e-9F, 1e-9F}, {1e-9F, 1e-9F, 1e-9F}),
             has_text("1 of 3 compared values differ"));
  CHECK_THAT(verdict(image(3, 1, 3), {1.01F, 2.25F, 3}, {1, 2, 3}),
             has_text("2 of 3 compared values differ, the worst by 0.25 at y[1]; `atol: 0.5`"));
  check_definition advised;
  advised.atol = "0.5";
  CHECK(verdict(image(3, 1, 3), {1.01F, 2.25F, 3}, {1, 2, 3}, advised) == "ok");
}

TEST_CASE("narrow reals have the bits that their formats define") {
  const auto bits = [](element_type type, double value) {
    std::uint16_t stored = 0;
    store_element(type, &stored, 0, value);
    return stored;
  };
  CHECK(bits(element_type::bfloat16, -2.5) == 0xC020);
  CHECK(bits(element_type::float16, 65504) == 0x7BFF);
  CHECK(bits(element_type::float8_e4m3, 448) == 0x7E);
  CHECK(bits(element_type::float8_e4m3, 1.0 / 512) == 0x01);
  CHECK(bits(element_type::float8_e5m2, 57344) == 0x7B);
  for (const element_type type : {element_type::float8_e4m3, element_type::float8_e5m2,
                                  element_type::bfloat16, element_type::float16}) {
    std::size_t changed = 0;
    for (unsigned all = 0; all < 1U << 8 * size_of(type); ++all) {
      const double value = load_element(type, &all, 0);
      changed += std::isfinite(value) && bits(type, value) != all ? 1U : 0U;
    }
    CHECK(changed == 0);
  }
}

TEST_CASE("an output that is mostly unwritten is found, but one that equals the poison is not") {
  const own_buffer output = image(1024, 1, 1024);
  floats first(1024, poison());
  floats second(1024, 0);
  std::fill_n(first.begin(), 256, 1);
  std::fill_n(second.begin(), 256, 1);
  const coverage found(output, reader(first));
  REQUIRE(found.is_doubtful());
  CHECK_THROWS_WITH(found.verdict(reader(second), 256),
                    has_text("only 256 of the 1024 values of y are written, by 256 threads"));
  CHECK_THAT(found.verdict(reader(second), 1024), has_text("most of y is never written"));
  CHECK(found.verdict(reader(first), 256).empty());
  CHECK(!coverage(output, reader(second)).is_doubtful());
}

TEST_CASE("a rate is questioned only if neither the memory nor the cache can give it") {
  device_facts device;
  device.peak_bytes_per_second = 1e12;
  device.l2_bytes = 40000000;
  device.sm_count = 100;
  device.sm_cycles_per_second = 1e9;
  CHECK(doubt_about_rate(1e9, 1000, device).empty());
  CHECK(doubt_about_rate(3e7, 10, device).empty());
  CHECK_THAT(doubt_about_rate(1e9, 346, device), has_text("this device's memory"));
  CHECK_THAT(doubt_about_rate(3e7, 1, device), has_text("this device's cache"));
}

TEST_CASE("an element that was never written is wrong") {
  CHECK_THAT(verdict(image(2, 1, 2), {1, poison()}, {1, 2}),
             has_text("y[1] is ") && has_text("never written"));
  CHECK_THAT(verdict(image(2, 1, 2), {1, poison()}, {1, std::nanf("")}), has_text("never written"));
}

TEST_CASE("a reference that writes nothing checks nothing, and says so") {
  CHECK_THAT(verdict(image(1, 1, 1), {1}, {poison()}), has_text("nothing can be checked"));
}

TEST_CASE("partial sums are compared by their total") {
  check_definition of_sums;
  of_sums.of_sums = true;
  CHECK(verdict(image(3, 1, 3), {1, 2, 3}, {6}, of_sums) == "ok");
  CHECK(verdict(image(3, 1, 3), {1, 2, 4}, {6}, of_sums) ==
        "the sum of y is 7, but simple gives 6; `atol: 2` or `rtol: 0.5` would pass");
}

TEST_CASE("random contents depend on the seed and the name, not on the pitch") {
  const auto contents = [](const own_buffer& buffer, std::uint32_t seed) {
    floats values(buffer.shape.bytes() / sizeof(float));
    contents_of(buffer, seed).write(values.data(), buffer.shape.bytes());
    return values;
  };
  const floats packed = contents(image(2, 2, 2, role::in), 1);
  const floats padded = contents(image(2, 2, 3, role::in), 1);
  CHECK(packed == floats{padded[0], padded[1], padded[3], padded[4]});
  CHECK(packed != contents(image(2, 2, 2, role::in), 2));
}

TEST_CASE("unseen inputs from a formula differ in their last digits, except for whole numbers") {
  pipeline kernel;
  kernel.buffers = {image(64, 1, 64, role::in)};
  kernel.buffers[0].fill.of_index = [](std::uint64_t i) { return static_cast<double>(i) / 2; };
  const auto contents = [&](std::uint32_t seed) {
    floats values(64);
    descriptor_of(kernel).arguments[0].contents(seed).write(values.data(), 64 * sizeof(float));
    return values;
  };
  CHECK(contents(0) == contents(7));
  const floats unseen = contents(first_unseen_seed);
  CHECK(unseen != contents(first_unseen_seed + 1));
  for (std::size_t i = 0; i < unseen.size(); ++i)
    CHECK(std::fabs(unseen[i] - contents(0)[i]) <= (i % 2 == 0 ? 0 : 4e-5F * unseen[i]));
}

TEST_CASE("a host function with only fixed whole numbers gets them in another order") {
  using ints = std::vector<int>;
  pipeline kernel;
  kernel.has_call = true;
  kernel.buffers = {image(1000, 1, 1000, role::in)};
  kernel.buffers[0].type.element = element_type::int32;
  const auto contents = [&](std::uint32_t seed) {
    ints values(1000);
    descriptor_of(kernel).arguments[0].contents(seed).write(values.data(), 1000 * sizeof(int));
    return values;
  };
  kernel.buffers[0].fill.of_index = [](std::uint64_t i) { return static_cast<double>(i * 7 % 16); };
  CHECK(contents(first_unseen_seed) != contents(0));
  CHECK(std::ranges::is_permutation(contents(first_unseen_seed), contents(0)));

  kernel.buffers[0].fill.of_index = [](std::uint64_t i) { return static_cast<double>(i); };
  const ints offsets = contents(first_unseen_seed);
  CHECK(offsets != contents(0));
  CHECK((std::ranges::is_sorted(offsets) && offsets.front() == 0 && offsets.back() == 999));

  kernel.buffers.push_back(image(4, 1, 4, role::in));
  CHECK(contents(first_unseen_seed) == contents(0));
}

TEST_CASE("the two halves of a range of whole numbers share no value") {
  pipeline kernel;
  kernel.buffers = {image(1000, 1, 1000, role::in)};
  own_buffer& input = kernel.buffers[0];
  input.reset = reset_rule::if_remembered;
  CHECK(contents_from_half(kernel, true, 1).empty());
  input.type.element = element_type::int32;
  input.fill.least = 10;
  input.fill.most = 41;
  std::set<int> all;
  for (const bool first : {true, false}) {
    std::vector<int> values(1000);
    contents_from_half(kernel, first, 1).at(0).write(values.data(), 1000 * sizeof(int));
    CHECK(std::set<int>(values.begin(), values.end()).size() == 16);
    all.insert(values.begin(), values.end());
  }
  CHECK((all.size() == 32 && *all.begin() == 10 && *all.rbegin() == 41));
}

TEST_CASE("a write beyond an output's end is wrong") {
  pipeline kernel;
  kernel.buffers = {image(2, 1, 2)};
  const kernel_descriptor described = descriptor_of(kernel);
  std::vector<unsigned char> bytes(8 + described.arguments[0].guard_bytes,
                                   described.arguments[0].guard_byte());
  const auto read = [&](std::size_t /*argument*/, std::size_t offset, std::size_t /*count*/) {
    return &bytes.at(offset);
  };
  CHECK_NOTHROW(check_guards(described, read));
  bytes[9] = 0;
  CHECK_THROWS_WITH(check_guards(described, read),
                    "the kernel wrote beyond the end of y, to element 2 of 2");
}

}  // namespace
}  // namespace gpusweep::sdk
