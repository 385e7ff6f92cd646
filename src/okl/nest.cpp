#include <algorithm>

#include "okl/host_loops.hpp"

namespace rill::detail::okl {
namespace {

using Role = Loop::Role;
using Spread = Loop::Spread;

constexpr std::size_t most_exclusives = 1000;

int inner_height(const Statement& statement) {
  int height = 0;
  for (const Statement& child : statement.children) height = std::max(height, inner_height(child));
  return height + (statement.is(Role::inner) ? 1 : 0);
}

bool has_block_barrier(const Statement& statement) {
  if (statement.kind == Statement::Kind::barrier) return !statement.is_warp_barrier();
  return statement.effects.has_barrier && std::ranges::any_of(statement.children, has_block_barrier);
}

bool repeats_in_a_thread(const Statement& statement) {
  using Kind = Statement::Kind;
  const bool repeats =
      statement.loop ? statement.loop->spread == Spread::none || statement.loop->spread == Spread::strided
                     : statement.kind == Kind::loop || statement.kind == Kind::do_loop || statement.kind == Kind::label;
  return repeats || std::ranges::any_of(statement.children, repeats_in_a_thread);
}

bool is_flat(const Statement& root) {
  if (!root.is(Role::outer) || root.loop->spread != Spread::exact) return false;
  const std::vector<Statement>& body = root.children[0].children;
  return body.size() == 1 && body[0].is(Role::inner) && !body[0].children[0].effects.has_inner;
}

class NestAnalysis {
 public:
  explicit NestAnalysis(Analysis& analysis)
      : analysis_(analysis), scopes_(analysis.scopes), formulas_(analysis.launches.formulas) {}

  Nest run(Statement& root) && {
    nest_.root = next_on_grid_ = &root;
    walk(root, {&root});
    for (int axis = 0; axis < 3; ++axis) size_axis(axis);
    nest_.is_flat = is_flat(root);
    nest_.is_loop_free = !analysis_.unit.helpers_loop && !repeats_in_a_thread(root);
    nest_.may_join = nest_.is_flat && may_join(root, root.children[0].children[0]);
    for (std::size_t at = nest_.may_join ? 0 : 1; at < nest_.counts.size(); ++at)
      nest_.extras.push_back({fmt::format("rill_count_{}", at), nest_.counts[at]});
    return std::move(nest_);
  }

 private:
  struct Counted {
    Statement* statement;
    Formula count;
  };

  bool may_join(const Statement& root, const Statement& inner) const {
    return formulas_.fixed(nest_.block[0]).value_or(joined_threads) <= joined_threads / 2 && inner.loop->axis == 0 &&
           inner.loop->spread != Spread::strided && inner.loop->passed_on.empty() && !root.effects.has_barrier &&
           !root.head_effects.touches && !analysis_.unit.may_see_threads;
  }

  void walk(Statement& statement, Place place) {
    statement.depth = scopes_.depth();
    const bool is_scope = statement.kind != Statement::Kind::simple;
    if (is_scope) scopes_.enter();
    if (statement.declaration) declare(statement, place);
    const bool repeats = statement.kind == Statement::Kind::loop || statement.kind == Statement::Kind::do_loop;
    if (repeats && place.inner == 0) place.repeats.emplace_back(scopes_.depth(), ++analysis_.time);
    statement.effects = statement.head_effects = find_effects(statement, place, analysis_);
    nest_.returns |= statement.effects.leaves && statement.first == "return";
    const Formula count = statement.loop ? enter_loop(statement, place) : -1;
    const bool is_loop = statement.loop || repeats;
    if (is_loop || statement.kind == Statement::Kind::choice) place.may_break = !statement.loop;
    for (Statement& child : statement.children) {
      walk(child, place);
      statement.effects.add(child.effects);
    }
    if (is_loop) statement.effects.continues = false;
    if (is_loop || statement.kind == Statement::Kind::choice) statement.effects.jumps = statement.effects.continues;
    if (statement.is(Role::inner)) find_host_form(statement, formulas_.fixed(count), analysis_);
    if (is_scope) scopes_.leave();
  }

