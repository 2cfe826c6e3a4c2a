#include "kernel_spec/pipeline.hpp"

#include <algorithm>

#include "kernel_spec/captured_stage.hpp"
#include "kernel_spec/contents.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// What a stage writes for a later one to read never leaves the device.
role followed_by(role earlier, role later) {
  if (is_input(earlier)) return earlier == role::in && later == role::in ? role::in : role::inout;
  return is_output(later) ? role::out : role::scratch;
}

bool has_same_storage(const own_buffer& a, const own_buffer& b) {
  return a.array.width == b.array.width && a.array.height == b.array.height;
}

std::size_t share(pipeline& all, const own_buffer& wanted) {
  for (std::size_t i = 0; i < all.buffers.size(); ++i) {
    own_buffer& earlier = all.buffers[i];
    if (earlier.name != wanted.name) continue;
    if (!has_same_storage(earlier, wanted)) {
      throw std::invalid_argument(
          "an earlier kernel of the sequence stores it differently; a pointer and a texture share "
          "a buffer only with `storage: linear`");
    }
    if (earlier.shape.bytes() != wanted.shape.bytes()) {
      throw std::invalid_argument(concat("it has ", wanted.shape.bytes(), " bytes here, but ",
                                         earlier.shape.bytes(),
                                         " in an earlier kernel of the sequence"));
    }
    earlier.use = followed_by(earlier.use, wanted.use);
    earlier.array.has_surface = earlier.array.has_surface || wanted.array.has_surface;
    earlier.needs_zeros = earlier.needs_zeros || wanted.needs_zeros;
    earlier.is_partial = earlier.is_partial || wanted.is_partial;
    if (wanted.states_reset ||
        (!earlier.states_reset && earlier.use == role::inout && wanted.use != role::in)) {
      earlier.reset = wanted.states_reset ? wanted.reset : reset_rule::if_it_matters;
      earlier.states_reset = wanted.states_reset;
    }
    return i;
  }
  all.buffers.push_back(wanted);
  return all.buffers.size() - 1;
}

// Adds one stage's arguments and symbols to a pipeline.
class stage_builder {
 public:
  stage_builder(pipeline& all, const stage_scope& scope) : all_(&all), scope_(&scope) {}

  void add(const grid& shape) {
    const stage_definition& given = scope_->stage();
    own_stage stage = {shape, {}, {}, {}};
    for (const std::string& each : given.options) scope_->cell().with_braces_filled(each);
    for (const argument_definition& each : given.arguments)
      stage.arguments.push_back(bind(each, false));
    for (const argument_definition& each : given.symbols) {
      stage.symbols.push_back(bind(each, true));
      if (!each.has_star())
        all_->symbol_reset = std::max(all_->symbol_reset, reset_rule_of(each, true));
    }
    for (bound_argument& each : stage.arguments) resolve_aliases(each);
    for (bound_argument& each : stage.symbols) resolve_aliases(each);
    all_->assumes_bytes = all_->assumes_bytes || given.bytes.empty();
    all_->bytes += given.bytes.empty() ? moved_ : scope_->evaluate(given.bytes, arithmetic::real);
    if (!given.flops.empty()) all_->flops += scope_->evaluate(given.flops, arithmetic::real);
    all_->stages.push_back(stage);
  }

 private:
  bound_argument bind(const argument_definition& given, bool is_symbol) {
    bound_argument made;
    try {
      if (!is_symbol) require_one_value(given);
      place(given, 0, made);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(
          concat(is_symbol ? "symbol " : "argument ", given.name, ": ", error.what()));
    }
    return made;
  }

  void require_one_value(const argument_definition& given) const {
    if (given.value.empty() || base_type_name(given.type) == "auto") return;
    const unsigned lanes = scope_->type_of(given).lanes;
    if (given.value.size() == lanes) return;
    throw std::invalid_argument(
        concat("its type takes ", lanes, " values, not ", given.value.size()));
  }

  static unsigned char* room(bound_argument& in, std::size_t offset, std::size_t bytes) {
    in.value.resize(std::max(in.value.size(), offset + bytes));
    return in.value.data() + offset;
  }

  void place(const argument_definition& given, std::size_t offset, bound_argument& in) {
    const compiled_type* known = scope_->compiled(given);
    if (given.has_star() || given.is_image() || given.is(argument_kind::stream)) {
      room(in, offset, given.is_image() ? sizeof(std::uint64_t) : sizeof(void*));
      const binding::kind other =
          given.is(argument_kind::stream) ? binding::stream : binding::address;
      if (!given.is(argument_kind::null))
        in.bindings.push_back(
            {given.is_image() ? binding::image : other, &given, offset, buffer_for(given), 0});
    } else if (given.is(argument_kind::structure) && given.count.empty() &&
               (known == nullptr || !known->is_array)) {
      room(in, offset, scope_->type_of(given).bytes());
      for (const argument_definition& field : given.fields) place_field(field, offset, in);
    } else {
      const own_buffer table = buffer_of(given, *scope_);
      if (table.shape.bytes() > most_table_bytes)
        throw std::invalid_argument("a struct or a symbol holds up to 1 GiB");
      all_->tables.push_back(table.name);
      const auto bytes = static_cast<std::size_t>(table.shape.bytes());
      if (known != nullptr) contents_of(table, 0).write(room(in, offset, bytes), bytes);
    }
  }

  void place_field(const argument_definition& field, std::size_t offset, bound_argument& in) {
    const compiled_type* known = scope_->compiled(field);
    try {
      place(field, offset + (known != nullptr ? known->offset : 0), in);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(concat("field ", field.name, ": ", error.what()));
    }
  }

