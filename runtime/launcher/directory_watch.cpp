#include <sys/inotify.h>
#include <unistd.h>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "launcher/opened_files.hpp"
#include "support/failure.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace launcher {

directory_watch::~directory_watch() {
  if (descriptor_ >= 0) close(descriptor_);
}

void directory_watch::add(const std::string& directory, path_set& opened) {
  if (descriptor_ < 0) descriptor_ = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "inotify");
  const int watch =
      inotify_add_watch(descriptor_, directory.c_str(), IN_OPEN | IN_ONLYDIR | IN_DONT_FOLLOW);
  if (watch < 0 && (errno == ENOTDIR || errno == ENOENT || errno == EACCES)) return;
  if (watch < 0) throw std::system_error(errno, std::generic_category(), "inotify");
  directories_[watch] = directory;
  take_news(opened);  // listing the directories would fill the queue
  for (const std::string& name : sdk::names_in_directory(directory)) {
    if (name != ".git") add(sdk::concat(directory, '/', name), opened);
  }
}

void directory_watch::take_news(path_set& opened) {
  std::array<char, 8192> news = {};
  for (ssize_t size = 0; (size = read(descriptor_, news.data(), news.size())) > 0;) {
    inotify_event event = {};
    for (std::size_t at = 0; at < static_cast<std::size_t>(size); at += sizeof(event) + event.len) {
      std::memcpy(&event, &news.at(at), sizeof(event));
      if ((event.mask & IN_Q_OVERFLOW) != 0)
        throw std::system_error(EOVERFLOW, std::generic_category(), "inotify");
      if (event.len > 0 && (event.mask & IN_ISDIR) == 0)
        opened.insert(directories_[event.wd] + '/' + &news.at(at + sizeof(event)));
    }
  }
}

}  // namespace launcher
}  // namespace gpusweep
