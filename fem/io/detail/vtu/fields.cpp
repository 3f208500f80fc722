#include <hexfree/fem/io/vtu.hpp>

#include <algorithm>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>

namespace hexfree::detail::vtu {
namespace {

/// A numbering whose nodes can be VTK's points: of a degree that holds the geometry too, and open at periodic faces.
/// `highest` is that of the highest degree among the fields, or null.
std::shared_ptr<const DofMap> numbering_of_points(const Context& context, const MeshPointer& mesh,
                                                  const std::shared_ptr<const DofMap>& highest) {
  const int order = std::max(highest ? highest->element.degree : 1, mesh->trees->geometry_degree);
  if (!mesh->periodicity)
    return highest && order == highest->element.degree ? highest : DofMap::number(context, mesh, order, 1);
  auto open = std::make_shared<MeshData>(*mesh);
  open->periodicity.reset();
  return DofMap::number(context, open, order, 1);
}

/// A vector fits a space that differs only in its components too.
void check_field(const FieldOnDevice& field, const MeshPointer& mesh, const DofMap* dofs) {
  if (dofs == nullptr)
    throw Error("write_vtu", "the field \"", field.name, "\" has no space. Write it as {name, space, vector}.");
  if (dofs->cells->mesh != mesh) throw Error("write_vtu", "the field \"", field.name, "\" lies on another mesh.");
  const Partitioner* given = field.layers.front().layout.get();
  const GlobalIndex nodes = dofs->partitioner->global_size() / dofs->element.components;
  if (given == nullptr || given->global_size() == 0 || given->global_size() % nodes != 0)
    throw Error("write_vtu", "the field \"", field.name, "\" has ", given != nullptr ? given->global_size() : 0,
                " entries, but its space has ", nodes,
                " nodes. Pass the vector's own space, as in {name, space, vector}. ",
                "Of a system's vector, pass each System::block.");
}

}  // namespace

std::string write_fields(const std::string& path, const Context& context, const MeshPointer& mesh,
                         const std::shared_ptr<const DofMap>& space, const std::vector<OutputField>& fields,
                         const std::vector<VtuField>& cell_fields) {
  const Communicator& comm = context.communicator();
  require_same_on_all_ranks(comm, "write_vtu", {{"the number of fields", fields.size()}});
  std::shared_ptr<const DofMap> highest = space;
  std::list<std::vector<double>> on_host;
  std::vector<NodalField> nodal;
  for (const OutputField& given : fields) {
    const FieldOnDevice& field = internals(given);
    const std::shared_ptr<const DofMap>& dofs = field.dofs ? field.dofs : space;
    comm.fail_together("write_vtu", [&] { check_field(field, mesh, dofs.get()); });
    if (!highest || dofs->element.degree > highest->element.degree) highest = dofs;
    nodal.push_back({field.name, field.kind, &dofs->on_host_together("write_vtu"), {}, field.layer_of_material});
    comm.fail_together("write_vtu", [&] {
      for (const VectorEntries& layer : field.layers)
        nodal.back().layers.emplace_back(on_host.emplace_back(layer.on_host(context)));
    });
  }
  return write(path, numbering_of_points(context, mesh, highest)->on_host_together("write_vtu"), nodal, cell_fields);
}

std::string write_host_fields(const std::string& path, const std::shared_ptr<const DofMap>& space,
                              const std::vector<VtuField>& fields, const std::vector<VtuField>& cell_fields) {
  const std::shared_ptr<const DofMap> points = numbering_of_points(space->context(), space->cells->mesh, space);
  const HostCells& cells = space->on_host_together("write_vtu");
  std::vector<NodalField> nodal;
  nodal.reserve(fields.size());
  for (const VtuField& field : fields) nodal.push_back({field.name, field.kind, &cells, {field.values}});
  return write(path, points->on_host_together("write_vtu"), nodal, cell_fields);
}

}  // namespace hexfree::detail::vtu
