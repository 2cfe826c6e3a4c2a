#pragma once

#include <dlfcn.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/fake_cupti.hpp"

// The stand-in driver's programs have no sanitizer, and so can't load a tracer that has one.
#define SKIP_WITHOUT_TRACING() \
  SKIP_WITHOUT_CUPTI();        \
  SKIP_UNLESS(dlsym(RTLD_DEFAULT, "__asan_init") == nullptr, "the tracer needs AddressSanitizer")

namespace gpusweep::test {

// A program for the stand-in of the driver. tests/plugins/fake_driver/habits.cpp has its habits.
inline std::string habits_program() {
  return build_directory() / "tests/fake_habits";
}

// "habits.cpp:79", for the line that is marked `planted: RULE`.
inline std::string planted_place(const fs::path& source, const std::string& rule) {
  const std::string text = read(source);
  const std::size_t at = text.find("// planted: " + rule);
  REQUIRE(at != std::string::npos);
  return fmt::format("{}:{}", source.filename().string(),
                     std::ranges::count(text.substr(0, at), '\n') + 1);
}

// The rows of `diagnose --format json`.
class diagnosis_rows {
 public:
  explicit diagnosis_rows(const finished& done) {
    INFO(done.err);
    REQUIRE(done.status == 0);
    all_ = nlohmann::json::parse(done.out);
  }

  // By their rank.
  [[nodiscard]] std::vector<nlohmann::json> causes() const {
    std::vector<nlohmann::json> found;
    std::ranges::copy_if(all_, std::back_inserter(found), [](const nlohmann::json& row) {
      return row.at("rule") != "time" && row.at("rule") != "kernel" && row.at("rule") != "calls";
    });
    return found;
  }

  // Null if there is none. Without a place, the first of that rule.
  [[nodiscard]] nlohmann::json row(const std::string& rule, const std::string& place = "") const {
    for (const nlohmann::json& each : all_) {
      if (each.at("rule") == rule && (place.empty() || each.at("place") == place)) return each;
    }
    return nullptr;
  }

 private:
  nlohmann::json all_;
};

}  // namespace gpusweep::test
