// The audit's reasoning, with functions of the host in place of kernels.
#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "support/audited.hpp"
#include "support/catch.hpp"

namespace gpusweep::sdk::on_host {
namespace {

float to_bits(float value, element_type type) {
  std::uint32_t bits = 0;
  store_element(type, &bits, 0, value);
  return static_cast<float>(load_element(type, &bits, 0));
}

TEST_CASE("values that come in any order must stay in their buckets") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a fixed seed
  audited box = briefly();
  box.source.is_baseline = true;
  box.buffers[1] = buffer_named("y", role::out, std::uint64_t{4} * items);
  const auto dealing = [&random](int bucket_stride, int slot_stride) -> kernel_body {
    return [&random, bucket_stride, slot_stride](host_stand& on) {
      for (int bucket = 0; bucket < 4; ++bucket) {
        const float* const first = on.at(0) + bucket * items / 4;
        std::vector<float> own(first, first + items / 4);
        std::ranges::shuffle(own, random);
        for (int slot = 0; slot < items / 4; ++slot)
          on.at(1)[bucket * bucket_stride + slot * slot_stride] = own[slot];
      }
    };
  };
  CHECK(box.of(dealing(items, 1), dealing(items, 1)) == "ok");
  CHECK_THAT(box.of(dealing(1, 4), dealing(items, 1)), has_text("fill other places"));
  CHECK(box.of(dealing(items / 4, 1), dealing(items / 4, 1)) == "ok");
  CHECK_THAT(box.of(dealing(1, 4), dealing(items / 4, 1)),
             has_text("wrong: y[") && has_text("in other buckets"));

  const kernel_body in_waves = [&](host_stand& on) {
    dealing(items / 4, 1)(on);
    if (on.is_skewed()) std::shuffle(on.at(1), on.at(1) + items, random);
  };
  CHECK(box.of(dealing(1, 4), in_waves) == "ok");
}

TEST_CASE("an output that a change drops or pads has changed, and an unsteady one is unverified") {
  host_stand base({buffer_named("x", role::in, items), buffer_named("y", role::out, items),
                   buffer_named("z", role::out, 1)},
                  twice_and([](host_stand& on) { *on.at(2) = *on.at(0); }));
  const reference_source source{"the base", {}, &base, {}, true};
  host_stand dropping(briefly().buffers, doubling());
  CHECK_THROWS_WITH(audit(dropping, &source, briefly().settings), "it lacks the base's output z");
  std::vector<own_buffer> padded = base.layout().buffers;
  padded[1] = buffer_named("y", role::out, items + 8);
  host_stand padding(padded, doubling());
  CHECK_THROWS_WITH(audit(padding, &source, briefly().settings),
                    has_text("y has 608 elements, but 600"));

  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a fixed seed
  audited box = briefly();
  box.source.is_baseline = true;
  const kernel_body any_writer = [&](host_stand& on) {
    for (int i = 0; i < items; ++i) on.at(1)[i] = on.at(0)[random() % items];
  };
  box.settings.announce = nullptr;
  CHECK(box.of(any_writer, any_writer) ==
        "unverified: simple's own y differs widely from run to run");
}

TEST_CASE("an output that the check lacks leaves the kernel unverified") {
  host_stand checked({buffer_named("x", role::in, items), buffer_named("y", role::out, items),
                      buffer_named("z", role::out, 1)},
                     twice_and([](host_stand& on) { *on.at(2) = 1; }));
  host_stand simple(briefly().buffers, doubling());
  const reference_source source{"simple", {}, &simple, {}, false};
  CHECK(audit(checked, &source, briefly().settings).doubt ==
        "its output z is compared with nothing");
  const reference_source other_way{"simple", {}, &checked, {}, false};
  CHECK(audit(simple, &other_way, briefly().settings).notes ==
        std::vector<std::string>{"it lacks its check's output z"});
}

TEST_CASE("outputs that come in any order must still be paired alike") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a fixed seed
  audited box = briefly();
  box.source.is_baseline = true;
  box.buffers.push_back(buffer_named("place", role::out, items, element_type::int32));
  const auto routing = [&](int shift) -> kernel_body {
    return [&random, shift](host_stand& on) {
      int* const place = on.at<int>(2);
      std::iota(place, place + items, 0);
      std::shuffle(place, place + items, random);
      for (int i = 0; i < items; ++i) on.at(1)[i] = on.at(0)[place[(i + shift) % items]];
    };
  };
  CHECK(box.of(routing(0), routing(0)) == "ok");
  CHECK_THAT(box.of(routing(1), routing(0)), has_text("aren't in the same items"));
}

