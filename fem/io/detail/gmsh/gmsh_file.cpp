#include <hexfree/fem/io/gmsh.hpp>

#include <cmath>
#include <functional>
#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/io/detail/gmsh/cells.hpp>
#include <hexfree/fem/mesh/detail/checks/curved_faces.hpp>
#include <hexfree/fem/mesh/detail/checks/findings.hpp>

namespace hexfree {
namespace {

/// The shared steps of all readers speak as read_gmsh.
void fail_together_as(const char* function, const Communicator& communicator, const std::function<void()>& work) {
  communicator.fail_together(function, [&] {
    try {
      work();
    } catch (const Error& error) {
      if (error.function() == "read_gmsh") throw Error(function, error.cause());
      throw;
    }
  });
}

}  // namespace

GmshFile::GmshFile(const Context& context, const std::string& path)
    : GmshFile("read_gmsh", context, path, [&] {
        using namespace detail::gmsh;
        Contents file = parse(read_bytes(path), path);  // The bytes go before the cells come.
        return make_cells(std::move(file), Simplices::refused);
      }) {}

GmshFile::GmshFile(const char* function, const Context& context, const std::string& path,
                   const std::function<detail::gmsh::Cells()>& read)
    : function_(function), context_(context), path_(path) {
  const Communicator& communicator = context.communicator();
  fail_together_as(function, communicator, [&] {
    if (context.rank() == 0) cells_ = std::make_shared<const detail::gmsh::Cells>(read());
  });
  dim_ = communicator.max(cells_ ? cells_->dim() : 0);
  has_periodic_section_ = communicator.max(cells_ && cells_->has_periodic_section ? 1 : 0) == 1;
}

template <int dimension>
Mesh<dimension> GmshFile::mesh(const GmshOptions& options) const {
  const Communicator& communicator = context_.communicator();
  detail::require_same_on_all_ranks(communicator, function_,
                                    {{"dim", dimension},
                                     {"options.periodic", options.periodic},
                                     {"options.allow_nonmatching", options.allow_nonmatching},
                                     {"options.periodic_tolerance", options.periodic_tolerance}});
  if (!(options.periodic_tolerance >= 0) || std::isinf(options.periodic_tolerance))
    throw Error(function_, "options.periodic_tolerance is ", options.periodic_tolerance,
                ", but must be finite and not negative.");
  detail::Findings findings(detail::first_text(communicator, path_) + ": ", options.allow_nonmatching);
  CellList<dimension> list;
  list.source = path_;
  fail_together_as(function_, communicator, [&] {
    if (dimension != dim_)
      throw Error(function_, path_, ": its cells have dimension ", dim_, ", but ", dimension, " was asked for.");
    if (!cells_) return;
    list = std::get<CellList<dimension>>(cells_->list);
    if (options.periodic)
      list.periodic = detail::gmsh::periodic_links(cells_->periodic, options.periodic_tolerance, path_);
  });
  detail::refuse_closed_crack(detail::first_text(communicator, cells_ ? cells_->unshared.crack : ""), findings);
  findings.note(detail::first_text(communicator, cells_ ? cells_->unshared.seam : ""),
                "Cells that share the vertices of a face are joined, so no crack lies there.",
                "If a crack is meant, give each side its own vertices too.");
  std::vector<std::string> notes = findings.notes();
  for (GlobalIndex k = 0, count = communicator.max(cells_ ? std::ssize(cells_->notes) : 0); k < count; ++k)
    notes.push_back(detail::first_text(communicator, cells_ ? path_ + ": " + cells_->notes[k] : ""));
  list.geometry_degree = communicator.max(list.geometry_degree);
  const detail::MeshPointer data =
      detail::assemble_mesh(communicator, std::move(list), {.allow_nonmatching = options.allow_nonmatching},
                            cells_ ? &cells_->parts : nullptr, communicator.min(cells_ ? cells_->untagged_id : 0));
  return detail::Access::make<Mesh<dimension>>(context_, detail::with_notes(data, notes));
}

template Mesh<1> GmshFile::mesh<1>(const GmshOptions&) const;
template Mesh<2> GmshFile::mesh<2>(const GmshOptions&) const;
template Mesh<3> GmshFile::mesh<3>(const GmshOptions&) const;

}  // namespace hexfree
