#include <hexfree/fem/system/detail/system_parts.hpp>

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <hexfree/fem/space/detail/system_dofs.hpp>

namespace hexfree::detail {

template <Real Number>
SystemParts<Number>::SystemParts(const std::vector<ConstrainedDofs>& of_fields, const MatrixFreeOptions& options)
    : starts{0} {
  const Region region("hexfree::System");
  const Communicator& comm = of_fields.front().dofs->context().communicator();
  for (std::size_t f = 0; f < of_fields.size(); ++f)
    if (of_fields[f].dofs->cells != of_fields.front().dofs->cells)
      throw Error("System", "field ", f, " lies on another mesh than field 0. Make all spaces from one Mesh object.");
  joined = std::make_shared<const Engine<Number>>(join_fields(of_fields), options);
  for (const ConstrainedDofs& field : of_fields) {
    const std::shared_ptr<const Partitioner>& layout = field.constraints->partitioner;
    const bool has_ghosts = comm.max(layout->ghost_size()) > 0;
    block_layouts.push_back(has_ghosts ? std::make_shared<const Partitioner>(comm, layout->owned_size()) : layout);
    starts.push_back(starts.back() + layout->owned_size());
    add_field(field, joined->shared_restriction());
  }
}

template <Real Number>
template <Real Other>
SystemParts<Number>::SystemParts(const SystemParts<Other>& other, const MatrixFreeOptions& options)
    : joined(std::make_shared<const Engine<Number>>(other.joined->restriction().field(), options,
                                                    other.joined->shared_restriction())),
      block_layouts(other.block_layouts),
      starts(other.starts) {
  for (const auto& field : other.fields) add_field(field->restriction().field(), field->shared_restriction());
}

template <Real Number>
void SystemParts<Number>::add_field(const ConstrainedDofs& field, const std::shared_ptr<const Restriction>& reusable) {
  const auto engine = std::make_shared<Engine<Number>>(field, joined->options(), reusable);
  engine->accept_blocks(block_layouts[fields.size()]);
  fields.push_back(engine);
}

template <Real Number>
void SystemParts<Number>::check_field(std::string_view function, int field) const {
  if (field < 0 || field >= size())
    throw Error(function, "field is ", field, ", but the System has ", size(), " fields.");
}

template <Real Number>
Vector<Number> SystemParts<Number>::block(const Vector<Number>& x, int field) const {
  const DeviceView<Number> entries(x.view(), std::pair(starts[field], starts[field + 1]));
  return Access::make<Vector<Number>>(x.context(), block_layouts[field], Buffer<Number>(entries));
}

template struct SystemParts<float>;
template struct SystemParts<double>;
template SystemParts<float>::SystemParts(const SystemParts<float>&, const MatrixFreeOptions&);
template SystemParts<float>::SystemParts(const SystemParts<double>&, const MatrixFreeOptions&);
template SystemParts<double>::SystemParts(const SystemParts<float>&, const MatrixFreeOptions&);
template SystemParts<double>::SystemParts(const SystemParts<double>&, const MatrixFreeOptions&);

}  // namespace hexfree::detail
