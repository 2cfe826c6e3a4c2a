#include "audit/input_kinds.hpp"

#include <algorithm>
#include <cmath>

#include "audit/test_stand.hpp"
#include "kernel_spec/contents.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Its exponential overflows a float.
const double large_real = 100;

// The largest of a few hundred differ by more than that.
const double huge_real = 10000;

// Its square overflows a half.
const double huge_half = 500;

// Beyond 16 bits.
const double large_integer = 100000;

// Its square is below the constants that guard a division.
const double small_scale = 1e-3;

// More than a byte can count, and than most blocks have threads.
const std::uint64_t run_length = 300;

const std::uint64_t descent_length = 16384;

// Drawing more values would take a large part of a second.
const std::uint64_t most_drawn = std::uint64_t(1) << 22U;

bool can_vary(const own_buffer& column) {
  return column.fill.is_random() && !column.fill.ignores_seed;
}

std::vector<const own_buffer*> input_columns(const pipeline& kernel) {
  std::vector<const own_buffer*> all;
  for (const own_buffer& buffer : kernel.buffers) {
    if (!is_input(buffer.use) || buffer.fill.ignores_seed) continue;
    for (const own_buffer* each : columns_of(buffer)) all.push_back(each);
  }
  return all;
}

// A well mixed number for each index.
std::uint64_t scrambled(std::uint64_t index, std::uint64_t salt) {
  std::uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15U + salt * 0xD6E8FEB86659FD93U;
  bits = (bits ^ (bits >> 32U)) * 0xD6E8FEB86659FD93U;
  return (bits ^ (bits >> 32U)) * 0xD6E8FEB86659FD93U >> 32U;
}

bool set_range(fill_rule& rule, double least, double most) {
  rule.least = least;
  rule.most = most;
  return true;
}

std::function<double(double, std::uint64_t)> scaling_most(double by, std::uint64_t but_one_in) {
  return [by, but_one_in](double value, std::uint64_t index) {
    return scrambled(index, 3) % but_one_in == 0 ? value : by * value;
  };
}

// Every value must be drawn, since copies of a tile would repeat the borders.
bool enlarge_borders(fill_rule& rule, const own_buffer& column) {
  const std::uint64_t last = column.element_count() - 1;
  const element_type type = column.type.element;
  rule.repeats = false;
  rule.change = [last](double value, std::uint64_t index) {
    return index == 0 || index == last ? large_real : value / large_real;
  };
  return is_real(type) && is_narrow(type) && rule.is_unbounded && last < most_drawn &&
         set_range(rule, 0, large_real);
}

bool edit_a_few(fill_rule& rule) {
  const double both_ends = rule.least + rule.most;
  rule.change = [both_ends](double value, std::uint64_t index) {
    return scrambled(index, 2) % 64 == 0 ? both_ends - value : value;
  };
  return true;
}

bool descend(fill_rule& rule) {
  const double most = rule.most;
  const double step = (most - rule.least) / (descent_length + 1);
  rule.change = [most, step](double /*value*/, std::uint64_t index) {
    return most - step * static_cast<double>(index % descent_length + 1);
  };
  return true;
}

bool make_runs(fill_rule& rule, const std::string& name) {
  const double least = rule.least;
  const double count = rule.most - least + 1;
  const std::uint64_t salt = std::hash<std::string>()(name);
  rule.change = [least, count, salt](double /*value*/, std::uint64_t index) {
    return least + std::fmod(static_cast<double>(scrambled(index / run_length, salt)), count);
  };
  return true;
}

// Each keeps its two highest bits.
bool make_round(fill_rule& rule) {
  const double least = rule.least;
  rule.change = [least](double value, std::uint64_t /*index*/) -> double {
    if (value < 4) return value;
    return std::max(least, value - std::fmod(value, std::ldexp(1, std::ilogb(value) - 1)));
  };
  return rule.most >= 32;
}

