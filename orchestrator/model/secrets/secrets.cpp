#include "model/secrets/secrets.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "base/text.hpp"
#include "base/uuid.hpp"
#include "protocol/secrets.hpp"

namespace gpusweep {
namespace {

constexpr std::string_view stand_in_start = "hidden-";
constexpr std::size_t stand_in_digits = 6;
constexpr std::size_t longest_harmless_value = 5;
constexpr std::size_t shortest_masked_value = 8;

constexpr auto cuda_settings = std::to_array<std::string_view>(
    {"CUDA_AUTO_BOOST", "CUDA_CACHE_DISABLE", "CUDA_CACHE_MAXSIZE", "CUDA_DEVICE_MAX_CONNECTIONS",
     "CUDA_DEVICE_MAX_COPY_CONNECTIONS", "CUDA_DEVICE_ORDER", "CUDA_HOME", "CUDA_LAUNCH_BLOCKING",
     "CUDA_MODULE_DATA_LOADING", "CUDA_MODULE_LOADING", "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE",
     "CUDA_MPS_PINNED_DEVICE_MEM_LIMIT", "CUDA_PATH", "CUDA_SCALE_LAUNCH_QUEUES", "CUDA_VERSION",
     "CUDA_VISIBLE_DEVICES"});

struct learnt_values {
  std::mutex guard;
  protocol::secret_mask secrets = protocol::secrets_of_process();
  protocol::secret_mask all = secrets;
  std::set<std::string> digests;
};

learnt_values& learnt() {
  static learnt_values values;
  return values;
}

// A password such as "transpose" may be one of a file's own names.
bool is_ordinary_word(const std::string& secret) {
  return secret.size() < 16 &&
         secret.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
}

}  // namespace

void learn_variable(const std::string& name, const std::string& value) {
  if (is_stand_in(value)) return;
  const std::scoped_lock turn(learnt().guard);
  learnt().secrets.add_variable(name + '=' + value);
  learnt().all.add_variable(name + '=' + value);
  if (is_harmless(name, value) || value.size() < shortest_masked_value || value[0] == '/') return;
  learnt().all.add_value(value);
  if (!protocol::is_secret_name(name)) learnt().digests.insert(protocol::short_digest(value));
}

std::vector<std::string> digests_of_hidden_values() {
  const std::scoped_lock turn(learnt().guard);
  return {learnt().digests.begin(), learnt().digests.end()};
}

std::string masked(const std::string& text) {
  const std::scoped_lock turn(learnt().guard);
  return learnt().secrets.masked(text);
}

std::string masked_output(const std::string& text) {
  const std::scoped_lock turn(learnt().guard);
  return learnt().all.masked(text);
}

std::string with_secrets_replaced(const std::string& text,
                                  const std::function<std::string(const std::string&)>& replace) {
  const std::scoped_lock turn(learnt().guard);
  std::set<std::string> by_shape;
  for (const auto& [start, end] : protocol::secrets_by_shape(text))
    by_shape.insert(text.substr(start, end - start));
  return learnt().secrets.replaced(text, [&](const std::string& each) {
    return is_ordinary_word(each) && !by_shape.contains(each) ? each : replace(each);
  });
}

bool is_harmless(const std::string& name, const std::string& value) {
  if (value.empty()) return true;
  if (std::ranges::count(cuda_settings, name) > 0) return protocol::secrets_by_shape(value).empty();
  return value.size() <= longest_harmless_value && is_plain(value, ".,-") &&
         !protocol::is_secret_name(name);
}

std::string stand_in_for(std::string_view value) {
  if (is_stand_in(value)) return std::string(value);
  return std::string(stand_in_start) + uuid_of(value).substr(0, stand_in_digits);
}

bool is_stand_in(std::string_view text) {
  return text.size() == stand_in_start.size() + stand_in_digits &&
         text.starts_with(stand_in_start) &&
         text.find_first_not_of("0123456789abcdef", stand_in_start.size()) == std::string::npos;
}

std::string concealed_fact(const std::string& name, const std::string& value) {
  if (!name.starts_with("CUDA_") || is_harmless(name, value)) return value;
  learn_variable(name, value);
  return stand_in_for(value);
}

}  // namespace gpusweep