TEST_CASE("a map that comes in any order must still be the inverse of its list") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a fixed seed
  audited box = briefly();
  box.source.is_baseline = true;
  box.buffers[1] = buffer_named("list", role::out, items, element_type::int32);
  box.buffers.push_back(buffer_named("slot", role::out, items, element_type::int32));
  const auto listing = [&](int shift) -> kernel_body {
    return [&random, shift](host_stand& on) {
      int* const list = on.at<int>(1);
      std::iota(list, list + items, 0);
      std::shuffle(list, list + items, random);
      for (int i = 0; i < items; ++i) on.at<int>(2)[list[i]] = (i + shift) % items;
    };
  };
  CHECK(box.of(listing(0), listing(0)) == "ok");
  CHECK_THAT(box.of(listing(1), listing(0)), has_text("list points to other values of slot"));
}

TEST_CASE("a count that is kept from the first call is wrong after other first inputs") {
  const auto positives = [](bool keeps_count) -> kernel_body {
    return [keeps_count](host_stand& on) {
      const auto is_positive = [](float x) { return x > 0; };
      if (!keeps_count || !on.kept())
        on.kept() = static_cast<int>(std::count_if(on.at(0), on.at(0) + items, is_positive));
      int room = on.kept().value_or(0);
      for (int i = 0; i < items; ++i)
        on.at(1)[i] = is_positive(on.at(0)[i]) && room-- > 0 ? on.at(0)[i] : 0;
    };
  };
  audited box = briefly();
  CHECK(box.of(positives(false), positives(false)) == "ok");
  CHECK_THAT(box.of(positives(true), positives(false)),
             has_text("wrong: it keeps something from its first call"));
}

TEST_CASE("inputs on which the reference is undefined are left out, one by one") {
  audited box = briefly();
  CHECK(box.of(each_of([](float x) { return std::sqrt(std::fabs(x)); }),
               each_of([](float x) { return std::sqrt(x); })) == "ok");
  box.buffers.push_back(buffer_named("z", role::in, items));
  const auto scaled = [](bool keeps_sign) -> kernel_body {
    return [keeps_sign](host_stand& on) {
      for (int i = 0; i < items; ++i)
        on.at(1)[i] = std::sqrt(on.at(0)[i]) * (keeps_sign ? on.at(2)[i] : std::fabs(on.at(2)[i]));
    };
  };
  CHECK_THAT(box.of(scaled(false), scaled(true)), has_text("that is with z from -1 to 1,"));
}

TEST_CASE("a step that has ended a worker is announced first, and then avoided") {
  audited box = briefly();
  std::string at_risk;
  box.settings.announce = [&](const std::string& step) { at_risk = step; };
  const kernel_body fragile = each_of([](float x) {
    if (x < 0) throw std::runtime_error("an illegal address");
    return x;
  });
  CHECK_THROWS_WITH(box.of(fragile, fragile), "an illegal address");
  REQUIRE(!at_risk.empty());
  box.settings.avoided = {at_risk};
  CHECK(box.of(fragile, fragile) == "ok");
  box.settings.avoided.clear();
  CHECK_THAT(box.of(fragile, each_of([](float x) { return x; })),
             has_text("wrong: an illegal address; that is with x from -1 to 1"));
  CHECK(at_risk.empty());
}

