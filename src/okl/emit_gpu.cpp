// Code outside the innermost @inner loops is run by a group of threads alike. There, a store is left to one of them,
// and a barrier comes before whatever could conflict with what some thread has done since the last barrier.

#include "okl/emitter.hpp"

namespace rill::detail::okl {
namespace {

class GpuEmitter final : public Emitter {
 public:
  GpuEmitter(const Unit& unit, const KernelSyntax& kernel, const Launches& launches, Dialect dialect,
             bool implied_barriers)
      : Emitter(unit, kernel, launches), dialect_(dialect), implied_barriers_(implied_barriers) {}

 private:
  struct Group {
    int axes = 0;             ///< A bit for each that an @inner loop has taken.
    bool is_one = false;      ///< It is a single thread, or needs no care.
    bool is_together = true;  ///< All of the block's threads are at this place, so a barrier is legal.
    bool syncs_loop = false;  ///< The loop around it reads memory in its condition.
  };

  std::string qualifiers() const override {
    if (nest().may_join) return fmt::format("__global__ __launch_bounds__({})", joined_threads);
    const auto threads = fixed_threads();
    if (dialect_ == Dialect::opencl && threads > 0)
      return fmt::format("__global__ __work_group({}, {}, {})", *fixed_threads(0), *fixed_threads(1),
                         *fixed_threads(2));
    return fmt::format("__global__ __launch_bounds__({})",
                       threads ? std::min<std::int64_t>(*threads, 1024) : nest().most_threads);
  }

  std::string first_statement() const override {
    return unit().waits_first ? "rill::kernel::wait_for_earlier_kernels();" : "";
  }

  std::string block_header() const override {
    return nest().may_join
               ? "const unsigned rill_block = blockIdx.x * blockDim.y + threadIdx.y; if (rill_block < rill_count_0)"
               : "const unsigned rill_block = blockIdx.x;";
  }

  void write_root(const Statement& root) override {
    group_ = {.is_one = fixed_threads() == 1};
    pending_ = {};
    statement(root);
  }

  void declaration(const Statement& statement) override {
    if (statement.declaration->storage == Declaration::Storage::shared) write("__shared__");
    write(statement.head);
    write(";");
  }

  void barrier(const Statement& statement) override {
    const bool is_of_warp = statement.is_warp_barrier();
    if (is_of_warp && dialect_ == Dialect::opencl && !group_.is_together)
      refuse(statement.first, "OpenCL has no barrier for a warp; put it where all of the block's threads reach it");
    write(is_of_warp ? "__syncwarp();" : "__syncthreads();");
    if (group_.is_together && !is_of_warp) pending_ = {};
  }

  void directive(const Token& token, const Statement* next) override {
    if (next == nullptr || !next->loop) Emitter::directive(token, next);
  }

  void sync() {
    if (!implied_barriers_ || !group_.is_together) return;
    write("__syncthreads();");
    pending_ = {};
  }

  void prepare(const Effects& next) {
    if ((next.touches && pending_.stores) || (next.stores && pending_.touches)) sync();
  }

  /// The condition that picks one thread of the group. Empty if there is only one.
  std::string leader() const {
    std::string condition;
    for (int axis = 0; axis < 3; ++axis) {
      if ((group_.axes & 1 << axis) == 0 && fixed_threads(axis) != 1)
        condition += fmt::format("{}threadIdx.{} == 0", condition.empty() ? "" : " && ", "xyz"[axis]);
    }
    return condition;
  }

  void alone(const Statement& statement, const std::string& condition) {
    const Group outside = std::exchange(group_, {.is_one = true, .is_together = false});
    if (!condition.empty()) write("if (" + condition + ") {");
    Emitter::statement(statement);
    if (!condition.empty()) write("}");
    group_ = outside;
  }

  void statement(const Statement& statement) override {
    if (dialect_ == Dialect::opencl && statement.declaration && statement.declaration->has("rill_okl"))
      refuse(statement.first, "OpenCL has no lock for an @atomic block; mark each update with @atomic");
    if (group_.is_one || statement.kind == Statement::Kind::barrier) return Emitter::statement(statement);
    const Effects& effects = statement.effects;
    const bool is_simple = statement.kind == Statement::Kind::simple;
    if (statement.kind == Statement::Kind::label) pending_.touches = pending_.stores = true;
    if (statement.first == "continue" && is_simple && group_.syncs_loop) sync();
    const bool is_leaf = !effects.has_inner && !effects.has_barrier && !statement.is(Loop::Role::outer) &&
                         (is_simple || (!effects.jumps && !effects.leaves));
    const bool is_needed_by_all = effects.assigned_depth <= statement.depth || (is_simple && statement.declaration);
    const bool is_block = statement.kind == Statement::Kind::block;
    const bool is_locked = is_block && !statement.children.empty() && statement.children[0].declaration &&
                           statement.children[0].declaration->has("rill_okl");
    const bool has_parts = !is_leaf || is_block || (effects.stores && is_needed_by_all && !is_simple);
    const bool is_whole = is_locked || !has_parts;
    if ((is_whole ? is_needed_by_all && !effects.repeatable : !statement.head_effects.repeatable) ||
        (is_locked && !is_leaf)) {
      refuse(statement.first,
             "on a GPU, code outside the innermost @inner loops cannot both update memory and give a "
             "value; put that in a @shared variable");
    }
    if (!is_whole) return structure(statement);
    if (is_simple && statement.declaration && statement.declaration->storage != Declaration::Storage::plain &&
        statement.declaration->declarators[0].value.empty())
      return Emitter::statement(statement);
    prepare(effects);
    // Where no barrier can follow, each thread makes the store that it may go on to read.
    const bool by_all = !effects.stores || is_needed_by_all ||
                        (effects.repeatable && !is_locked && !(group_.is_together && implied_barriers_));
    alone(statement, by_all ? "" : leader());
    pending_.add(effects);
  }