// These two give whether the kind applies to the input.
bool vary_reals(fill_rule& rule, element_type type, input_kind kind, bool has_signs) {
  if (has_signs) rule.least = -rule.most;
  const double origin = std::min(std::max(0.0, rule.least), rule.most);
  // A power of two, or the rounding errors of equal terms would all add up.
  const double step = std::ldexp(0.25, std::ilogb(std::max(rule.most, -rule.least)));
  switch (kind) {
    case input_kind::with_signs:
      return has_signs;
    case input_kind::negative:
      return rule.least < 0 && rule.most > 0 && set_range(rule, rule.least, 0);
    case input_kind::large:
      return rule.is_unbounded && set_range(rule, large_real * rule.least, large_real);
    case input_kind::huge:
      if (type == element_type::float16)
        return rule.is_unbounded && set_range(rule, huge_half * rule.least, huge_half);
      return rule.is_unbounded && holds(type, huge_real * huge_real) &&
             set_range(rule, huge_real * rule.least, huge_real);
    case input_kind::outliers:
      if (!vary_reals(rule, type, input_kind::huge, has_signs)) return false;
      rule.change = scaling_most(1 / rule.most, 512);
      return true;
    case input_kind::huge_negative:
      return has_signs && holds(type, huge_real * huge_real) && set_range(rule, -huge_real, 0);
    case input_kind::coarse:
      rule.change = [step](double value, std::uint64_t /*index*/) {
        return step * std::trunc(value / step) + 0.0;  // never -0
      };
      return origin == 0;
    case input_kind::zeros:
      rule.change = [](double /*value*/, std::uint64_t /*index*/) { return 0.0; };
      return origin == 0;
    case input_kind::descending:
      return descend(rule);
    case input_kind::near_the_top:
      return !rule.is_unbounded && size_of(type) > 1 &&
             set_range(rule, rule.most - (rule.most - rule.least) / 8, rule.most);
    case input_kind::small:
      return size_of(type) > 1 && origin == 0 &&
             set_range(rule, small_scale * rule.least, small_scale * rule.most);
    case input_kind::uneven:
      rule.change = [origin](double value, std::uint64_t index) {
        return scrambled(index, 0) % 64 == 0 ? value : origin + small_scale * (value - origin);
      };
      return rule.least >= 0 && size_of(type) > 1;
    default:
      return false;
  }
}

bool vary_integers(fill_rule& rule, element_type type, input_kind kind, bool has_signs) {
  if (kind == input_kind::whole_with_signs)
    return has_signs && set_range(rule, -rule.most, rule.most);
  if (kind == input_kind::round_numbers) return make_round(rule);
  // An index may have a range too, and all work would then fall on one item.
  if (kind == input_kind::flat) return size_of(type) == 1 && set_range(rule, rule.most, rule.most);
  if (kind == input_kind::ends) {
    const double least = rule.least;
    const double most = rule.most;
    rule.change = [least, most](double value, std::uint64_t index) -> double {
      // So few that a sum for each index gets no longer than it would be.
      const std::uint64_t lot = scrambled(index, 1) % (index < 256 ? 16 : 4096);
      if (lot > 1) return value;
      return lot == 0 ? least : most;
    };
    return most - least > 255;
  }
  if (!rule.is_unbounded || size_of(type) == 1) return false;
  const int bits = static_cast<int>(8 * size_of(type)) - (holds(type, -1) ? 1 : 0);
  double most = std::floor(std::nextafter(std::ldexp(1, bits), 0));
  if (kind == input_kind::large_whole) most = std::min(most, large_integer);
  return kind >= input_kind::large_whole && set_range(rule, has_signs ? -most : 0, most);
}

bool oppose(fill_rule& rule, const std::string& name, const std::set<std::string>& with_signs) {
  const auto place = with_signs.find(name);
  if (place == with_signs.end() || with_signs.size() < 2) return false;
  return std::distance(with_signs.begin(), place) % 2 == 0 ? set_range(rule, 0, large_real)
                                                           : set_range(rule, -large_real, 0);
}

bool vary_rule(fill_rule& rule, const own_buffer& column, const input_choice& choice) {
  const element_type type = column.type.element;
  input_kind kind = choice.kind;
  if (kind == input_kind::edited) return edit_a_few(rule);
  if (kind == input_kind::large_borders) return enlarge_borders(rule, column);
  rule.repeats = true;
  if (kind == input_kind::opposed) return oppose(rule, column.name, choice.with_signs);
  if (kind == input_kind::runs) return !is_real(type) && make_runs(rule, column.name);
  if (kind == input_kind::lopsided)
    kind = column.name == choice.largest ? input_kind::large : input_kind::small;
  const auto by_type = is_real(type) ? vary_reals : vary_integers;
  return by_type(rule, type, kind, choice.with_signs.count(column.name) > 0);
}

bool vary(own_buffer& column, const input_choice& choice) {
  fill_rule rule = column.fill;
  if (!can_vary(column) || !vary_rule(rule, column, choice)) return false;
  column.fill = rule;
  return true;
}

const char* manner_of(input_kind kind) {
  switch (kind) {
    case input_kind::edited:
      return " as before but for a few values,";
    case input_kind::uneven:
      return " unevenly";
    case input_kind::coarse:
      return " in a few steps";
    case input_kind::descending:
      return " in descending order";
    case input_kind::runs:
      return " in long runs of equal values";
    case input_kind::round_numbers:
      return " in round numbers";
    case input_kind::outliers:
      return " with outliers";
    case input_kind::large_borders:
      return " with a large first and last value,";
    case input_kind::ends:
      return " often at the ends";
    default:
      return "";
  }
}