  void declare(const Statement& statement, const Place& place) {
    const Declaration& declaration = *statement.declaration;
    const bool is_plain = declaration.storage == Declaration::Storage::plain;
    if (!is_plain && (place.outer == 0 || place.inner > 0))
      refuse(statement.first, "@shared and @exclusive variables are declared in an @outer loop, outside @inner ones");
    if (declaration.storage == Declaration::Storage::exclusive) exclusives_ += declaration.declarators.size();
    if (exclusives_ > most_exclusives)
      refuse(statement.first, fmt::format("a launch has at most {} @exclusive variables", most_exclusives));
    nest_.has_exclusives = exclusives_ > 0;
    for (const Declarator& declarator : declaration.declarators) {
      if (declaration.storage == Declaration::Storage::shared && !declarator.value.empty())
        refuse(declarator.name, "a @shared variable has no initialiser; set it in an @inner loop");
      for (std::size_t at = 0; !is_plain && at < declarator.after.size(); at = skip(declarator.after, at)) {
        if (declarator.after[at] != "[") continue;
        const Formula extent = scopes_.read(inside(declarator.after, at), formulas_);
        if (formulas_.is_known(extent) && !formulas_.fixed(extent))
          refuse(declarator.name, "the extents of a @shared or @exclusive array are constants");
      }
      analysis_.declare(declaration, declarator).is_shared_by_threads = place.inner == 0;
    }
  }

  Formula count_of(const Loop& loop) {
    if (!loop.size.empty()) return formulas_.cast(Scalar::i64, scopes_.read(loop.size, formulas_));
    const auto type = scopes_.scalar(loop.type);
    const Formula start = formulas_.cast(type.value_or(Scalar::i64), scopes_.read(loop.start, formulas_));
    Formula bound = scopes_.read(loop.bound, formulas_);
    if (is_real(formulas_.type(bound))) bound = formulas_.rounded(loop.descends == loop.inclusive, bound);
    Formula span = loop.descends ? formulas_.difference(start, bound) : formulas_.difference(bound, start);
    if (loop.inclusive) span = formulas_.binary(Operator::add, span, formulas_.integer(1));
    return formulas_.binary(Operator::trips, span, formulas_.cast(Scalar::i64, scopes_.read(loop.step, formulas_)));
  }

  /// Returns its length.
  Formula enter_loop(Statement& statement, Place& place) {
    Loop& loop = *statement.loop;
    const Formula count = count_of(loop);
    if (loop.role == Role::outer) {
      if (place.inner > 0) refuse(statement.first, "an @outer loop cannot be in an @inner one");
      if (place.outer == 3) refuse(statement.first, "@outer loops nest at most 3 deep");
      if (!loop.most_threads.empty()) most_threads_ = &loop.most_threads;
      loop.level = place.outer++;
      if (&statement == next_on_grid_) spread_outer(statement, count);
    } else if (loop.role == Role::inner) {
      if (place.outer == 0) refuse(statement.first, "an @inner loop must be in an @outer one");
      const int height = inner_height(statement);
      if (height > 3) refuse(statement.first, "@inner loops nest at most 3 deep");
      if (loop.axis < 0) loop.axis = height - 1;
      if ((place.axes & 1 << loop.axis) != 0)
        refuse(statement.first, fmt::format("an @inner loop around this one has axis {} already", loop.axis));
      place.is_innermost = height == 1;
      if (height == 1 && place.inner == 0) place.sole_inner = &statement;
      place.axes |= 1 << loop.axis;
      loop.level = place.inner++;
      if (loop.level == 0) ++analysis_.inner_loops;
      inner_[loop.axis].push_back({&statement, count});
    }
    const auto type = scopes_.scalar(loop.type);
    scopes_.add(loop.name.text,
                {.is_constant = true, .type = type, .value = formulas_.unknown(type.value_or(Scalar::i64))});
    return count;
  }