  void structure(const Statement& statement) {
    using Kind = Statement::Kind;
    if (statement.kind == Kind::block) {
      const bool syncs = std::exchange(ends_in_barrier_, false);
      const Effects before = pending_;
      if (syncs) write("{");
      Emitter::statement(statement);
      pending_.add(before);  // An `else` may follow.
      if (syncs) write("__syncthreads(); }");
      return;
    }
    const Group outside = group_;
    const Effects& effects = statement.effects;
    const bool is_inner = statement.is(Loop::Role::inner);
    prepare(is_inner ? effects : statement.head_effects);
    Effects after = pending_;
    if (!is_inner || statement.loop->implies_barrier) after.add(effects);
    const Loop::Spread spread = statement.loop ? statement.loop->spread : Loop::Spread::none;
    const bool repeats = statement.kind == Kind::loop || statement.kind == Kind::do_loop ||
                         (statement.loop && !is_inner && spread != Loop::Spread::exact);
    pending_.add(repeats ? effects : statement.head_effects);
    if (is_inner) {
      pending_ = {};
      group_.axes |= 1 << statement.loop->axis;
      group_.is_together &= spread == Loop::Spread::exact && !statement.children[0].effects.jumps;
    } else if (group_.axes != 0) {
      group_.is_together = false;
    }
    if (repeats) {
      group_.syncs_loop = ends_in_barrier_ = statement.head_effects.touches && effects.stores && !statement.loop &&
                                             group_.is_together && implied_barriers_;
    }
    Emitter::statement(statement);
    group_ = outside;
    pending_ = after;
  }

  void loop_header(const Statement& statement) override {
    const Loop& loop = *statement.loop;
    if (loop.role != Loop::Role::inner) return Emitter::loop_header(statement);
    constexpr std::array<std::string_view, 4> forms{"", "const int {0} = threadIdx.{2};",
                                                    "if (const int {0} = threadIdx.{2}; {0} < {1})",
                                                    "for (int {0} = threadIdx.{2}; {0} < {1}; {0} += blockDim.{2})"};
    write(fmt::format(fmt::runtime(forms[static_cast<int>(loop.spread)]), "rill_index_" + loop.name.text,
                      "rill_length_" + loop.name.text, "xyz"[loop.axis]));
  }

  void loop_body(const Statement& statement) override {
    const Statement& body = statement.children[0];
    if (group_.is_one || !statement.is(Loop::Role::inner) || body.effects.has_inner) return this->statement(body);
    const std::string condition = leader();
    alone(body, condition);
    for (const Token& name : statement.loop->passed_on) {
      write(fmt::format("if ({0} && rill_index_{1} == rill_length_{1} - 1) rill_last_{2} = {2};",
                        condition.empty() ? "true" : condition, statement.loop->name.text, name.text));
    }
  }

  void iterate(const Statement& statement) override {
    const Loop& loop = *statement.loop;
    if (group_.is_one || loop.passed_on.empty()) return Emitter::iterate(statement);
    std::string takes;
    for (const Token& name : loop.passed_on) {
      write(fmt::format("__shared__ decltype({0}) rill_last_{0};", name.text));
      takes += fmt::format("{0} = rill_last_{0}; ", name.text);
    }
    Emitter::iterate(statement);
    write(fmt::format("__syncthreads(); if (rill_length_{} > 0) {{ {}}} __syncthreads();", loop.name.text, takes));
  }

  const Dialect dialect_;
  const bool implied_barriers_;
  Group group_;
  Effects pending_;               ///< Since the last barrier.
  bool ends_in_barrier_ = false;  ///< For the next block.
};

}  // namespace

std::string emit_for_gpu(const Unit& unit, const KernelSyntax& kernel, const Launches& launches, Dialect dialect,
                         bool implied_barriers) {
  if (launches.not_for_gpu) refuse(launches.not_for_gpu->first, launches.not_for_gpu->second);
  return GpuEmitter(unit, kernel, launches, dialect, implied_barriers).run();
}

}  // namespace rill::detail::okl
