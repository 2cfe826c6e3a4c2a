#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/transformed.hpp"
#include "model/parameter.hpp"

namespace gpusweep {

struct cell;
struct manifest;
struct round_outcome;

// A file that the experiment's subject needs.
struct kernel_file {
  std::string path;  // relative to the experiment's file
  std::string digest;
  std::shared_ptr<const std::string> bytes;  // a stored run has those of sources only
  bool is_source = false;

  // Captured data has these instead of its bytes. It throws input_error.
  std::function<std::string()>
      unpack{};  // NOLINT(readability-redundant-member-init): may be left out
  std::size_t size = 0;
};

// What an experiment measures: its own kernels, a program, or what its plugin has built in. This
// class is the last of those, and another kind overrides what differs. The rest of the orchestrator
// knows a subject only by these answers. An object never changes, and any thread may ask it.
class subject_spec {
 public:
  using names_seen = std::map<std::string, std::set<std::string>>;

  subject_spec() = default;
  subject_spec(const subject_spec&) = default;
  subject_spec& operator=(const subject_spec&) = default;
  virtual ~subject_spec() = default;

  // Its inputs.

  struct inputs {
    std::vector<std::string> texts;  // two versions that agree in these run the same code
    std::string unlisted;  // why it may read more, as in "it reads /opt/x/include"; or empty
  };
  [[nodiscard]] virtual inputs inputs_of(const cell& /*which*/) const { return {}; }

  // Why even a change of the repository would go unseen, or nothing.
  [[nodiscard]] virtual std::string lack_of_inputs() const { return ""; }

  // Those in which a new file would be an input too.
  [[nodiscard]] virtual std::set<std::string> directories() const { return {}; }

  // Its arguments and variables, which may name paths that it is then free to read.
  [[nodiscard]] virtual std::vector<std::string> words_of(const cell& /*which*/) const {
    return {};
  }

  // What tells it from its siblings when its experiment is renamed.
  [[nodiscard]] virtual std::set<std::string> features(std::span<const cell> /*cells*/) const {
    return {};
  }

  // What a worker gets.

  [[nodiscard]] virtual std::span<const kernel_file> files_of(const cell& /*which*/) const {
    return {};
  }
  [[nodiscard]] virtual std::map<std::string, std::string> options_of(const cell& /*which*/) const {
    return {};
  }

  // The defaults of the plugin's parameters whose names the file has taken for its own.
  [[nodiscard]] virtual std::span<const setting_ptr> shadowed() const { return {}; }

  // Its build.

  enum class build_kind : std::uint8_t { none_or_one, for_the_host, for_the_device };
  [[nodiscard]] virtual build_kind builds() const { return build_kind::none_or_one; }

  // Equal for cells that share a build, and empty for one that needs none.
  [[nodiscard]] virtual std::string build_name(const cell& /*which*/) const { return ""; }

  // Where the shared libraries that it loads come from. A process loads only one library of each
  // name, so cells that differ in this never share a worker.
  [[nodiscard]] virtual std::string shared_libraries(const cell& /*which*/) const { return ""; }

  // How it can be measured.

  struct abilities {
    bool is_users_code = false;   // so a search's finalist goes under the sanitizer
    bool shows_outputs = false;   // which a worker can hold against another version's
    bool needs_baseline = false;  // nothing else says what they must be
    bool makes_streams = false;   // beside those of the axes
  };
  [[nodiscard]] virtual abilities abilities_of(const cell& /*which*/) const { return {}; }

  // Why that pass can't be taken of it, or nothing.
  [[nodiscard]] virtual std::string lack_of_pass(std::string_view /*name*/) const { return ""; }

  // It runs in processes of its own, where the files that it opens can be observed.
  [[nodiscard]] virtual bool is_process() const { return false; }

  // Its figures.

  // It may give metrics that no manifest declares.
  [[nodiscard]] virtual bool has_open_metrics() const { return false; }

  // Turns what a worker has attached into figures, or the outcome into an `error`. `earlier` lasts
  // for the cell's rounds, and is the subject's to use.
  virtual void read_figures(const manifest& /*plugin*/, const cell& /*which*/, bool /*is_timed*/,
                            round_outcome& /*outcome*/, names_seen& /*earlier*/) const {}

  // Its own manifest, but reading its figures as a later version does. Null if that changes
  // nothing.
  [[nodiscard]] virtual std::shared_ptr<const manifest> with_metrics_of(
      const manifest& /*own*/, const manifest& /*later*/) const {
    return nullptr;
  }
};

}  // namespace gpusweep