  /// Others run in order within a block, as do those that have more than declarations beside them.
  void spread_outer(Statement& statement, Formula count) {
    const bool is_known = formulas_.is_known(count) && statement.loop->size.empty();
    if (!is_known && !nest_.counts.empty()) return;
    statement.loop->spread = is_known ? Spread::exact : Spread::strided;
    nest_.counts.push_back(is_known ? count : formulas_.integer(strided_blocks));
    const std::vector<Statement>& body = statement.children[0].children;
    const auto only_declares = [](const Statement& other) {
      bool assigns = false;
      for_each_use(other,
                   [&](const Use& use) { assigns |= use.kind == Use::Kind::assign || use.kind == Use::Kind::update; });
      return other.kind == Statement::Kind::simple && other.declaration && !assigns;
    };
    if (is_known && !body.empty() && std::all_of(body.begin(), body.end() - 1, only_declares))
      next_on_grid_ = &body.back();
  }

  void size_axis(int axis) {
    Formula& extent = nest_.block[axis] = formulas_.integer(1);
    const bool is_promised = most_threads_ != nullptr && axis < std::ssize(*most_threads_);
    Formula otherwise = formulas_.integer(inner_[1].empty() && inner_[2].empty() ? 128 : 8);
    if (is_promised) otherwise = formulas_.cast(Scalar::i64, scopes_.read((*most_threads_)[axis], formulas_));
    std::set<Formula> counts;
    for (const auto& [statement, count] : inner_[axis]) {
      Loop* loop = statement->loop.get();
      const bool is_known = formulas_.is_known(count);
      if (!is_known && nest_.has_exclusives && !is_promised) {
        refuse(loop->name,
               "with @exclusive variables, the length of an @inner loop must follow from the kernel's "
               "numbers; or give its most in @max_inner_dims");
      }
      if (counts.insert(is_known ? count : otherwise).second)
        extent = formulas_.binary(Operator::most, extent, is_known ? count : otherwise);
      if (!formulas_.is_known(extent))
        refuse(loop->name, "the host cannot work out the number of threads for this loop");
      loop->spread = is_known || nest_.has_exclusives ? Spread::guarded : Spread::strided;
    }
    for (const auto& [statement, count] : inner_[axis]) {
      Loop& loop = *statement->loop;
      if (count == extent && (loop.size.empty() || loop.bound.empty())) loop.spread = Spread::exact;
      const bool is_shorter = formulas_.fixed(count) && formulas_.fixed(extent) && count != extent;
      if (is_shorter && has_block_barrier(*statement) && !analysis_.launches.not_for_gpu) {
        analysis_.launches.not_for_gpu.emplace(
            loop.name, "on a GPU, an @inner loop with a @barrier in it cannot be shorter than a sibling");
      }
    }
    const auto most = formulas_.fixed(is_promised ? otherwise : extent);
    nest_.most_threads =
        std::min<std::int64_t>(nest_.most_threads * std::clamp<std::int64_t>(most.value_or(1024), 1, 1024), 1024);
    if (nest_.has_exclusives && !formulas_.fixed(extent))
      nest_.extras.push_back({fmt::format("rill_threads_{}", axis), extent});
  }

  Analysis& analysis_;
  Scopes& scopes_;
  Formulas& formulas_;
  Nest nest_;
  std::size_t exclusives_ = 0;
  const Statement* next_on_grid_ = nullptr;
  const std::vector<Tokens>* most_threads_ = nullptr;
  std::array<std::vector<Counted>, 3> inner_;  ///< By axis.
};

}  // namespace

Nest analyse_nest(Statement& root, Analysis& analysis) { return NestAnalysis(analysis).run(root); }

}  // namespace rill::detail::okl