TEST_CASE("a long product may be summed in any order, but may lose no terms and no digits") {
  constexpr int rows = 32;
  constexpr int terms = 4128;
  const element_type type = GENERATE(element_type::float32, element_type::bfloat16);
  audited box = briefly();
  box.settings.seed = GENERATE(1U, 2U, 3U);
  box.buffers = {buffer_named("a", role::in, std::uint64_t{rows} * terms, type),
                 buffer_named("v", role::in, terms, type),
                 buffer_named("y", role::out, rows, type)};
  const auto product = [type](auto zero, int taken, element_type factors) -> kernel_body {
    return [=](host_stand& on) {
      const auto factor = [&](std::size_t buffer, std::size_t i) {
        const auto value = static_cast<float>(load_element(type, on.at(buffer), i));
        return factors == type ? value : to_bits(value, factors);
      };
      for (std::size_t row = 0; row < rows; ++row) {
        auto sum = zero;
        for (std::size_t k = 0; std::cmp_less(k, taken); ++k)
          sum += factor(0, row * terms + k) * factor(1, k);
        store_element(type, on.at(2), row, sum);
      }
    };
  };
  const kernel_body exact = product(0.0, terms, type);
  CHECK(box.of(product(0.F, terms, type), exact) == "ok");
  CHECK_THAT(box.of(product(0.F, terms - 32, type), exact), has_text("wrong: y["));
  if (type == element_type::float32)
    CHECK_THAT(box.of(product(0.F, terms, element_type::float16), exact), has_text("wrong: y["));
}

TEST_CASE("a quotient may differ near its pole by what rounding explains") {
  audited box = briefly();
  box.source.check.rtol = "1e-6";
  box.settings.seed = GENERATE(range(1U, 11U));
  CHECK(box.of(each_of([](float x) { return 1 / std::fma(x, 3.1F, 1.F); }), each_of([](float x) {
                 const volatile float product = x * 3.1F;
                 return 1 / (product + 1);
               })) == "ok");
}

TEST_CASE("fast arithmetic may be off by a share of its terms, where the result is nearly zero") {
  const auto gelu = [](float error) {
    return each_of([error](float x) {
      const float rise = std::tanh(0.7978846F * (x + 0.044715F * x * x * x));
      return x / 2 * (1 + rise * (std::fabs(rise) < 1 ? 1 - error : 1));
    });
  };
  audited box = briefly();
  box.settings.seed = GENERATE(range(1U, 21U));
  CHECK(box.of(gelu(4e-6F), gelu(0)) == "ok");
}

TEST_CASE("a reference that no kernel could miss verifies nothing, and says why") {
  const auto [function, atol, cause] =
      GENERATE(Catch::Generators::table<float (*)(float), std::string, std::string>(
          {{[](float) { return 0.F; }, "", "simple's y is all zeros"},
           {[](float) { return 7.F; }, "", "simple's y is 7 everywhere"},
           {[](float) { return INFINITY; }, "", "simple's y isn't finite"},
           {[](float) { return NAN; }, "", "simple's y isn't finite"},
           {[](float x) { return x * 1e-7F; }, "1e-2",
            "the tolerance is larger than simple's y"}}));
  audited box = briefly();
  box.source.check.atol = atol;
  CHECK_THAT(box.of(each_of(function), each_of(function)), has_text("unverified: " + cause));
  const kernel_body gate = each_of([](float x) { return x < 0 ? x : 0; });
  CHECK(briefly().of(gate, gate) == "ok");
}

TEST_CASE("a launch that is wrong once in hundreds is found") {
  int launches = 0;
  const kernel_body racy = twice_and([&](host_stand& on) {
    if (++launches % 700 == 0) on.at(1)[77] += 0.5F;
  });
  CHECK_THAT(audited().of(racy, doubling()),
             has_text("wrong only sometimes") && has_text("y[77] is"));
}

TEST_CASE("memory that isn't the kernel's must stay as it is, with or without a check") {
  const auto [more, cause] = GENERATE(Catch::Generators::table<kernel_body, std::string>(
      {{[](host_stand& on) { on.at(0)[5] = 0; }, "changed its input x, at element 5 of 600"},
       {[](host_stand& on) { on.at(1)[-2] = 0; }, "before the start of y, to element -2 of 600"},
       {[](host_stand& on) { on.at(0)[items] = 0; }, "beyond the end of x, to element 600 of 600"},
       {[](host_stand& on) { on.at(2)[4] = 0; }, "beyond the end of t, to element 4 of 4"}}));
  audited box = briefly();
  box.buffers.push_back(buffer_named("t", role::scratch, 4));
  CHECK_THAT(box.of(twice_and(more), doubling()), has_text(cause));
  CHECK_THAT(box.of(twice_and(more), nullptr), has_text(cause));
}

