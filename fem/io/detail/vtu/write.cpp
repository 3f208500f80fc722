#include <hexfree/fem/io/detail/vtu/write.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <system_error>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/io/detail/output_file.hpp>
#include <hexfree/fem/io/detail/vtu/grid.hpp>
#include <hexfree/fem/io/detail/vtu/xml.hpp>
#include <hexfree/fem/space/detail/host_cells.hpp>
#include <hexfree/fem/space/detail/host_field.hpp>

namespace hexfree::detail::vtu {
namespace {

constexpr const char* function = "write_vtu";
using Section = Piece::Section;

/// The names of the files that write_vtu makes for a path.
struct Names {
  std::filesystem::path given;
  bool has_index;
  std::string stem;

  Names(const Communicator& comm, const std::string& path)
      : given(path),
        has_index(comm.size() > 1 || given.extension() == ".pvtu"),
        stem(given.extension() == ".vtu" || given.extension() == ".pvtu" ? given.stem() : given.filename()) {}

  std::string piece_name(int rank) const { return join(stem, "_", rank, ".vtu"); }
  std::string piece(int rank) const { return has_index ? given.parent_path() / piece_name(rank) : given; }
  std::string to_open() const { return has_index ? given.parent_path() / (stem + ".pvtu") : given; }
};

/// This rank's open files, and the names of all.
struct Files {
  std::string to_open;
  std::vector<std::string> piece_names;  // Relative to the index.
  std::optional<OutputFile> piece;
  std::optional<OutputFile> index;  // On rank 0, where there is one.

  /// Collective.
  Files(const char* caller, const Communicator& comm, const std::string& path) {
    // Rank 0 names all pieces after its own path, so its index would list files that no rank wrote.
    if (!is_same_on_all_ranks(comm, path))
      throw Error(caller, "path is not the same on all ranks. Pass one path: each rank adds its own number to it.");
    comm.fail_together(caller, [&] {
      const Names names(comm, path);
      to_open = names.to_open();
      if (!names.given.has_filename()) throw Error(caller, "path is \"", path, "\", which names no file.");
      if (names.has_index && std::filesystem::is_directory(names.given))
        throw Error(caller, path, " cannot be written: it is a directory.");
      if (names.has_index && !is_xml_text(names.stem))
        throw Error(caller, path,
                    " cannot be written: a .pvtu file needs a name in UTF-8, without control characters.");
      if (names.has_index && comm.rank() == 0) {
        index.emplace(caller, to_open);
        for (int rank = 0; rank < comm.size(); ++rank) piece_names.push_back(names.piece_name(rank));
      }
      piece.emplace(caller, names.piece(comm.rank()));
    });
  }
};

template <class Field>
void check_names(const Communicator& comm, const char* argument, const std::vector<Field>& fields,
                 std::set<std::string> taken) {
  std::string all_names;
  comm.fail_together(function, [&] {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const std::string& name = fields[i].name;
      if (name.empty() || !is_xml_text(name))
        throw Error(function, argument, "[", i, "] needs a name in UTF-8, without control characters.");
      if (!taken.insert(name).second)
        throw Error(function, argument, "[", i, "] has the name \"", name, "\", which is already in use.");
      all_names += join(name, '\n', static_cast<int>(fields[i].kind));
    }
  });
  if (!is_same_on_all_ranks(comm, all_names))
    throw Error(function, "the ranks do not list the same names and kinds in ", argument, ".");
}

/// The number of values that the field has for each of this rank's `count` items. Collective.
int components_of(const Communicator& comm, const std::string& name, std::span<const double> values, GlobalIndex count,
                  const char* items) {
  const auto size = static_cast<GlobalIndex>(values.size());
  const GlobalIndex components = std::max<GlobalIndex>(comm.sum(size) / comm.sum(count), 1);
  comm.fail_together(function, [&] {
    if (size != count * components)
      throw Error(function, "the field \"", name, "\" has ", size, " values on rank ", comm.rank(), ", which has ",
                  count, " ", items, ". It needs the same number of values for each.");
  });
  return static_cast<int>(components);
}

/// How many components the file has for a field of `width`.
template <class Field>
int written_components(const Field& field, int width, int dim) {
  if (field.kind == VtuKind::vector && width != dim)
    throw Error(function, "the field \"", field.name, "\" has ", width, " components, but a vector in ", dim, "D has ",
                dim, ".");
  const bool is_vector = field.kind == VtuKind::vector || (field.kind == VtuKind::automatic && dim == 2 && width == 2);
  return is_vector ? 3 : width;
}

std::vector<double> with_zeros_behind(const std::vector<double>& values, std::size_t width, std::size_t written) {
  std::vector<double> result(values.size() / width * written);
  for (std::size_t i = 0; i < values.size(); ++i) result[i / width * written + i % width] = values[i];
  return result;
}

void add_cells(Piece& piece, const Grid& grid, const HostCells& cells, int rank) {
  const Matrix1D to_points = lagrange_values(lagrange_nodes(cells.geometry_degree), equidistant_nodes(cells.degree));
  if (cells.dim == 3 && cells.degree > 1) piece.use_node_order_of_vtk_9();
  piece.add(Section::points, "points", 3,
            grid.at_points(cells.dim, 3, [&](LocalIndex cell) { return mapped_points(cells, cell, to_points); }));
  piece.add(Section::cells, "connectivity", 1, grid.connectivity());
  std::vector<GlobalIndex> ends(cells.size);
  for (std::size_t i = 0; i < ends.size(); ++i) ends[i] = static_cast<GlobalIndex>((i + 1) * grid.points_per_cell());
  piece.add(Section::cells, "offsets", 1, ends);
  piece.add(Section::cells, "types", 1, std::vector<std::uint8_t>(cells.size, grid.cell_type()));
  piece.add(Section::cell_data, "material_id", 1, cells.material_ids);
  piece.add(Section::cell_data, "rank", 1, std::vector<int>(cells.size, rank));
}

void add_field(Piece& piece, const Grid& grid, int order, const NodalField& field) {
  const HostCells& cells = *field.cells;
  const Communicator& comm = cells.partitioner->communicator();
  const Matrix1D to_points = lagrange_values(lagrange_nodes(cells.degree), equidistant_nodes(order));
  const int width = components_of(comm, field.name, field.layers.front(),
                                  cells.partitioner->owned_size() / cells.components, "owned nodes");
  const int written = written_components(field, width, cells.dim);
  std::vector<HostField> layers;
  layers.reserve(field.layers.size());
  for (const std::span<const double> layer : field.layers) layers.emplace_back(cells, layer, width);
  const auto in_cell = [&](LocalIndex cell) {
    const int layer = layers.size() > 1 ? field.layer_of_material.at(cells.material_ids[cell]) : 0;
    return contract_all(cells.dim, to_points, layers[layer].cell_values(cell), width);
  };
  comm.fail_together(
      function, [&] { piece.add(Section::point_data, field.name, written, grid.at_points(width, written, in_cell)); });
}

}  // namespace

