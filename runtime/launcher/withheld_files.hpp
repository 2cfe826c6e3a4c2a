#pragma once

#include <cstdint>
#include <string>

#include "launcher/opened_files.hpp"
#include "support/stopwatch.hpp"

namespace gpusweep {
namespace launcher {

// Makes a followed program find some files missing, to see whether it then tries to make one. A
// program in that state may do anything, so it changes nothing outside its own folder. What it
// writes elsewhere goes to the same path under a shadow folder, where it finds it again.
class withheld_files {
 public:
  enum class act : std::uint8_t {
    looking,
    listing,
    touching,  // a date or a mode
    updating,  // it opens a file to write, and keeps what that holds
    replacing,
    making_folder,
    moving_away,
    removing
  };

  // The call is made with that path, or with its own if that is empty. Otherwise it isn't made, and
  // gives the result.
  struct answer {
    bool is_made;
    std::string path;
    long result;
  };

  // `list` is as protocol/launcher.hpp says of `launcher_withheld`.
  explicit withheld_files(const std::string& list);

  // `creates` says whether the call would create a missing file.
  answer to(act what, const std::string& path, bool follows_link, bool creates = true);
  answer to_connection(bool is_of_network);

  // It has tried to make one, or keeps waiting for one.
  bool has_seen_enough() const { return !made_.empty() || late_misses_ > most_late_misses; }

  void note_findings(path_set& opened) const;

 private:
  static const int most_late_misses = 5;

  answer to_hidden(act what, const std::string& path, bool creates);
  answer in_shadow(act what, const std::string& path, bool follows_link);
  bool copy_to_shadow(const std::string& path) const;

  std::string own_;
  std::string shadow_;
  path_set hidden_;
  path_set removed_;
  std::string made_;
  std::string last_sought_;
  sdk::stopwatch since_first_miss_;
  int late_misses_ = 0;
};

}  // namespace launcher
}  // namespace gpusweep
