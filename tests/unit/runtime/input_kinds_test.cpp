// Mistakes that only unusual inputs show.
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "support/audited.hpp"
#include "support/catch.hpp"

namespace gpusweep::sdk::on_host {
namespace {

TEST_CASE("a kernel that is right only from 0 to 1 is wrong, unless its input says so") {
  const auto [wrong, right, inputs] =
      GENERATE(Catch::Generators::table<kernel_body, kernel_body, std::string>(
          {{each_of([](float x) { return x; }), each_of([](float x) { return std::max(x, 0.F); }),
            "x from -1 to 1"},
           {each_of([](float x) { return std::exp(x) / (1 + std::exp(x)); }),
            each_of([](float x) { return 1 / (1 + std::exp(-x)); }), "x from -100 to 100"},
           {each_of([](float x) { return x; }), each_of([](float x) { return std::min(x, 6.F); }),
            "x from -100 to 100"}}));
  audited box = briefly();
  CHECK_THAT(box.of(wrong, right), has_text("wrong: y[") && has_text("that is with " + inputs));
  CHECK(box.of(right, right) == "ok");
  box.buffers[0].fill.is_unbounded = false;
  CHECK(box.of(wrong, right) == "ok");
}

TEST_CASE("a maximum that starts at zero, and a lost epsilon, are wrong") {
  audited box = briefly();
  box.buffers[1] = buffer_named("y", role::out, 1);
  const auto largest_from = [](float start) -> kernel_body {
    return [start](host_stand& on) {
      *on.at(1) = std::max(start, *std::max_element(on.at(0), on.at(0) + items));
    };
  };
  CHECK_THAT(box.of(largest_from(0), largest_from(-INFINITY)), has_text("x from -1 to 0"));
  const auto inverse_norm = [](double epsilon) -> kernel_body {
    return [epsilon](host_stand& on) {
      const double squares = std::inner_product(on.at(0), on.at(0) + items, on.at(0), 0.0);
      *on.at(1) = static_cast<float>(1 / std::sqrt(squares / items + epsilon));
    };
  };
  CHECK_THAT(box.of(inverse_norm(0), inverse_norm(1e-6)), has_text("x from -0.001 to 0.001"));
}

TEST_CASE("whole numbers are tried with signs, and beyond 16 bits") {
  audited box = briefly();
  box.buffers = {buffer_named("x", role::in, items, element_type::int32),
                 buffer_named("y", role::out, items, element_type::int32)};
  const auto of_ints = [](int (*function)(int)) -> kernel_body {
    return [function](host_stand& on) {
      std::transform(on.at<int>(0), on.at<int>(0) + items, on.at<int>(1), function);
    };
  };
  const kernel_body half = of_ints([](int x) { return x / 2; });
  CHECK_THAT(box.of(of_ints([](int x) { return x >> 1; }), half), has_text("x from -255 to 255"));
  CHECK_THAT(box.of(of_ints([](int x) { return static_cast<short>(x) / 2; }), half),
             has_text("x from -1e+05 to 1e+05"));
}

TEST_CASE("the highest bits of a whole number are tried, but not on partial sums") {
  audited box = briefly();
  box.buffers = {buffer_named("x", role::in, items, element_type::uint64),
                 buffer_named("y", role::out, items, element_type::int32)};
  const auto counting = [](std::uint64_t mask) -> kernel_body {
    return [mask](host_stand& on) {
      for (int i = 0; i < items; ++i)
        on.at<int>(1)[i] = std::popcount(on.at<std::uint64_t>(0)[i] & mask);
    };
  };
  CHECK(box.of(counting(UINT64_MAX), counting(UINT64_MAX)) == "ok");
  CHECK_THAT(box.of(counting(UINT32_MAX), counting(UINT64_MAX)), has_text("x from 0 to 1.84e+19"));

  box.buffers = {buffer_named("x", role::in, items, element_type::uint32),
                 buffer_named("y", role::out, 4, element_type::uint32)};
  box.source.check.of_sums = true;
  const auto summing = [](int parts) -> kernel_body {
    return [parts](host_stand& on) {
      std::fill_n(on.at<unsigned>(1), 4, 0);
      for (int i = 0; i < items; ++i) on.at<unsigned>(1)[i % parts] += on.at<unsigned>(0)[i];
    };
  };
  CHECK(box.of(summing(4), summing(1)) == "ok");
}

TEST_CASE("ties and zeros are tried, but a right kernel may pick any among ties") {
  audited box = briefly();
  box.buffers[1] = buffer_named("y", role::out, 2);
  const auto top_two = [](bool drops_ties) -> kernel_body {
    return [drops_ties](host_stand& on) {
      std::vector<float> all(on.at(0), on.at(0) + items);
      std::ranges::sort(all, std::greater());
      if (drops_ties) all.erase(std::ranges::unique(all).begin(), all.end());
      std::copy_n(all.begin(), 2, on.at(1));
    };
  };
  CHECK_THAT(box.of(top_two(true), top_two(false)), has_text("x in a few steps from -1 to 1"));

  const auto normalised = [](float least) -> kernel_body {
    return [least](host_stand& on) {
      const float norm = std::sqrt(std::inner_product(on.at(0), on.at(0) + items, on.at(0), 0.F));
      for (int i = 0; i < 2; ++i) on.at(1)[i] = on.at(0)[i] / std::max(norm, least);
    };
  };
  CHECK_THAT(box.of(normalised(0), normalised(1e-12F)), has_text("that is with x all zeros"));

  box.buffers[1] = buffer_named("y", role::out, 1, element_type::int32);
  const kernel_body first = [](host_stand& on) {
    *on.at<int>(1) = static_cast<int>(std::max_element(on.at(0), on.at(0) + items) - on.at(0));
  };
  const kernel_body last = [](host_stand& on) {
    *on.at<int>(1) =
        static_cast<int>(std::minmax_element(on.at(0), on.at(0) + items).second - on.at(0));
  };
  CHECK(box.of(last, first) == "ok");

  // The ties are then among zeros, or among whole numbers.
  box.buffers[0].fill.is_unbounded = false;
  std::tie(box.buffers[0].fill.least, box.buffers[0].fill.most) =
      GENERATE(Catch::Generators::table<double, double>({{-1, 0}, {0, 100}}));
  CHECK(box.of(last, first) == "ok");
}

TEST_CASE("whole numbers that no tie decides must agree on zeros") {
  audited box = briefly();
  box.buffers[1] = buffer_named("y", role::out, items, element_type::int32);
  const auto marking = [](bool takes_zero) -> kernel_body {
    return [takes_zero](host_stand& on) {
      for (int i = 0; i < items; ++i)
        on.at<int>(1)[i] = on.at(0)[i] > 0 || (takes_zero && on.at(0)[i] == 0) ? i : -i;
    };
  };
  CHECK(box.of(marking(false), marking(false)) == "ok");
  CHECK_THAT(box.of(marking(true), marking(false)), has_text("x in a few steps"));
}

TEST_CASE("a pick of none is no pick among ties") {
  audited box = briefly();
  box.buffers[1] = buffer_named("y", role::out, 1, element_type::int32);
  const auto second = [](bool skips_ties) -> kernel_body {
    return [skips_ties](host_stand& on) {
      const float* const x = on.at(0);
      const float* const top = std::max_element(x, x + items);
      int& at = *on.at<int>(1) = -1;
      for (int i = 0; i < items; ++i) {
        if ((skips_ties ? x[i] < *top : x + i != top) && (at < 0 || x[i] > x[at])) at = i;
      }
    };
  };
  CHECK_THAT(box.of(second(true), second(false)), has_text("y holds -1, where simple picks"));
}

TEST_CASE("outliers are tried, and a running sum bears them") {
  audited box = briefly();
  const int row = 8000;
  box.buffers = {buffer_named("x", role::in, std::uint64_t{2} * row),
                 buffer_named("y", role::out, std::uint64_t{2} * row)};
  const auto softmax = [](int step) -> kernel_body {
    return [step](host_stand& on) {
      for (const int start : {0, row}) {
        const float* const x = on.at(0) + start;
        float top = -INFINITY;
        for (int i = 0; i < row; i += step) top = std::max(top, x[i]);
        double sum = 0;
        for (int i = 0; i < row; ++i) sum += std::exp(x[i] - top);
        for (int i = 0; i < row; ++i)
          on.at(1)[start + i] = static_cast<float>(std::exp(x[i] - top) / sum);
      }
    };
  };
  CHECK_THAT(box.of(softmax(4), softmax(1)), has_text("x with outliers"));

  const auto windows = [](bool slides) -> kernel_body {
    return [slides](host_stand& on) {
      for (int i = 0; i < 2 * row; ++i) {
        const float* const x = on.at(0) + i;
        const int before = std::min(i % 16, 3);
        on.at(1)[i] = slides && i % 16 > 3 ? on.at(1)[i - 1] + *x - x[-4]
                                           : std::accumulate(x - before, x + 1, 0.F);
      }
    };
  };
  CHECK(box.of(windows(true), windows(false)) == "ok");
}

TEST_CASE("the last of many terms shows, even in few bits that large inputs would overflow") {
  audited box = briefly();
  const int terms = 20000;
  const element_type type = GENERATE(element_type::bfloat16, element_type::float16);
  box.buffers = {buffer_named("x", role::in, terms, type), buffer_named("y", role::out, 1, type)};
  const auto squares = [type](int count) -> kernel_body {
    return [type, count](host_stand& on) {
      double sum = 0;
      for (int i = 0; i < count; ++i) sum += std::pow(load_element(type, on.at(0), i), 2);
      store_element(type, on.at(1), 0, sum);
    };
  };
  CHECK_THAT(box.of(squares(terms - 1), squares(terms)), has_text("a large first and last value"));
  CHECK(box.of(squares(terms), squares(terms)) == "ok");
}

TEST_CASE("a sort that is too short for a descending row is wrong") {
  const auto bubbling = [](int passes) -> kernel_body {
    return [passes](host_stand& on) {
      float* const y = on.at(1);
      std::copy_n(on.at(0), items, y);
      for (int pass = 0; pass < passes; ++pass) {
        for (int i = pass % 2; i + 1 < items; i += 2) {
          if (y[i] > y[i + 1]) std::swap(y[i], y[i + 1]);
        }
      }
    };
  };
  CHECK_THAT(briefly().of(bubbling(items - 1), bubbling(items)), has_text("in descending order"));
}

TEST_CASE("long runs of one number, and lengths of whole tiles, are tried") {
  audited box = briefly();
  box.buffers = {buffer_named("x", role::in, items, element_type::uint8),
                 buffer_named("y", role::out, 256, element_type::int32)};
  const auto counting = [](int mask) -> kernel_body {
    return [mask](host_stand& on) {
      for (int bin = 0; bin < 256; ++bin) {
        const unsigned char* const x = on.at<unsigned char>(0);
        on.at<int>(1)[bin] = static_cast<int>(std::count(x, x + items, bin)) & mask;
      }
    };
  };
  CHECK_THAT(box.of(counting(255), counting(-1)), has_text("in long runs of equal values"));

  box.buffers = {buffer_named("length", role::in, 4, element_type::int32),
                 buffer_named("y", role::out, 4, element_type::int32)};
  box.buffers[0].fill.least = 300;
  box.buffers[0].fill.most = 1000;
  box.buffers[0].fill.is_unbounded = false;
  const auto tiling = [](bool drops_full_tile) -> kernel_body {
    return [drops_full_tile](host_stand& on) {
      for (int i = 0; i < 4; ++i) {
        const int length = on.at<int>(0)[i];
        on.at<int>(1)[i] = length - (drops_full_tile && length % 128 == 0 ? 128 : 0);
      }
    };
  };
  CHECK_THAT(box.of(tiling(true), tiling(false)), has_text("length in round numbers"));
}

TEST_CASE("a result that is kept for an input with the same ends is stale") {
  std::pair<float, float> ends;
  std::vector<float> kept(items);
  const kernel_body caching = [&](host_stand& on) {
    const std::pair now{on.at(0)[0], on.at(0)[items - 1]};
    if (now != std::exchange(ends, now)) {
      doubling()(on);
      std::copy_n(on.at(1), items, kept.begin());
    }
    std::ranges::copy(kept, on.at(1));
  };
  CHECK_THAT(briefly().of(caching, doubling()), has_text("as before but for a few values"));
}

TEST_CASE("scores that are all far below zero are tried") {
  audited box = briefly();
  box.buffers.push_back(buffer_named("k", role::in, items));
  const auto attention = [](float start) -> kernel_body {
    return [start](host_stand& on) {
      float* const y = on.at(1);
      for (int i = 0; i < items; ++i)
        y[i] = std::inner_product(on.at(0), on.at(0) + 8, on.at(2) + std::min(i, items - 8), 0.F);
      const float top = std::max(start, *std::max_element(y, y + items));
      for (int i = 0; i < items; ++i) y[i] = std::exp(y[i] - top);
      const float sum = std::accumulate(y, y + items, 0.F);
      for (int i = 0; i < items; ++i) y[i] /= sum;
    };
  };
  CHECK_THAT(box.of(attention(0), attention(-INFINITY)),
             has_text("x from -100 to 0 and k from 0 to 100"));
}

TEST_CASE("a term that a long sum hides, and the ends of a range of indices, are tried") {
  audited box = briefly();
  box.buffers.push_back(buffer_named("step", role::in, items));
  const auto descent = [](float rate) -> kernel_body {
    return [rate](host_stand& on) {
      for (int i = 0; i < items; ++i) on.at(1)[i] = on.at(0)[i] - rate * on.at(2)[i];
    };
  };
  CHECK_THAT(box.of(descent(5e-7F), descent(1e-6F)), has_text("step from -100 to 100"));

  box.buffers = {buffer_named("id", role::in, items, element_type::int32),
                 buffer_named("y", role::out, items)};
  box.buffers[0].fill.most = 999999;
  box.buffers[0].fill.is_unbounded = false;
  const auto clamping = [](int last) -> kernel_body {
    return [last](host_stand& on) {
      for (int i = 0; i < items; ++i)
        on.at(1)[i] = static_cast<float>(std::min(on.at<int>(0)[i], last) % 7);
    };
  };
  CHECK_THAT(box.of(clamping(999998), clamping(999999)), has_text("id often at the ends"));
}

}  // namespace
}  // namespace gpusweep::sdk::on_host
