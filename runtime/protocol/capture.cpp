#include "protocol/capture.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "protocol/secrets.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {
namespace protocol {
namespace {

const char* const capture_mark = "gpusweep-capture";
const char* const capture_version = "1";
const char* const hex_digits = "0123456789abcdef";

// Moves each value to or from the next field of a line.
class field_walker {
 public:
  field_walker(message& fields, bool reads) : fields_(&fields), reads_(reads) {}

  void visit(capture& each) { all(each.entry, each.architecture); }
  void visit(captured_address& each) { all(each.offset, each.region, each.within); }
  void visit(captured_launch& each) {
    all(each.blocks, each.threads, each.cluster, each.shared_bytes, each.is_cooperative,
        each.time_ns, each.code);
  }

  void visit(captured_region& each) {
    auto kind = static_cast<std::uint64_t>(each.kind);
    all(kind, each.name, each.type, each.bytes, each.is_on_host, each.before, each.after);
    if (kind > static_cast<std::uint64_t>(region_kind::surface))
      throw std::invalid_argument("the kind of region is unknown");
    each.kind = static_cast<region_kind>(kind);
    captured_image& image = each.image;
    if (each.kind < region_kind::texture) return;
    all(image.texels, image.pitch, image.is_array, image.is_layered, image.interpolates,
        image.has_unit_coordinates, image.reads_as_unit, image.address_mode);
  }

  void visit(captured_argument& each) {
    std::string digits;
    for (const unsigned char c : each.bytes) (digits += hex_digits[c / 16]) += hex_digits[c % 16];
    visit(digits);
    if (digits.empty() || digits.size() % 2 != 0 ||
        digits.find_first_not_of(hex_digits) != std::string::npos)
      throw std::invalid_argument("an argument's bytes aren't hexadecimal");
    each.bytes.clear();
    for (std::size_t i = 0; i < digits.size(); i += 2)
      each.bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  }

 private:
  void all() {}
  template <class First, class... Rest>
  void all(First& first, Rest&... rest) {
    visit(first);
    all(rest...);
  }

  void visit(std::string& text) {
    if (!reads_) fields_->push_back(text);
    if (++place_ >= fields_->size()) throw std::invalid_argument("a field is missing");
    text = (*fields_)[place_];
  }

  void visit(std::uint64_t& number) {
    std::string text = std::to_string(number);
    visit(text);
    if (text.empty() || text.size() > 18 ||
        text.find_first_not_of("0123456789") != std::string::npos)
      throw std::invalid_argument("a field is no number");
    number = std::stoull(text);
  }

  void visit(bool& flag) {
    std::uint64_t number = flag ? 1 : 0;
    visit(number);
    flag = number != 0;
  }

  void visit(std::array<std::uint64_t, 3>& sizes) { all(sizes[0], sizes[1], sizes[2]); }

  message* fields_;
  bool reads_;
  std::size_t place_ = 0;
};

template <class Item>
std::string line_of(const char* kind, Item item) {
  message fields = {kind};
  field_walker(fields, false).visit(item);
  return encode(fields);
}

std::string lines_of(const std::vector<captured_address>& addresses) {
  std::string text;
  for (const captured_address& each : addresses) text += line_of("address", each);
  return text;
}

template <class Item>
Item& add_item(message& fields, std::vector<Item>& to) {
  to.emplace_back();
  field_walker(fields, true).visit(to.back());
  return to.back();
}

void require_inside(const std::vector<captured_address>& addresses, std::uint64_t bytes,
                    const captured_launch& of) {
  for (const captured_address& each : addresses) {
    if (each.offset + sizeof(std::uint64_t) > bytes || each.region >= of.regions.size() ||
        each.within > of.regions[static_cast<std::size_t>(each.region)].bytes)
      throw std::invalid_argument("it has an address that leads nowhere");
  }
}

void read_line(message fields, capture& into, std::vector<captured_address>*& addresses) {
  if (fields[0] == "kernel") {
    field_walker(fields, true).visit(into);
  } else if (fields[0] == "launch") {
    add_item(fields, into.launches);
    addresses = nullptr;
  } else if (fields[0] == "argument" && !into.launches.empty()) {
    addresses = &add_item(fields, into.launches.back().arguments).addresses;
  } else if (fields[0] == "region" && !into.launches.empty()) {
    addresses = &add_item(fields, into.launches.back().regions).addresses;
  } else if (fields[0] == "address" && addresses != nullptr) {
    add_item(fields, *addresses);
  } else {
    throw std::invalid_argument("no such line belongs there");
  }
}

std::string last_line_for(const std::string& text) {
  return encode({"end", short_digest(text)});
}

}  // namespace

std::string text_of(const capture& kernel) {
  std::string text = encode({capture_mark, capture_version}) + line_of("kernel", kernel);
  for (const captured_launch& launch : kernel.launches) {
    text += line_of("launch", launch);
    for (const captured_argument& each : launch.arguments)
      text += line_of("argument", each) + lines_of(each.addresses);
    for (const captured_region& each : launch.regions)
      text += line_of("region", each) + lines_of(each.addresses);
  }
  return text + last_line_for(text);
}

capture capture_in(const std::string& text) {
  const message first = decode(text.substr(0, std::min<std::size_t>(text.find('\n'), 100)));
  if (first[0] != capture_mark || first.size() != 2)
    throw std::invalid_argument("it is no capture");
  if (first[1] != capture_version)
    throw std::invalid_argument("it has the format " + first[1] + ", of a later gpusweep");
  const std::string body = text.substr(0, text.rfind("\nend\t") + 1);
  if (text.substr(body.size()) != last_line_for(body))
    throw std::invalid_argument("it is cut short or damaged; capture again");
  capture made;
  std::istringstream lines(body.substr(body.find('\n') + 1));
  std::vector<captured_address>* addresses = nullptr;
  int number = 2;
  try {
    for (std::string line; std::getline(lines, line); ++number)
      read_line(decode(line), made, addresses);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument("line " + std::to_string(number) + ": " + error.what());
  }
  if (made.launches.empty()) throw std::invalid_argument("it has no launch");
  for (const captured_launch& launch : made.launches) {
    for (const captured_argument& each : launch.arguments)
      require_inside(each.addresses, each.bytes.size(), launch);
    for (const captured_region& each : launch.regions)
      require_inside(each.addresses, each.bytes, launch);
  }
  return made;
}

}  // namespace protocol
}  // namespace gpusweep