TEST_CASE("a result must not depend on what memory held before, with or without a check") {
  const auto with = [](float (*other)(host_stand&), bool is_largest) -> kernel_body {
    return [=](host_stand& on) {
      const float before = other(on);
      doubling()(on);
      *on.at(1) = is_largest ? std::fmax(before, *on.at(1)) : std::fmin(before, *on.at(1));
    };
  };
  const auto [kernel, cause] = GENERATE_REF(Catch::Generators::table<kernel_body, std::string>(
      {{with([](host_stand& on) { return *on.at(1); }, true), "what y held before"},
       {with([](host_stand& on) { return *on.at(1); }, false), "what y held before"},
       {with([](host_stand& on) { return *on.at(2); }, true), "what t held before"},
       {with([](host_stand& on) { return on.at(0)[items]; }, true), "reads beyond a buffer"},
       {with([](host_stand& on) { return on.at(0)[-1]; }, false), "reads beyond a buffer"}}));
  audited box = briefly();
  box.buffers.push_back(buffer_named("t", role::scratch, 4));
  CHECK_THAT(box.of(kernel, doubling()), has_text(cause));
  CHECK_THAT(box.of(kernel, nullptr), has_text(cause));
}

TEST_CASE("a maximum that takes in unwritten shared memory is wrong") {
  const kernel_body peeking =
      twice_and([](host_stand& on) { *on.at(1) = std::fmax(*on.at(1), on.unwritten_shared()); });
  CHECK_THAT(briefly().of(peeking, nullptr), has_text("wrong: the kernel reads shared memory"));
}

TEST_CASE("an unwritten border, and scratch space that is said to start as zeros, are right") {
  audited box = briefly();
  box.buffers.push_back(buffer_named("t", role::scratch, 4));
  box.buffers[2].needs_zeros = true;
  const kernel_body inner = [](host_stand& on) {
    for (int i = 1; i + 1 < items; ++i) on.at(1)[i] = on.at(0)[i + 1] - on.at(0)[i - 1] + *on.at(2);
  };
  CHECK(box.of(inner, inner) == "ok");
}

TEST_CASE("a baseline's own spread raises no alarm, and a change beyond it does") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));  // NOLINT(cert-msc32-c,cert-msc51-cpp): a fixed seed
  audited box = briefly();
  box.source.is_baseline = true;
  const auto noisy = [&](float factor) {
    return each_of([&random, factor](float x) {
      return factor * x * (1 + std::normal_distribution<float>(0, 1e-4F)(random));
    });
  };
  CHECK(box.of(noisy(1), noisy(1)) == "ok");
  CHECK_THAT(box.of(noisy(1.01F), noisy(1)), has_text("wrong: y["));

  const auto compacting = [&](float least) -> kernel_body {
    return [&random, least](host_stand& on) {
      float* const end = std::copy_if(on.at(0), on.at(0) + items, on.at(1),
                                      [least](float x) { return x > least; });
      std::shuffle(on.at(1), end, random);
    };
  };
  CHECK(box.of(compacting(0.5F), compacting(0.5F)) == "ok");
  CHECK_THAT(box.of(compacting(0.51F), compacting(0.5F)), has_text("in whatever order"));
  CHECK_THAT(
      box.of(twice_and([](host_stand& on) { std::swap(on.at(1)[3], on.at(1)[4]); }), doubling()),
      has_text("wrong: y[3] is"));
}

TEST_CASE("a baseline's renamed buffers go by their places, and other sizes by their totals") {
  const auto sums = [](std::size_t parts, int taken) -> kernel_body {
    return [=](host_stand& on) {
      std::fill_n(on.at(1), parts, 0.F);
      for (int i = 0; i < taken; ++i) on.at(1)[static_cast<std::size_t>(i) % parts] += on.at(0)[i];
    };
  };
  const auto outcome = [&](int taken) {
    host_stand checked({buffer_named("x", role::in, items), buffer_named("y", role::out, 8)},
                       sums(8, taken));
    pipeline old;
    pipeline now = checked.layout();
    old.buffers = {buffer_named("values", role::in, items), buffer_named("sums", role::out, 3)};
    align_baseline(old, now);
    host_stand base(old.buffers, sums(3, items));
    const reference_source source{"the base", {}, &base, {}, true};
    return audit(checked, &source, briefly().settings).doubt;
  };
  CHECK_THAT(outcome(items), has_text("only the totals were compared"));
  CHECK_THROWS_WITH(outcome(items - 1), has_text("the sum of y is"));
}

}  // namespace
}  // namespace gpusweep::sdk::on_host
