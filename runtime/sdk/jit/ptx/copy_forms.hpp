#pragma once

#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// Writes the PTX that puts an asynchronous copy into a slot, to be made later. The slot lies at the
// address in `gpusweep_slot`, and its first 4 bytes are the caller's. The code needs the registers
// of registers_text().
class copy_forms {
 public:
  // `space` is where the slots lie, such as "local".
  copy_forms(std::string space, unsigned most_operands);

  // Every copy must be admitted before any text is asked for. One with operands of a rarer kind
  // isn't taken, and must be made at once.
  void admit(const std::string& copy);
  bool is_empty() const { return forms_.empty(); }
  unsigned slot_bytes() const;

  std::string registers_text() const;

  // Empty if the copy wasn't taken.
  std::string storing_text(const std::string& copy) const;
  std::string making_text() const;

 private:
  std::string space_;
  unsigned most_operands_;
  std::vector<std::string> forms_;  // copies, with stand-ins as their operands
};

// Puts the low 32 bits of an address such as "%r1+8" into the register. Empty if it is of a rarer
// kind.
std::string address_text(const std::string& address, const char* into);

}  // namespace sdk
}  // namespace gpusweep