// Whole numbers stay, since they may stand for indices.
void add_nudge(own_buffer& column, const nudge& by) {
  if (by.number == 0 || !is_real(column.type.element) || column.fill.ignores_seed) return;
  const fill_rule rule = column.fill;
  const std::uint64_t salt = std::hash<std::string>()(column.name) + (by.number + 1) / 2;
  column.fill.change = [rule, by, salt](double value, std::uint64_t index) -> double {
    if (rule.change) value = rule.change(value, index);
    const bool moves_all = by.breaks_ties != 0 && rule.is_random();
    if (value == std::floor(value) && !moves_all) return value;
    if (value == 0) {
      const bool rises = rule.least == 0 || (by.breaks_ties > 0 && rule.most > 0);
      const auto steps = static_cast<double>(1 + scrambled(index, salt + by.number) % 8);
      return (rises ? rule.most : rule.least) * by.share * steps;
    }
    const double moved =
        value * (1 + ((scrambled(index, salt) + by.number) % 2 == 0 ? by.share : -by.share));
    return rule.is_random() ? std::min(std::max(moved, rule.least), rule.most) : moved;
  };
}

void prepare(own_buffer& column, const own_buffer* model, const input_choice& choice,
             const nudge& by) {
  if (model != nullptr) {
    own_buffer varied = *model;
    if (vary(varied, choice)) {
      if (!holds(column.type.element, varied.fill.least) ||
          !holds(column.type.element, varied.fill.most))
        throw std::range_error(column.name + " can't hold them");
      column.fill = varied.fill;
    }
  }
  add_nudge(column, by);
}

// What moves a value by about one step of its type, or by the usual tolerance if that is more.
double nudge_of(element_type type) {
  if (type == element_type::float64) return 1e-12;
  if (type == element_type::float32) return 1e-5;
  if (type == element_type::float16) return 0.55 / 1024;
  if (type == element_type::bfloat16) return 0.55 / 128;
  return type == element_type::float8_e4m3 ? 0.55 / 8 : 0.55 / 4;
}

}  // namespace

std::string input_choice::name() const {
  return concat("inputs ", static_cast<int>(kind), ' ', largest, ' ',
                joined(text_list(with_signs.begin(), with_signs.end()), " "));
}

std::set<std::string> inputs_that_take_signs(const pipeline& kernel, bool of_reals) {
  std::set<std::string> names;
  for (const own_buffer* each : input_columns(kernel)) {
    const element_type type = each->type.element;
    if (can_vary(*each) && each->fill.is_unbounded && is_real(type) == of_reals && holds(type, -1))
      names.insert(each->name);
  }
  return names;
}

bool changes_inputs(const pipeline& kernel, const input_choice& choice) {
  return !describe_inputs(kernel, choice).empty();
}

std::string describe_inputs(const pipeline& kernel, const input_choice& choice) {
  text_list parts;
  for (const own_buffer* each : input_columns(kernel)) {
    own_buffer varied = *each;
    if (!vary(varied, choice)) continue;
    parts.push_back(choice.kind == input_kind::zeros
                        ? each->name + " all zeros"
                        : concat(each->name, manner_of(choice.kind), " from ",
                                 brief_number(varied.fill.least), " to ",
                                 brief_number(varied.fill.most)));
  }
  return joined(parts, " and ");
}

std::vector<pattern_tile> inputs_for(const pipeline& reader, const pipeline& kernel,
                                     const input_choice& choice, const nudge& by) {
  std::vector<pattern_tile> tiles(reader.buffers.size());
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    own_buffer buffer = reader.buffers[i];
    if (!is_input(buffer.use)) continue;
    const own_buffer* model = kernel.find(buffer.name);
    if (model != nullptr && (!is_input(model->use) || model->fill.ignores_seed)) model = nullptr;
    if (buffer.members.empty()) prepare(buffer, model, choice, by);
    for (std::size_t k = 0; k < buffer.members.size(); ++k)
      prepare(buffer.members[k], model != nullptr ? &model->members.at(k) : nullptr, choice, by);
    tiles[i] = contents_of(buffer, choice.seed);
  }
  return tiles;
}

double least_nudge(const pipeline& one, const pipeline& other) {
  double share = 0;
  for (const pipeline* kernel : {&one, &other}) {
    for (const own_buffer* each : input_columns(*kernel)) {
      if (is_real(each->type.element)) share = std::max(share, nudge_of(each->type.element));
    }
  }
  return share;
}

}  // namespace sdk
}  // namespace gpusweep
