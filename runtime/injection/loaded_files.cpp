#include "injection/loaded_files.hpp"

#include <link.h>

#include "protocol/worker.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {

bool loaded_files::has_lost_one() {
  const std::uint64_t known = unloads_;
  dl_iterate_phdr(
      [](dl_phdr_info* first, std::size_t /*size*/, void* given) -> int {
        loaded_files& own = *static_cast<loaded_files*>(given);
        if (first->dlpi_adds != own.loads_ || first->dlpi_subs != own.unloads_)
          own.is_stale_ = true;
        own.loads_ = first->dlpi_adds;
        own.unloads_ = first->dlpi_subs;
        return 1;
      },
      this);
  return unloads_ != known;
}

void loaded_files::read_again() {
  by_end_.clear();
  dl_iterate_phdr(
      [](dl_phdr_info* loaded, std::size_t /*size*/, void* own) -> int {
        const char* const name = *loaded->dlpi_name != '\0' ? loaded->dlpi_name : "/proc/self/exe";
        for (std::size_t i = 0; i < loaded->dlpi_phnum; ++i) {
          const ElfW(Phdr)& part = loaded->dlpi_phdr[i];
          if (part.p_type != PT_LOAD || (part.p_flags & PF_X) == 0) continue;
          const std::uintptr_t start = loaded->dlpi_addr + part.p_vaddr;
          static_cast<loaded_files*>(own)->by_end_[start + part.p_memsz] = {
              start, loaded->dlpi_addr, name, ""};
        }
        return 0;
      },
      this);
  is_stale_ = false;
}

std::string loaded_files::describe(const std::string& kernel,
                                   const std::vector<stack_frame>& frames) {
  if (is_stale_) read_again();
  protocol::message fields = {kernel};
  for (const stack_frame& each : frames) {
    const auto found = by_end_.lower_bound(each.resumes_at);
    if (found == by_end_.end() || each.resumes_at <= found->second.start) continue;
    code& holder = found->second;
    if (holder.path.empty())
      holder.path = file_exists(holder.name) ? real_path(holder.name) : holder.name;
    fields.insert(fields.end(), {holder.path, std::to_string(each.resumes_at - holder.base),
                                 std::to_string(each.function - holder.base)});
  }
  const std::string line = protocol::encode(fields);
  return line.substr(0, line.size() - 1);
}

}  // namespace sdk
}  // namespace gpusweep
