#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// The instructions with one of these beginnings, by their places and without their semicolons.
std::map<std::size_t, std::string> instructions_in(const std::string& ptx,
                                                   std::initializer_list<const char*> starts);

// Where each kernel's body begins and ends, within its outer braces.
std::map<std::size_t, std::size_t> kernel_bodies(const std::string& ptx);

// Whether the instruction at that place ends its thread.
bool ends_thread(const std::string& instruction, std::size_t at,
                 const std::map<std::size_t, std::size_t>& bodies);

// Changes to PTX, by their places in the original.
class ptx_edits {
 public:
  void insert(std::size_t at, const std::string& text);

  // The code keeps the instruction's predicate. A '#' in it becomes a number that makes its labels
  // unique, together with the `pass`.
  void replace(std::size_t at, const std::string& instruction, const std::string& code,
               const char* pass);

  std::string applied_to(const std::string& ptx) const;

 private:
  struct edit {
    std::size_t length;
    std::string text;
  };
  std::map<std::size_t, edit> edits_;
};

}  // namespace sdk
}  // namespace gpusweep
