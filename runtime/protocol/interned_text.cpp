#include "protocol/interned_text.hpp"

#include <mutex>
#include <unordered_set>

namespace gpusweep {
namespace protocol {
namespace {

struct text_pool {
  std::mutex lock;
  std::unordered_set<std::string> texts;
  std::string nothing;
};

const std::string* pooled(const std::string& text) {
  // Never destroyed, since CUPTI's thread may outlive a library's statics.
  static auto* const pool = new text_pool();
  if (text.empty()) return &pool->nothing;
  const std::lock_guard<std::mutex> turn(pool->lock);
  return &*pool->texts.insert(text).first;
}

}  // namespace

interned_text::interned_text(const std::string& text) : text_(pooled(text)) {}

}  // namespace protocol
}  // namespace gpusweep
