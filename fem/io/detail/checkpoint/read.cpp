#include <hexfree/fem/io/checkpoint.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/io/detail/checkpoint/stored_mesh.hpp>
#include <hexfree/fem/io/detail/checkpoint/stored_order.hpp>

namespace hexfree {
namespace detail::checkpoint {

class Reader {
 public:
  Reader(const Communicator& comm, const std::string& path) : in(comm, path), dim(stored_dimension(in)) {}

  SectionReader in;
  int dim;

  static bool is_entry(const Section& section) { return section.kind != Kind::mesh && section.kind != Kind::faces; }

  /// Per-point data on faces counts as Kind::cell_points.
  const Section& entry(std::string_view name, Kind kind) const {
    if (!is_same_on_all_ranks(in.comm(), name)) in.fail("the ranks ask for different entries.");
    const auto describe = [](Kind own) {
      return own == Kind::numbers ? "numbers" : own == Kind::vector ? "a vector" : "per-point data";
    };
    std::string known;
    for (const Section& section : in.sections()) {
      if (!is_entry(section)) continue;
      known += join(known.empty() ? "" : ", ", '"', section.name, '"');
      if (section.name != name) continue;
      if ((section.kind == Kind::face_points ? Kind::cell_points : section.kind) == kind) return section;
      in.fail("the entry \"", name, "\" holds ", describe(section.kind), ", not ", describe(kind), ".");
    }
    in.fail("there is no entry \"", name, "\". ", known.empty() ? "It has only a mesh" : "The entries are " + known,
            ".");
  }

  MeshPointer mesh() {
    if (!mesh_) mesh_ = read_mesh(in);
    return mesh_;
  }

  void require_its_mesh(const MeshPointer& given) {
    if (!given) in.fail("a checkpoint can be read only into cells that come from a Mesh.");
    int relation = MPI_UNEQUAL;
    MPI_Comm_compare(given->comm.get(), in.comm().get(), &relation);
    if (relation != MPI_IDENT && relation != MPI_CONGRUENT)
      in.fail("the mesh lies on other ranks than the Checkpoint.");
    if (given == mesh_ || given == accepted_.lock()) return;
    if (const std::string difference = difference_of_meshes(*mesh(), *given); !difference.empty())
      in.fail("it was written for another mesh: ", difference, ". Checkpoint::mesh gives the stored mesh.");
    accepted_ = given;
  }

