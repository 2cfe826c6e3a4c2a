#include "protocol/records.hpp"

namespace gpusweep {
namespace protocol {
namespace {

struct record_field {
  std::int64_t record::* member;
  std::uint64_t recent_values::* base;  // null if it is written as it is
  bool moves_base;
};

// The commonest come first, which keeps the mask short. An end is held against its own start.
const record_field record_fields[] = {{&record::type, nullptr, false},
                                      {&record::request, &recent_values::request, true},
                                      {&record::detail, nullptr, false},
                                      {&record::name, nullptr, false},
                                      {&record::start_ns, &recent_values::start_ns, true},
                                      {&record::end_ns, &recent_values::start_ns, false},
                                      {&record::thread, &recent_values::thread, true},
                                      {&record::context, nullptr, false},
                                      {&record::stream, nullptr, false},
                                      {&record::size, nullptr, false},
                                      {&record::device, nullptr, false}};
const std::uint64_t text_bit = std::uint64_t(1) << (sizeof(record_fields) / sizeof(record_field));

void append_number(std::uint64_t number, std::string& to) {
  for (; number >= 0x80U; number >>= 7U) to += static_cast<char>(number | 0x80U);
  to += static_cast<char>(number);
}

// A small difference is a small number, whatever its sign.
std::uint64_t folded(std::uint64_t difference) {
  return (difference << 1U) ^ (0 - (difference >> 63U));
}

std::uint64_t unfolded(std::uint64_t number) {
  return (number >> 1U) ^ (0 - (number & 1U));
}

}  // namespace

void record_writer::add(const record& next) {
  std::uint64_t mask = next.text.empty() ? 0 : text_bit;
  std::uint64_t bit = 1;
  for (const record_field& each : record_fields) {
    if (next.*each.member != 0) mask |= bit;
    bit <<= 1U;
  }
  append_number(static_cast<std::uint64_t>(next.kind), bytes_);
  append_number(mask, bytes_);
  for (const record_field& each : record_fields) {
    const auto value = static_cast<std::uint64_t>(next.*each.member);
    if (value == 0) continue;
    append_number(folded(value - (each.base != nullptr ? recent_.*each.base : 0)), bytes_);
    if (each.moves_base) recent_.*each.base = value;
  }
  if (next.text.empty()) return;
  append_number(next.text.size(), bytes_);
  bytes_ += next.text;
}

std::int64_t record_writer::number_of(const std::string& name) {
  std::int64_t& number = names_[name];
  if (number != 0) return number;
  record meaning(record_kind::text);
  meaning.text = name;
  add(meaning);
  return number = static_cast<std::int64_t>(names_.size());
}

std::string record_writer::take() {
  std::string taken;
  taken.swap(bytes_);
  return taken;
}

bool record_reader::read_number(std::uint64_t& into) {
  into = 0;
  for (unsigned shift = 0; shift < 64 && at_ < bytes_->size(); shift += 7) {
    const std::uint64_t byte = static_cast<unsigned char>((*bytes_)[at_++]);
    into |= (byte & 0x7FU) << shift;
    if (byte < 0x80U) return true;
  }
  return false;
}

bool record_reader::next(record& into) {
  std::uint64_t number = 0;
  std::uint64_t mask = 0;
  if (!read_number(number) || number > static_cast<std::uint64_t>(record_kind::tally) ||
      !read_number(mask))
    return false;
  into.kind = static_cast<record_kind>(number);
  std::uint64_t bits = mask;
  for (const record_field& each : record_fields) {
    std::uint64_t value = 0;
    if ((bits & 1U) != 0) {
      if (!read_number(number)) return false;
      value = unfolded(number) + (each.base != nullptr ? recent_.*each.base : 0);
      if (each.moves_base) recent_.*each.base = value;
    }
    into.*each.member = static_cast<std::int64_t>(value);
    bits >>= 1U;
  }
  into.text.clear();
  if ((mask & text_bit) == 0) return true;
  if (!read_number(number) || number > bytes_->size() - at_) return false;
  into.text.assign(*bytes_, at_, static_cast<std::size_t>(number));
  at_ += into.text.size();
  return true;
}

}  // namespace protocol
}  // namespace gpusweep
