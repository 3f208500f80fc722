#include <hexfree/fem/system/blocks.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace hexfree {

template <Real Number>
OffDiagonalBlock<Number>::OffDiagonalBlock(const Operator<Number>& whole,
                                           std::shared_ptr<const detail::SystemParts<Number>> parts, int row,
                                           int column)
    : whole_(whole),
      parts_(std::move(parts)),
      row_(row),
      column_(column),
      work_(std::make_shared<std::vector<Vector<Number>>>(2, whole.make_vector())) {}

template <Real Number>
void OffDiagonalBlock<Number>::apply(const Vector<Number>& x, Vector<Number>& y) const {
  constexpr const char* function = "OffDiagonalBlock::apply";
  detail::check_ranges(function, "x", x.partitioner().get(), "the column's field",
                       parts_->block_layouts[column_].get());
  detail::check_ranges(function, "y", y.partitioner().get(), "the row's field", parts_->block_layouts[row_].get());
  parts_->block(work_->front(), column_).equ(1, x);
  whole_.apply(work_->front(), work_->back());
  y.equ(1, parts_->block(work_->back(), row_));
}

template class OffDiagonalBlock<float>;
template class OffDiagonalBlock<double>;

}  // namespace hexfree
