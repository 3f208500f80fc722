#include <memory>
#include <numeric>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/linalg/vector.hpp>

#include "comm/layouts.hpp"
#include "linalg/matrices.hpp"
#include "support/testing.hpp"

namespace hexfree::test {
namespace {

using testing::Each;
using testing::HasSubstr;

template <class Number>
class VectorStorage : public testing::Test {
 protected:
  using Host = std::vector<Number>;

  /// Each owned entry is its global index.
  Vector<Number> numbered() const {
    Vector<Number> v(world(), layout);
    v.import_from(indices());
    return v;
  }

  Host indices() const {
    Host values(layout->owned_size());
    std::iota(values.begin(), values.end(), static_cast<Number>(layout->owned_range().begin));
    return values;
  }

  static Host ghosts_of(const Vector<Number>& v) {
    return detail::to_host(world(), v.ghost_view().data(), v.ghost_view().size());
  }

  std::shared_ptr<const Partitioner> layout = all_to_all_layout(world().communicator());
};
TYPED_TEST_SUITE(VectorStorage, Precisions);

TYPED_TEST(VectorStorage, StartsAsZerosWithTheGivenLayout) {
  const Vector<TypeParam> v(world(), this->layout);

  EXPECT_EQ(v.size(), this->layout->global_size());
  EXPECT_EQ(v.owned_range().end, this->layout->owned_range().end);
  EXPECT_EQ(v.local_size(), this->layout->local_size());
  EXPECT_EQ(v.memory_consumption(), v.local_size() * sizeof(TypeParam));
  EXPECT_THAT(v.to_host(), Each(0));
  EXPECT_THAT(this->ghosts_of(v), Each(0));
}

TYPED_TEST(VectorStorage, WithoutASizeSaysHowToGetOne) {
  Vector<TypeParam> v;

  EXPECT_EQ(v.size(), 0);
  EXPECT_EQ(Vector<TypeParam>(v).size(), 0);
  EXPECT_THAT(error_of([&] { v = 1; }), HasSubstr("reinit"));
  EXPECT_THAT(error_of([&] { v.dot(v); }), HasSubstr("reinit"));
}

TYPED_TEST(VectorStorage, CopiesAreDeepAndMovesAreNot) {
  auto v = this->numbered();
  const TypeParam* memory = v.data();

  const Vector<TypeParam> copy(v);
  Vector<TypeParam> assigned(world(), 1);
  assigned = v;
  v = 7;
  Vector<TypeParam> moved(std::move(v));
  Vector<TypeParam> move_assigned;
  move_assigned = std::move(moved);

  EXPECT_EQ(copy.to_host(), this->indices());
  EXPECT_EQ(assigned.to_host(), this->indices());
  EXPECT_EQ(assigned.partitioner(), this->layout);
  EXPECT_EQ(move_assigned.data(), memory);
  EXPECT_THAT(move_assigned.to_host(), Each(7));
}

TYPED_TEST(VectorStorage, ReinitKeepsMemoryAndZeroesOnlyOnRequest) {
  auto v = this->numbered();
  const typename Vector<TypeParam>::OtherPrecision other(world(), this->layout);
  const TypeParam* memory = v.data();

  v.reinit(other, Init::none);
  EXPECT_EQ(v.to_host(), this->indices());
  v.reinit(other);
  EXPECT_THAT(v.to_host(), Each(0));
  EXPECT_EQ(v.data(), memory);

  v.reinit(world(), 3);
  EXPECT_EQ(v.size(), 3 * world().ranks());
  EXPECT_EQ(v.to_host(), std::vector<TypeParam>(3));
}

TYPED_TEST(VectorStorage, WrapsAViewWithoutACopy) {
  const DeviceView<TypeParam> view("entries", this->layout->local_size());
  Vector<TypeParam> with_ghosts(world(), this->layout, view);
  const Vector<TypeParam> all_owned(world(), view);
  const auto source = this->numbered();

  with_ghosts = source;

  EXPECT_EQ(with_ghosts.view().data(), view.data());
  EXPECT_EQ(all_owned.owned_size(), this->layout->local_size());
  EXPECT_EQ(detail::to_host(world(), all_owned.data(), this->layout->owned_size()), this->indices());
}

TYPED_TEST(VectorStorage, RaisesAViewOfTheWrongSizeOnAllRanks) {
  const DeviceView<TypeParam> view("entries", world().rank() == 0 ? 99 : this->layout->local_size());

  EXPECT_THAT(error_of([&] { return Vector<TypeParam>(world(), this->layout, view); }),
              HasSubstr("the View has 99 entries on rank 0"));
}

TYPED_TEST(VectorStorage, ConvertsToTheOtherPrecision) {
  auto v = this->numbered();

  typename Vector<TypeParam>::OtherPrecision other(v);
  other *= 0.5;
  v = other;
  v *= 2;

  EXPECT_EQ(v.to_host(), this->indices());
}

TYPED_TEST(VectorStorage, UpdatesCompressesAndZeroesGhosts) {
  auto v = this->numbered();
  auto compressed = this->indices();
  compressed.front() *= world().ranks();
  compressed.back() *= world().ranks();

  v.update_ghost_values();
  EXPECT_EQ(this->ghosts_of(v), std::vector<TypeParam>(this->layout->ghosts().begin(), this->layout->ghosts().end()));
  v.compress();
  EXPECT_EQ(v.to_host(), compressed);
  EXPECT_THAT(this->ghosts_of(v), Each(0));

  v.update_ghost_values();
  v.zero_out_ghosts();
  EXPECT_THAT(this->ghosts_of(v), Each(0));
}

TYPED_TEST(VectorStorage, ImportsAndExportsWhole) {
  Vector<TypeParam> v(world(), 2);
  std::vector<TypeParam> values{1, 2};

  v.import_from(values);
  v.import_from(values, Combine::add);
  v.export_to(values, Combine::add);
  EXPECT_EQ(values, (std::vector<TypeParam>{3, 6}));
  v.export_to(values);
  EXPECT_EQ(values, (std::vector<TypeParam>{2, 4}));

  values.push_back(0);
  EXPECT_THAT(error_of([&] { v.import_from(values); }), HasSubstr("values has 3 entries"));
  EXPECT_THAT(error_of([&] { v.export_to(values); }), HasSubstr("values has 3 entries"));
}

TYPED_TEST(VectorStorage, ImportsAndExportsByIndexWhoeverOwnsIt) {
  auto v = this->numbered();
  const auto ranks = static_cast<TypeParam>(world().ranks());
  const auto last = static_cast<TypeParam>(v.size() - 1);
  const std::vector<GlobalIndex> indices{v.size() - 1, 1, v.size() - 1};
  std::vector<TypeParam> values{1, 2, 4};

  v.import_from(values, indices, Combine::add);
  v.export_to(values, indices, Combine::add);
  EXPECT_EQ(values, (std::vector<TypeParam>{1 + last + 5 * ranks, 3 + 2 * ranks, 4 + last + 5 * ranks}));

  v.import_from(std::vector<TypeParam>{-1, -2, static_cast<TypeParam>(world().rank())}, indices);
  v.export_to(values, indices);
  EXPECT_EQ(values, (std::vector<TypeParam>{ranks - 1, -2, ranks - 1}));
  EXPECT_EQ(gathered(v)[2], 2);
}

TYPED_TEST(VectorStorage, RaisesABadIndexOnAllRanksAndStaysAsItWas) {
  auto v = this->numbered();
  const std::vector<GlobalIndex> indices{0, world().rank() == 0 ? -3 : 1};
  std::vector<TypeParam> values{9, 9};

  EXPECT_THAT(error_of([&] { v.import_from(values, indices); }), HasSubstr("indices[1] is -3 on rank 0"));
  EXPECT_THAT(error_of([&] { v.export_to(values, indices); }), HasSubstr("indices[1] is -3 on rank 0"));
  EXPECT_EQ(v.to_host(), this->indices());
}

TYPED_TEST(VectorStorage, PrintsGlobalIndicesAndShortestDigits) {
  Vector<TypeParam> v(world(), 1);
  v = static_cast<TypeParam>(0.1);
  std::ostringstream text;

  v.print(text);

  EXPECT_EQ(text.str(), std::to_string(world().rank()) + " 0.1\n");
}

}  // namespace
}  // namespace hexfree::test
