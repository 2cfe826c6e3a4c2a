#pragma once

#include <map>
#include <vector>

#include "exchange/traces/earliest.hpp"
#include "model/trace.hpp"

namespace gpusweep::traces {

enum class scope_role : std::uint8_t {
  location,  // a function of the user's, or a range. The innermost says most
  operation  // a framework's operator. The outermost is the one that the user wrote
};

// Places calls by what their threads were in at the time.
class enclosing_scopes {
 public:
  explicit enclosing_scopes(std::size_t most) : scopes_(most) {}

  // Takes the name, the times, the process and the thread of `span`.
  void add(scope_role role, const trace_event& span);

  // A call that has no place gets the innermost location, and the outermost operation inside that.
  // Past the scopes that were kept, it gets none.
  void place_calls(std::vector<trace_event>& events) &&;

 private:
  static constexpr std::uint32_t none = ~0U;

  struct scope {
    std::int64_t start_ns;
    std::int64_t end_ns;
    interned_text name;
    std::uint32_t thread;
    std::uint32_t order;  // in the file, where the outer of two alike comes first
    std::uint32_t parent;
    scope_role role;
  };

  static void nest(std::vector<scope>& all);
  interned_text place_at(const std::vector<scope>& all, std::uint32_t thread, std::int64_t ns);

  earliest<scope> scopes_;
  std::uint32_t added_ = 0;
  std::map<std::pair<std::int32_t, std::int64_t>, std::uint32_t> threads_;
  std::map<std::pair<const std::string*, const std::string*>, interned_text> joined_;
};

}  // namespace gpusweep::traces