  std::size_t buffer_for(const argument_definition& given) {
    if (given.is(argument_kind::stream) || !given.same_as.empty()) return 0;
    own_buffer buffer = buffer_of(given, *scope_);
    // Scratch space would be out of the host's reach.
    if (scope_->stage().on_host && buffer.use == role::scratch) buffer.use = role::inout;
    const int passes = (is_input(buffer.use) ? 1 : 0) + (is_output(buffer.use) ? 1 : 0);
    moved_ += passes * static_cast<double>(buffer.shape.count() * buffer.type.bytes());
    return share(*all_, buffer);
  }

  bool is_written(const argument_definition& alias) const {
    const compiled_type* known = scope_->compiled(alias);
    return alias.has_role ? alias.use != role::in : known == nullptr || !known->is_const;
  }

  void resolve_aliases(bound_argument& in) {
    for (binding& each : in.bindings) {
      if (each.given->same_as.empty()) continue;
      each.buffer = all_->position_of(*all_->find(each.given->same_as));
      own_buffer& shared = all_->buffers[each.buffer];
      shared.array.has_surface = shared.array.has_surface || each.given->is(argument_kind::surface);
      if (shared.use == role::in && is_written(*each.given)) {
        shared.use = role::inout;
        moved_ += static_cast<double>(shared.shape.count() * shared.type.bytes());
        if (!shared.states_reset) shared.reset = reset_rule::if_it_matters;
      }
      if (shared.array.width > 0 ? each.given->is_image() : !each.given->is(argument_kind::surface))
        continue;
      throw std::invalid_argument(
          concat(each.given->label, " can't be the same as ", shared.name,
                 ": a surface needs an array, and a pointer can't use one"));
    }
  }

  static const std::uint64_t most_table_bytes = std::uint64_t(1) << 30U;

  pipeline* all_;
  const stage_scope* scope_;
  double moved_ = 0;
};

void take_contents(own_buffer& to, const own_buffer& from) {
  const bool is_fixed = from.fill.file.bytes || !from.members.empty() || !to.members.empty();
  if (is_fixed &&
      (from.element_count() != to.element_count() || from.type.element != to.type.element)) {
    throw std::invalid_argument(
        concat("the kernel that checks it has another type or count for ", to.name));
  }
  to.fill = from.fill;
  to.members = from.members;
}

// A table has the same random numbers in every pass, so a buffer that stands for one must too.
void follow_tables(pipeline& follower, const pipeline& other) {
  for (own_buffer& each : follower.buffers) {
    if (std::count(other.tables.begin(), other.tables.end(), each.name) > 0)
      each.fill.ignores_seed = true;
  }
}

// The buffers that `other` has no name for, in their order.
std::vector<own_buffer*> strangers_in(pipeline& own, const pipeline& other, role use) {
  std::vector<own_buffer*> all;
  for (own_buffer& each : own.buffers) {
    if (each.use == use && other.find(each.name) == nullptr) all.push_back(&each);
  }
  return all;
}

}  // namespace

const own_buffer* pipeline::find(const std::string& name) const {
  for (const own_buffer& each : buffers) {
    if (each.name == name) return &each;
  }
  return nullptr;
}

pipeline lay_out(const std::vector<stage_definition>& stages, const cell_scope& cell,
                 const grid_chooser& choose, const type_finder& find_types) {
  pipeline all;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    all.has_call = all.has_call || stages[i].is_call;
    try {
      stage_scope before(cell, stages[i]);
      if (find_types) before = before.with_types(find_types(before));
      const grid shape = choose(i, before);
      if (stages[i].capture.empty()) {
        stage_builder(all, before.with_grid(shape)).add(shape);
      } else {
        add_captured_stage(all, before.with_grid(shape), shape);
      }
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(concat("kernel ", stages[i].name, ": ", error.what()));
    }
  }
  return all;
}

void align_reference(pipeline& against, pipeline& checked, bool of_sums) {
  follow_tables(checked, against);
  follow_tables(against, checked);
  bool compares = false;
  for (own_buffer& each : against.buffers) {
    const own_buffer* same = checked.find(each.name);
    if (same == nullptr) continue;
    if (is_input(each.use) && is_input(same->use)) take_contents(each, *same);
    if (!is_output(each.use) || !is_output(same->use)) continue;
    compares = true;
    if (!of_sums && each.element_count() != same->element_count()) {
      throw std::invalid_argument(concat(
          each.name, " has ", same->element_count(), " elements, but ", each.element_count(),
          " in the kernel that checks it; for partial sums, add `compare: sum` to the check"));
    }
  }
  if (!compares)
    throw std::invalid_argument("the kernel that checks it has no output of the same name");
}

void align_baseline(pipeline& baseline, pipeline& checked) {
  for (const role use : {role::in, role::out, role::inout}) {
    const std::vector<own_buffer*> old_names = strangers_in(baseline, checked, use);
    const std::vector<own_buffer*> new_names = strangers_in(checked, baseline, use);
    for (std::size_t i = 0; old_names.size() == new_names.size() && i < old_names.size(); ++i) {
      for (own_buffer& field : old_names[i]->members)
        field.name.replace(0, old_names[i]->name.size(), new_names[i]->name);
      old_names[i]->name = new_names[i]->name;
    }
  }
  align_reference(baseline, checked, true);
}

}  // namespace sdk
}  // namespace gpusweep
