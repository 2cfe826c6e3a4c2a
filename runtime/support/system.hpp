#pragma once

#include <string>
#include <vector>

// The files and the environment of the target, without C++17's help.
namespace gpusweep {
namespace sdk {

// Empty if it isn't set.
std::string environment_value(const char* name);

bool file_exists(const std::string& path);
std::string directory_of(const std::string& path);

// The paths that match a glob under `directory`, whose own name is taken literally. Sorted.
std::vector<std::string> matching(const std::string& directory, const std::string& pattern);

// Sorted, and without "." and "..". Empty if it can't be read.
std::vector<std::string> names_in_directory(const std::string& directory);

// For memory that is about to be filled. With small pages, the faults take longer than the copying.
void prefer_huge_pages(void* start, std::size_t bytes);

// These throw std::runtime_error. Writing makes the directory, and a reader never sees a part.
std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& bytes);
void make_directories(const std::string& path);
std::string real_path(const std::string& path);

// As far as it can, also where a directory is read-only. It follows no link.
void remove_tree(const std::string& path);

// Where compiled kernels and the files of experiments are kept. All of it can be made again.
std::string cache_directory();
std::string cached_file(const std::string& digest);

// A new directory in the cache, which is removed with all that it holds.
class work_directory {
 public:
  work_directory();
  ~work_directory();
  work_directory(const work_directory&) = delete;
  work_directory& operator=(const work_directory&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Keeps the calling thread on one core. Gives whether that core may be used.
bool pin_thread_to(std::size_t core);

}  // namespace sdk
}  // namespace gpusweep