 private:
  MeshPointer mesh_;
  std::weak_ptr<const MeshData> accepted_;  // The last other mesh that was found to be the same.
};

namespace {

template <class Number>
void read_entries(SectionReader& in, const Section& section, const DofMap& dofs, const VectorEntries& entries) {
  if (const GlobalIndex size = section.bytes / section.facts[2]; size != dofs.partitioner->global_size())
    in.fail("it was written for another mesh: the entry \"", section.name, "\" has ", size, " DoFs, but the space has ",
            dofs.partitioner->global_size(), ".");
  const std::vector<Number> values = in.read<Number>(section, dofs.partitioner->owned_range());
  Buffer<LocalIndex> order;
  in.comm().fail_together("Checkpoint", [&] { order = stored_order(dofs); });
  in.comm().fail_together("Checkpoint", [&] { scatter(dofs.context(), order, values, entries); });
}

std::string describe_format(const PointFormat& format) {
  if (!format.is_real) return join("a struct of ", format.words * format.word_bytes, " bytes");
  return join(format.words, format.word_bytes == sizeof(float) ? " float" : " double", format.words > 1 ? "s" : "");
}

}  // namespace
}  // namespace detail::checkpoint

Checkpoint::Checkpoint(const Context& context, const std::string& path)
    : context_(context), reader_(std::make_shared<detail::checkpoint::Reader>(context.communicator(), path)) {}

int Checkpoint::dim() const { return reader_->dim; }

std::vector<std::string> Checkpoint::names() const {
  std::vector<std::string> result;
  for (const detail::checkpoint::Section& section : reader_->in.sections())
    if (detail::checkpoint::Reader::is_entry(section)) result.push_back(section.name);
  return result;
}

detail::MeshPointer Checkpoint::mesh_data(int dimension) const {
  if (dimension != dim()) reader_->in.fail("its mesh has dimension ", dim(), ", but ", dimension, " was asked for.");
  return reader_->mesh();
}

std::vector<double> Checkpoint::numbers(std::string_view name) const {
  return reader_->in.read<double>(reader_->entry(name, detail::checkpoint::Kind::numbers));
}

double Checkpoint::number(std::string_view name) const {
  const std::vector<double> all = numbers(name);
  if (all.size() != 1) reader_->in.fail("the entry \"", name, "\" has ", all.size(), " numbers, not one.");
  return all.front();
}

void Checkpoint::read_vector(std::string_view name, const detail::DofMap& dofs,
                             const detail::VectorEntries& values) const {
  using namespace detail::checkpoint;
  const Section& section = reader_->entry(name, Kind::vector);
  reader_->require_its_mesh(dofs.cells->mesh);
  if (section.facts[0] != dofs.element.degree || section.facts[1] != dofs.element.components)
    reader_->in.fail("the entry \"", name, "\" has degree ", section.facts[0], " and ", section.facts[1],
                     " components, but the space has degree ", dofs.element.degree, " and ", dofs.element.components,
                     ". transfer_solution changes the degree afterwards.");
  detail::check_ranges("Checkpoint::read", "values", values.layout.get(), "the space", dofs.partitioner.get());
  if (section.facts[2] == sizeof(float))
    read_entries<float>(reader_->in, section, dofs, values);
  else
    read_entries<double>(reader_->in, section, dofs, values);
}

detail::SharedStore Checkpoint::read_store(std::string_view name,
                                           const std::shared_ptr<const detail::CellSchedule>& schedule,
                                           const Quadrature& rule, const detail::PointFormat& format) const {
  using namespace detail::checkpoint;
  SectionReader& in = reader_->in;
  const Section& section = reader_->entry(name, Kind::cell_points);
  const detail::CellSet& cells = *schedule->cells;
  reader_->require_its_mesh(cells.mesh);
  const auto fact = [&](int k) { return static_cast<int>(section.facts[k]); };
  const Quadrature stored_rule = fact(0) == 0 ? gauss(fact(1)) : gauss_lobatto(fact(1));
  if (stored_rule != rule)
    in.fail("the entry \"", name, "\" lies at ", stored_rule.name(), ", but the MatrixFree has ", rule.name(), ".");
  const std::string stored_format = describe_format({fact(2), fact(3), fact(4) != 0});
  if (stored_format != describe_format(format) || fact(3) != format.word_bytes)
    in.fail("the entry \"", name, "\" has ", stored_format, " at each point, but the type has ",
            describe_format(format), ".");

  IndexRange items = cells.mesh->range();
  std::optional<detail::FaceKeys> keys;
  if (const Section* listed = in.find(Kind::faces, name)) {
    const std::vector<std::int64_t> faces = in.read<std::int64_t>(*listed);
    const auto first = std::lower_bound(faces.begin(), faces.end(), 6 * items.begin);
    const auto last = std::lower_bound(faces.begin(), faces.end(), 6 * items.end);
    items = {first - faces.begin(), last - faces.begin()};
    in.comm().fail_together("Checkpoint", [&] { keys = keys_of_faces(cells, {first, last}); });
  }
  const std::size_t points = detail::power(rule.size, cells.dim - (keys ? 1 : 0));
  const std::vector<unsigned char> bytes =
      in.read<unsigned char>(section, items, points * format.words * format.word_bytes);
  detail::SharedStore store;
  in.comm().fail_together("Checkpoint", [&] {
    store = std::make_shared<const detail::PointStore>(schedule, rule, format, keys);
    scatter(bytes, *store);
  });
  return store;
}

}  // namespace hexfree
