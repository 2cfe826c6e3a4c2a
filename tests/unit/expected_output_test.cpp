#include "kernel_spec/expected_output.hpp"

#include <cmath>
#include <cstring>

#include "kernel_spec/contents.hpp"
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
        "y[1][0] is 3.5, but simple gives 3");
  check_definition loose;
  loose.atol = "0.5";
  CHECK(verdict(image(1, 1, 1), {3.5F}, {3}, loose) == "ok");
}

TEST_CASE("an element that was never written is wrong") {
  CHECK_THAT(verdict(image(2, 1, 2), {1, poison()}, {1, 2}),
             has_text("y[1] is ") && has_text("never written"));
  CHECK_THAT(verdict(image(2, 1, 2), {1, poison()}, {1, std::nanf("")}), has_text("never written"));
}

TEST_CASE("a reference that writes nothing checks nothing, and says so") {
  CHECK_THAT(verdict(image(1, 1, 1), {poison()}, {poison()}), has_text("nothing can be checked"));
}

TEST_CASE("partial sums are compared by their total") {
  check_definition of_sums;
  of_sums.of_sums = true;
  CHECK(verdict(image(3, 1, 3), {1, 2, 3}, {6}, of_sums) == "ok");
  CHECK(verdict(image(3, 1, 3), {1, 2, 4}, {6}, of_sums) ==
        "the sum of y is 7, but simple gives 6");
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
