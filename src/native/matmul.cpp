#include <limits>
#include <rill/matmul.hpp>

#include "array/arrays.hpp"
#include "array/calls.hpp"
#include "compile/builtins.hpp"
#include "native/own_matmul.hpp"

namespace rill::detail {
namespace {

constexpr std::int64_t most_extent = std::numeric_limits<std::int32_t>::max();

Shape with_axes(const Shape& shape, std::initializer_list<std::int64_t> last) {
  std::vector<std::int64_t> extents(shape.begin(), shape.end());
  extents.insert(extents.end(), last);
  return Shape(extents);
}

/// One side of the product, as matrices.
struct Factor {
  Factor(const Handle& array, bool left) : matrices(array) {
    if (array.shape.rank() == 1)
      matrices = *reshaped(array, left ? Shape{1, array.shape[0]} : Shape{array.shape[0], 1});
    const int rank = matrices.shape.rank();
    batches = {.storage = array.storage, .shape = Shape(std::span(matrices.shape.begin(), rank - 2))};
    rows = matrices.shape[rank - 2];
    columns = matrices.shape[rank - 1];
  }

  Handle flattened(const Handle& array, const Shape& all_batches, CallSite site) const {
    return reshaped_or_copied(broadcast_to(array, with_axes(all_batches, {rows, columns})),
                              {all_batches.size(), rows, columns}, site);
  }

  /// Leaves `matrices` with three axes, in a copy if BLAS cannot follow their strides.
  Gemm::Matrix lay_out(const Shape& all_batches, CallSite site) {
    const Handle original = matrices;
    matrices = flattened(original, all_batches, site);
    if (const auto layout = as_blas()) return *layout;
    matrices = flattened(clone(original, site), all_batches, site);
    return *as_blas();
  }

  std::optional<Gemm::Matrix> as_blas() const {
    const std::int64_t batch_stride = matrices.shape[0] == 1 ? 0 : matrices.stride(0);
    for (const int transposed : {0, 1}) {
      const int along = 2 - transposed;
      const int across = 1 + transposed;
      const std::int64_t leading = matrices.shape[across] == 1 ? matrices.shape[along] : matrices.stride(across);
      if ((matrices.shape[along] > 1 && matrices.stride(along) != 1) || leading < matrices.shape[along] ||
          leading > most_extent)
        continue;
      const std::uintptr_t offset = matrices.offset * Storage::of(matrices)->type.size_bytes;
      return Gemm::Matrix{reinterpret_cast<const void*>(offset), batch_stride, static_cast<std::int32_t>(leading),
                          transposed};
    }
    return std::nullopt;
  }

  Handle matrices;
  Handle batches;  ///< Only its shape and its device count.
  std::int64_t rows;
  std::int64_t columns;
};

/// It has no code if the device has no BLAS.
const Function& gemm_function(Engine& engine, const Origin& origin) {
  const auto define = [&] {
    return blaming(origin, [&] {
      const LibraryCall call = engine.backend().gemm();
      return Function{.name = "matmul", .code = call ? engine.backend().wrap(call) : nullptr, .calls_library = true};
    });
  };
  return function_for(define, &engine);
}

}  // namespace

Handle matmul(NumberType type, const Handle& a, const Handle& b, CallSite site) {
  const Origin origin{"matmul", site};
  const auto refuse = [&](const std::string& reason) {
    fail<ShapeError>(origin, "the shapes are {} and {}, but {}", describe(a.shape), describe(b.shape), reason);
  };
  if (a.shape.rank() == 0 || b.shape.rank() == 0) refuse("a scalar is no matrix; use *");
  Factor left(a, true);
  Factor right(b, false);
  if (left.columns != right.rows)
    refuse(fmt::format("the first has {} columns and the second {} rows", left.columns, right.rows));
  const auto [engine, batches] = broadcast(std::array{Argument{&left.batches}, Argument{&right.batches}}, origin);
  Shape shape = batches;
  if (a.shape.rank() > 1) shape = with_axes(shape, {left.rows});
  if (b.shape.rank() > 1) shape = with_axes(shape, {right.columns});
  Handle result = checked_array(*engine, element_of(type), shape, origin);
  if (shape.size() == 0) return result;
  if (left.columns == 0) return fill(result, std::array<std::byte, 16>{}.data(), site), result;
  if (std::max({left.rows, left.columns, right.columns, batches.size()}) > most_extent)
    refuse(fmt::format("BLAS takes extents up to {}", most_extent));

  const auto by = [&](auto multiply) {
    return reshape(multiply(type, left.flattened(left.matrices, batches, site),
                            right.flattened(right.matrices, batches, site), origin),
                   shape, site);
  };
  if (left.rows == 1 || right.columns == 1) return by(multiply_by_vector);
  const Function& function = gemm_function(*engine, origin);
  if (!function.code) return by(multiply_without_blas);
  const bool complex = type.kind == Kind::complex;
  const Gemm gemm{.a = left.lay_out(batches, site),
                  .b = right.lay_out(batches, site),
                  .c = nullptr,
                  .m = static_cast<std::int32_t>(left.rows),
                  .n = static_cast<std::int32_t>(right.columns),
                  .k = static_cast<std::int32_t>(left.columns),
                  .batches = static_cast<std::int32_t>(batches.size()),
                  .type = (complex ? 2 : 0) + (type.size_bytes == (complex ? 16 : 8) ? 1 : 0)};
  const std::array touches{touch_of(left.matrices, offsetof(Gemm, a), Mode::read),
                           touch_of(right.matrices, offsetof(Gemm, b), Mode::read),
                           touch_of(result, offsetof(Gemm, c), Mode::overwrite)};
  Recorder recorder(*engine, origin);
  for (const Touch& touch : touches) recorder.check(*touch.storage, touch.mode);
  const Reach reach = engine->backend().traits().captures ? Reach::outside : Reach::nothing;
  recorder.kernel(function, {OpKind::native, shape.size() >= heavy_count}, std::as_bytes(std::span(&gemm, 1)), nullptr,
                  touches, reach);
  recorder.commit();
  return result;
}

}  // namespace rill::detail
