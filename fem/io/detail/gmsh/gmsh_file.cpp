#include <hexfree/fem/io/gmsh.hpp>

#include <memory>
#include <string>
#include <utility>

#include <hexfree/core/error.hpp>
#include <hexfree/fem/io/detail/gmsh/cells.hpp>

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
  CellList<dimension> list;
  list.source = path_;
  context_.communicator().fail_together("read_gmsh", [&] {
    if (dimension != dim_)
      throw Error("read_gmsh", path_, ": its cells have dimension ", dim_, ", but ", dimension, " was asked for.");
    if (!cells_) return;
    list = std::get<CellList<dimension>>(cells_->list);
    if (!options.periodic)
      list.periodic.clear();
    else if (!cells_->periodic_fault.empty())
      throw Error("read_gmsh", path_, ": periodic is set, but ", cells_->periodic_fault,
                  ". Declare the boundaries Periodic in Gmsh and put them in physical groups, or use Mesh::periodic.");
  });
  list.geometry_degree = context_.communicator().max(list.geometry_degree);
  return Mesh<dimension>(context_, std::move(list));
}

template Mesh<1> GmshFile::mesh<1>(const GmshOptions&) const;
template Mesh<2> GmshFile::mesh<2>(const GmshOptions&) const;
template Mesh<3> GmshFile::mesh<3>(const GmshOptions&) const;

}  // namespace hexfree
