#pragma once

#include <functional>

namespace gpusweep {
namespace sdk {

// Says that a compiler is at work while it lives. The cell's timeout stands still meanwhile.
class compiling {
 public:
  compiling() { tell(true); }
  ~compiling() { tell(false); }
  compiling(const compiling&) = delete;
  compiling& operator=(const compiling&) = delete;

  // It is set for each call of a plugin.
  static std::function<void(bool)>& listener() {
    static std::function<void(bool)> current;
    return current;
  }

 private:
  static void tell(bool has_begun) {
    if (listener()) listener()(has_begun);
  }
};

}  // namespace sdk
}  // namespace gpusweep