std::string write(const std::string& path, const HostCells& cells, const std::vector<NodalField>& fields,
                  const std::vector<VtuField>& cell_fields) {
  const Communicator& comm = cells.partitioner->communicator();
  check_names(comm, "fields", fields, {});
  check_names(comm, "cell_fields", cell_fields, {"material_id", "rank"});
  Files files(function, comm, path);

  std::optional<Grid> grid;
  Piece piece;
  constexpr double bytes_per_point = 64;
  require_host_bytes(comm, function, path, bytes_per_point * cells.partitioner->local_size() / cells.components);
  std::map<int, int> layer_of_material;  // All fields of a mesh that have layers have the same.
  for (const NodalField& field : fields)
    if (field.layers.size() > 1) layer_of_material = field.layer_of_material;
  comm.fail_together(function, [&] { add_cells(piece, grid.emplace(cells, layer_of_material), cells, comm.rank()); });

  for (const NodalField& field : fields) add_field(piece, *grid, cells.degree, field);
  for (const VtuField& field : cell_fields) {
    const int width = components_of(comm, field.name, field.values, cells.size, "cells");
    const int written = written_components(field, width, cells.dim);
    comm.fail_together(function, [&] {
      piece.add(Section::cell_data, field.name, written, with_zeros_behind(field.values, width, written));
    });
  }

  comm.fail_together(function, [&] {
    piece.write(*files.piece, grid->points(), cells.size);
    files.piece->close();
    if (!files.index) return;
    piece.write_index(*files.index, files.piece_names);
    files.index->close();
  });
  for (std::optional<OutputFile>* file : {&files.piece, &files.index})
    comm.fail_together(function, [&] {
      if (*file) (*file)->commit();
    });
  return files.to_open;
}

bool would_replace(const Communicator& comm, const std::string& path, const std::string& other) {
  const auto is_other = [&](const std::string& name) {
    // OutputFile resolves the path in this way, which passes over a missing folder before a "..".
    std::error_code missing;
    return std::filesystem::equivalent(std::filesystem::weakly_canonical(name, missing), other, missing);
  };
  // The path itself counts on any number of ranks, so that a command is refused or not whatever that number is.
  const Names names(comm, path);
  return comm.max(int{is_other(path) || is_other(names.to_open()) || is_other(names.piece(comm.rank()))}) == 1;
}

void check_writable(const Communicator& comm, const std::string& path) {
  const Files files("check_writable", comm, path);
}

}  // namespace hexfree::detail::vtu
