#include <hexfree/fem/io/checkpoint.hpp>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/io/detail/checkpoint/stored_mesh.hpp>
#include <hexfree/fem/io/detail/checkpoint/stored_order.hpp>

namespace hexfree::detail::checkpoint {
namespace {

constexpr const char* write_function = "write_checkpoint";

void check_entry(const Entry& entry, const MeshPointer& mesh) {
  const std::string name = join("the entry \"", entry.name, '"');
  if (entry.is_point_data && !entry.store) throw Error(write_function, name, " is a PointData that holds nothing.");
  const CellSet* cells = entry.dofs    ? entry.dofs->cells.get()
                         : entry.store ? entry.store->schedule->cells.get()
                                       : nullptr;
  if (cells != nullptr && cells->mesh != mesh) throw Error(write_function, name, " lies on another mesh.");
  const Partitioner* given = entry.vector.layout.get();
  if (entry.dofs && (given == nullptr || !given->same_ranges(*entry.dofs->partitioner)))
    throw Error(write_function, name, " has ", given != nullptr ? given->global_size() : 0,
                " entries, but its space has ", entry.dofs->partitioner->global_size(),
                ", or spreads them otherwise. Of a system's vector, pass each ", "System::block.");
}

/// What must be the same on all ranks.
std::string summary_of(const std::vector<Entry>& entries) {
  ByteWriter summary;
  for (const Entry& entry : entries) {
    summary.text(entry.name);
    summary.number(entry.dofs    ? 1 + int{entry.vector.in_float}
                   : entry.store ? 3 + int{entry.store->faces.has_value()}
                                 : 0);
    summary.text({reinterpret_cast<const char*>(entry.numbers.data()), entry.numbers.size() * sizeof(double)});
  }
  return summary.bytes();
}

template <class Number>
void add_vector(SectionWriter& out, const Entry& entry, const Buffer<LocalIndex>& order, const Number* entries) {
  const Context& context = entry.dofs->context();
  std::vector<Number> values;
  context.communicator().fail_together(write_function, [&] { values = gather(context, order, entries); });
  const Element& element = entry.dofs->element;
  out.add({Kind::vector, entry.name, {element.degree, element.components, sizeof(Number)}}, values);
}

void add_store(SectionWriter& out, const std::string& name, const PointStore& store) {
  std::vector<std::int64_t> faces;
  std::vector<unsigned char> values;
  store.context().communicator().fail_together(write_function, [&] {
    faces = stored_faces(store);
    values = gather(store);
  });
  if (store.faces) out.add({Kind::faces, name}, faces);
  out.add({store.faces ? Kind::face_points : Kind::cell_points,
           name,
           {store.rule.family == QuadratureFamily::gauss ? 0 : 1, store.rule.size, store.format.words,
            store.format.word_bytes, store.format.is_real ? 1 : 0}},
          values);
}

}  // namespace

void write(const std::string& path, const Context& context, const MeshPointer& mesh,
           const std::vector<Entry>& entries) {
  const Region region("hexfree::write_checkpoint");
  const Communicator& comm = context.communicator();
  comm.fail_together(write_function, [&] {
    std::set<std::string_view> names;
    for (const Entry& entry : entries) {
      if (!names.insert(entry.name).second)
        throw Error(write_function, "two entries have the name \"", entry.name, "\".");
      check_entry(entry, mesh);
    }
  });
  if (!is_same_on_all_ranks(comm, summary_of(entries)))
    throw Error(write_function, "the ranks do not list the same entries with the same numbers.");

  SectionWriter out(comm, path);
  write_mesh(out, *mesh);
  std::map<const DofMap*, Buffer<LocalIndex>> orders;
  for (const Entry& entry : entries) {
    if (entry.store) {
      add_store(out, entry.name, *entry.store);
    } else if (entry.dofs) {
      comm.fail_together(write_function, [&] {
        if (!orders.contains(entry.dofs.get())) orders[entry.dofs.get()] = stored_order(*entry.dofs);
      });
      if (entry.vector.in_float)
        add_vector(out, entry, orders[entry.dofs.get()], entry.vector.floats.data());
      else
        add_vector(out, entry, orders[entry.dofs.get()], entry.vector.doubles.data());
    } else {
      out.add({Kind::numbers, entry.name}, comm.rank() == 0 ? entry.numbers : std::vector<double>());
    }
  }
  out.commit();
}

}  // namespace hexfree::detail::checkpoint
