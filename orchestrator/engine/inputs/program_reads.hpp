#pragma once

#include "engine/versions/code_version.hpp"
#include "targets/target_connection.hpp"

namespace gpusweep {

// The files that a cell's build and one execution of its program have opened or executed. Python's
// compiled modules go by the names of their sources.
struct program_reads {
  // Of its private copy, relative to the experiment's file.
  std::set<std::string> own;
  std::set<std::string> built;            // those that the build has read
  std::set<std::string> remade;           // those that git ignores, and that it has made again
  std::set<std::string> made_if_missing;  // those that `run` would make, if they hadn't travelled

  // Relative in the same way, and also above the copy, where the repository would go on.
  std::set<std::string> missing;      // the files and folders that it has sought in vain
  std::set<std::string> near_listed;  // the folders that it has listed
  std::string wanted;                 // what first_taken() gives, if it was asked

  std::set<std::string> others;  // absolute, as the target has them; less the build's products
  std::string compiled;          // one of them, a program that the execution has itself made
  std::string failure;           // why they aren't known

  std::set<std::string> tested;  // absolute, and asked about but perhaps never opened
  std::set<std::string> listed;  // directories

  // Those outside its copy that it has found as an earlier process left them, less tools' caches.
  struct kept_file {
    bool is_product;                       // a program is known to have made it, now or earlier
    std::vector<std::string> cache_names;  // of the cache's folders or variables, if it is in one
  };
  std::map<std::string, kept_file> kept;

  // Where its work couldn't be followed.
  std::set<std::string> servers;  // by their addresses, or by a client such as `docker`
  bool is_followed = true;        // otherwise only the working tree and the copy were watched

  // What some of the `others` show of where they come from.
  enum class file_kind : std::uint8_t { linked, zip, script, text };
  struct origin {
    file_kind kind;
    std::vector<std::string> marks;  // the names of its sources or members, or digests of lines
  };
  std::map<std::string, origin> origins;

  // When each file outside its copy last changed, and when each server started if that is known.
  // They are seconds since 1970, by this machine's clock.
  std::map<std::string, double> dates;
};

// It follows the program's processes. Where the target refuses that, or the program fails under it,
// it watches the working tree at `root` instead. Throws environment_error.
program_reads observe_reads(target_connection& connected, const manifest& plugin,
                            const cell_version& of, const std::filesystem::path& root);

// Right after observe_reads(), it lets the cell find those of its files missing. Each that it then
// tries to make becomes a product among `kept`, or joins `made_if_missing`. Where that can't be
// learnt, all do. Throws environment_error.
void withhold(target_connection& connected, const manifest& plugin, const cell_version& of,
              const std::set<std::string>& files, program_reads& reads);

// Builds and executes it once more, in a copy that also has these files. Gives one
// that it opens or fails on, or nothing. Throws environment_error.
std::string first_taken(target_connection& connected, const manifest& plugin,
                        const cell_version& of, const std::vector<kernel_file>& offered);

}  // namespace gpusweep
