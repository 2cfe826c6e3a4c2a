#pragma once

#include <string>

namespace gpusweep {
namespace protocol {

// A text that is held once for the rest of the process, however often it is used. A trace has a
// few names, of up to kilobytes, in millions of events. Any thread may make one.
class interned_text {
 public:
  interned_text() : interned_text(std::string()) {}
  // NOLINTBEGIN(google-explicit-constructor): it stands wherever a string does
  interned_text(const std::string& text);
  interned_text(const char* text) : interned_text(std::string(text)) {}
  // NOLINTEND(google-explicit-constructor)

  const std::string& text() const { return *text_; }
  bool empty() const { return text_->empty(); }

  friend bool operator==(interned_text a, interned_text b) { return a.text_ == b.text_; }
  friend bool operator!=(interned_text a, interned_text b) { return a.text_ != b.text_; }
  friend bool operator<(interned_text a, interned_text b) { return a != b && a.text() < b.text(); }

 private:
  const std::string* text_;
};

}  // namespace protocol
}  // namespace gpusweep
