#include "sdk/jit/ptx/wrap_safety.hpp"

#include "support/catch.hpp"
#include "support/failure.hpp"
#include "support/wrapping_cases.hpp"

namespace gpusweep::test {
namespace {

std::string verdict_on(const std::string& ptx, sdk::wrapper which, bool is_folded) {
  const sdk::compiled_program program{"k", ptx, "", "", "", ""};
  try {
    sdk::require_wrappable(program, {256, 1, 1}, which, is_folded);
    if (sdk::loops(which)) sdk::require_coherent_loads(program);
    return "ok";
  } catch (const sdk::unsupported& refusal) {
    return refusal.what();
  }
}

TEST_CASE("stored PTX is refused only where a wrapper could hang it or give it stale data") {
  const std::vector<wrapping_case> cases = wrapping_cases();
  REQUIRE(cases.size() == 19);
  for (const auto& [name, source, ptx, expected] : cases) {
    CAPTURE(name);
    const std::string looping = verdict_on(ptx, sdk::wrapper::resident, true);
    CHECK((expected == "ok" ? looping == "ok" : looping.find(expected) != std::string::npos));

    // These are safe in a wrapper that runs the body once, on the real grid.
    const bool needs_loop =
        name == "inline_block_index" || name == "read_only_load" || name == "waits_for_blocks";
    CHECK(verdict_on(ptx, sdk::wrapper::stamped, false) == (needs_loop ? "ok" : looping));
  }
}

TEST_CASE("PTX without the kernel is refused") {
  CHECK_THAT(verdict_on("", sdk::wrapper::stamped, false), has_text("its PTX can't be read"));
}

}  // namespace
}  // namespace gpusweep::test
