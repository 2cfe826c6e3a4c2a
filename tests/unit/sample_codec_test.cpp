#include "store/sample_codec.hpp"

#include <random>

#include "base/error.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("samples of up to seven digits come back exactly and in order") {
  for (const std::vector<double>& samples : std::vector<std::vector<double>>{{4.239, 3.826, 11.412},
                                                                             {0},
                                                                             {-2.5, 0, 1e9},
                                                                             {123456789012},
                                                                             {1e-30, 1e30},
                                                                             {0.000123}}) {
    CHECK(decode_samples(encode_samples(samples)) == samples);
  }
}

TEST_CASE("longer samples keep seven digits in under four bytes, and then stay as they are") {
  std::mt19937 random(2);
  std::lognormal_distribution<double> noise(2, 0.1);
  std::vector<double> samples(200);
  for (double& sample : samples) sample = noise(random);
  const std::string blob = encode_samples(samples);
  CHECK(blob.size() < 800);
  const std::vector<double> decoded = decode_samples(blob);
  for (std::size_t i = 0; i < samples.size(); ++i)
    CHECK(decoded.at(i) == Approx(samples[i]).epsilon(6e-7));
  CHECK(decode_samples(encode_samples(decoded)) == decoded);
}

TEST_CASE("stored samples stay as they are when they are stored again") {
  // The smallest sample rounds to a last digit of zero, or to a power of ten, or is zero.
  std::vector<std::vector<double>> rounds{{0.0075284201, 0.0915750916},
                                          {0.99999996, 4.56789123},
                                          {1.00000004, 4.56789123},
                                          {0, 4.56789123}};
  std::mt19937 random(3);
  std::lognormal_distribution<double> spread(0, 5);
  while (rounds.size() < 5000) rounds.push_back({spread(random), spread(random), -spread(random)});
  for (const std::vector<double>& samples : rounds) {
    CAPTURE(samples);
    const std::vector<double> stored = decode_samples(encode_samples(samples));
    for (std::size_t i = 0; i < samples.size(); ++i)
      REQUIRE(stored.at(i) == Approx(samples[i]).epsilon(6e-7));
    REQUIRE(decode_samples(encode_samples(stored)) == stored);
  }
}

TEST_CASE("a damaged blob is an error, not a wrong number") {
  for (const std::string& blob :
       {std::string(), std::string("\x03\x80"), std::string("\xFF\x01"), std::string(20, '\x90')}) {
    CHECK_THROWS_AS(decode_samples(blob), environment_error);
  }
}

}  // namespace
}  // namespace gpusweep::test
