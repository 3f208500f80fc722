#include <hexfree/fem/io/gmsh.hpp>

#include <cmath>
#include <memory>
#include <string>
#include <utility>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/io/detail/gmsh/cells.hpp>
#include <hexfree/fem/mesh/detail/checks/curved_faces.hpp>
#include <hexfree/fem/mesh/detail/checks/findings.hpp>

namespace hexfree {

GmshFile::GmshFile(const Context& context, const std::string& path) : context_(context), path_(path) {
  const Communicator& communicator = context.communicator();
  communicator.fail_together("read_gmsh", [&] {
    if (context.rank() == 0) cells_ = std::make_shared<const detail::gmsh::Cells>(detail::gmsh::read_cells(path));
  });
  dim_ = communicator.max(cells_ ? cells_->dim() : 0);
  has_periodic_section_ = communicator.max(cells_ && cells_->has_periodic_section ? 1 : 0) == 1;
}

template <int dimension>
Mesh<dimension> GmshFile::mesh(const GmshOptions& options) const {
  const Communicator& communicator = context_.communicator();
  detail::require_same_on_all_ranks(communicator, "read_gmsh",
                                    {{"dim", dimension},
                                     {"options.periodic", options.periodic},
                                     {"options.allow_nonmatching", options.allow_nonmatching},
                                     {"options.periodic_tolerance", options.periodic_tolerance}});
  if (!(options.periodic_tolerance >= 0) || std::isinf(options.periodic_tolerance))
    throw Error("read_gmsh", "options.periodic_tolerance is ", options.periodic_tolerance,
                ", but must be finite and not negative.");
  detail::Findings findings(detail::first_text(communicator, path_) + ": ", options.allow_nonmatching);
  CellList<dimension> list;
  list.source = path_;
  communicator.fail_together("read_gmsh", [&] {
    if (dimension != dim_)
      throw Error("read_gmsh", path_, ": its cells have dimension ", dim_, ", but ", dimension, " was asked for.");
    if (!cells_) return;
    list = std::get<CellList<dimension>>(cells_->list);
    if (options.periodic)
      list.periodic = detail::gmsh::periodic_links(cells_->periodic, options.periodic_tolerance, path_);
  });
  detail::refuse_closed_crack(detail::first_text(communicator, cells_ ? cells_->unshared.crack : ""), findings);
  findings.note(detail::first_text(communicator, cells_ ? cells_->unshared.seam : ""),
                "Cells that share the vertices of a face are joined, so no crack lies there.",
                "If a crack is meant, give each side its own vertices too.");
  list.geometry_degree = communicator.max(list.geometry_degree);
  const detail::MeshPointer data =
      detail::assemble_mesh(communicator, std::move(list), {.allow_nonmatching = options.allow_nonmatching});
  return detail::Access::make<Mesh<dimension>>(context_, detail::with_notes(data, findings.notes()));
}

template Mesh<1> GmshFile::mesh<1>(const GmshOptions&) const;
template Mesh<2> GmshFile::mesh<2>(const GmshOptions&) const;
template Mesh<3> GmshFile::mesh<3>(const GmshOptions&) const;

}  // namespace hexfree
