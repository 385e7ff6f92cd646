#include <rill/print.hpp>
#include <sstream>

#include "array/arrays.hpp"

namespace rill::detail {
namespace {

constexpr std::int64_t most_in_full = 1000;
constexpr std::int64_t edge = 3;

class Printer {
 public:
  Printer(std::ostream& out, const Handle& array, void (*print_element)(std::ostream&, const void*))
      : print_element_(print_element), shape_(array.shape), shown_(array.shape), width_(out.width(0)) {
    text_.copyfmt(out);
    text_.exceptions(std::ios::goodbit);
    for (int axis = 0; axis < shape_.rank(); ++axis) {
      if (shape_.size() > most_in_full && shape_[axis] > 2 * edge) shown_[axis] = 2 * edge;
    }
    elements_.resize(shown_.size());
    fetch(array, 0, 0);
  }

  std::string text() {
    write(0);
    return text_.str();
  }

 private:
  /// Reads the corners of the array; `first` is the place of this one's first element among those shown.
  void fetch(const Handle& corner, int axis, std::int64_t first) {
    if (axis == shape_.rank()) return read_corner(corner, first);
    if (shown_[axis] == shape_[axis]) return fetch(corner, axis + 1, first);
    std::int64_t stride = 1;
    for (int later = axis + 1; later < shape_.rank(); ++later) stride *= shown_[later];
    fetch(slice(corner, axis, 0, edge, 1, {}), axis + 1, first);
    fetch(slice(corner, axis, shape_[axis] - edge, shape_[axis], 1, {}), axis + 1, first + edge * stride);
  }

  void read_corner(const Handle& corner, std::int64_t first) {
    std::int64_t count = 0;
    auto format = [&](const void* run, std::int64_t length) {
      for (std::int64_t at = 0; at < length; ++at) {
        std::int64_t place = first;
        std::int64_t rest = count++;
        std::int64_t stride = 1;
        for (int axis = shape_.rank() - 1; axis >= 0; stride *= shown_[axis--]) {
          place += rest % corner.shape[axis] * stride;
          rest /= corner.shape[axis];
        }
        text_.width(width_);
        print_element_(text_, static_cast<const std::byte*>(run) + at * Storage::of(corner)->type.size_bytes);
        elements_[place] = text_.str();
        text_.str({});
      }
    };
    const auto take = [](void* context, const void* run, std::int64_t length) {
      (*static_cast<decltype(format)*>(context))(run, length);
    };
    read(corner, take, &format, "printing", {});
  }

  void write(int axis) {
    if (axis == shape_.rank()) {
      text_ << elements_[next_++];
      return;
    }
    const std::string separator = axis + 1 == shape_.rank() ? ", " : ",\n" + std::string(axis + 1, ' ');
    text_ << '[';
    for (std::int64_t at = 0; at < shown_[axis] && !elements_.empty(); ++at) {
      if (at > 0) text_ << separator;
      if (at == edge && shown_[axis] != shape_[axis]) text_ << "..." << separator;
      write(axis + 1);
    }
    text_ << ']';
  }

  void (*print_element_)(std::ostream&, const void*);
  Shape shape_;
  Shape shown_;
  std::streamsize width_;
  std::ostringstream text_;
  std::vector<std::string> elements_;
  std::size_t next_ = 0;
};

}  // namespace

void print(std::ostream& out, const Handle& array, void (*print_element)(std::ostream&, const void*)) {
  out << Printer(out, array, print_element).text();
}

}  // namespace rill::detail
