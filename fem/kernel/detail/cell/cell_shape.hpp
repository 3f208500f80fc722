#pragma once

#include <algorithm>

#include <hexfree/core/detail/scratch_pointer.hpp>
#include <hexfree/fem/kernel/detail/cell/tuning.hpp>
#include <hexfree/fem/kernel/options.hpp>

namespace hexfree::detail {

/// The Company of a field that has a kernel to itself. That of a field in a system tells what the whole team holds.
template <bool light = false>
struct Alone {
  static constexpr bool is_system = false;
  static constexpr bool is_light = light;  // Its functor is no tangent.
  static constexpr int nodes = 0;          // The most of any field, in one direction.
  static constexpr int arrays = 0;         // In scratch.
  static constexpr int entries = 0;        // Of a cell's indices.
  static constexpr int load = 0;           // The components that count for a thread's registers.
  static constexpr int first_array = 0;    // Where the field's own begin.
  static constexpr int first_entry = 0;
};

/// All that a kernel knows at compile time, and the layout of its scratch.
///
/// A team works on `slots` cells side by side; in the host's form, each slot is a Pack of cells. An array in scratch is
/// a row of slabs, one for each slot and each index in the last direction. A slab holds the other directions, x
/// fastest. Sweeps within slabs give neighbouring threads neighbouring slabs, so an odd slab size avoids bank
/// conflicts. Where the cells' arrays are interleaved, so is the scratch: neighbouring threads then take the same line
/// of neighbouring cells, and an array is [z][y][x][slot].
template <int dimension, int element_degree, class Rule, class NumberType, class FieldTraitsType, int field_count,
          Threads threads, KernelForm form = native_form, class CompanyType = Alone<>>
struct CellShape {
  using Number = NumberType;
  using Value = Lanes<Number, form>;
  using Scratch = ScratchPointer<Value>;
  using Traits = FieldTraitsType;
  using Company = CompanyType;

  static constexpr int dim = dimension;
  static constexpr int degree = element_degree;
  static constexpr Quadrature quadrature = Rule::quadrature;
  static constexpr int components = Traits::components;
  static constexpr int fields = field_count;
  static constexpr int nodes = degree + 1;
  static constexpr int points = quadrature.size;
  static constexpr int width = std::max({nodes, points, Company::nodes});
  static constexpr int nodes_per_cell = power(nodes, dim);
  static constexpr int points_per_cell = power(points, dim);
  static constexpr int entries_per_cell = Company::is_system ? Company::entries : components * nodes_per_cell;
  static constexpr int lines = power(points, dim - 1);

  static constexpr bool collocated = quadrature == gauss_lobatto(nodes);
  /// The points do not determine the polynomial, so derivatives must come from the nodes.
  static constexpr bool underintegrated = points < nodes;

  static constexpr bool host_form = form == KernelForm::host;
  static constexpr int lanes = lane_count<Number, form>;
  static constexpr int ordered_as = Company::is_system ? tuning::components_of_system(dim, width) : components;
  static constexpr tuning::CellSize size{dim, std::max(nodes, Company::nodes), width, ordered_as};
  static constexpr int block = tuning::block_size(size, form);
  static constexpr bool shares_geometry = tuning::shares_geometry(size, form);
  /// Floats would lose too many digits in the differences of the vertices.
  static constexpr bool shares_vertices = shares_geometry && width == 2 && !Company::is_system && sizeof(Number) == 8;
  static constexpr bool small =
      tuning::fits_one_thread(dim, width, ordered_as) ||
      (!Company::is_system && !host_form && tuning::values_fit_one_thread(size, fields, Traits::uses_gradients));
  static constexpr bool per_cell = threads == Threads::per_cell || (threads == Threads::automatic && small);
  static constexpr bool cooperative = !per_cell && !host_form;
  static constexpr bool interleaved = cooperative && block > 1;
  static constexpr bool unrolled = cooperative || small;

  /// A whole cell in registers has no room for its derivatives. Each point takes its own from the values, and adds
  /// what is submitted to one array of sums.
  static constexpr bool pointwise_derivatives =
      per_cell && small && dim == 3 && Traits::uses_gradients && !underintegrated;
  /// The derivative in the last direction is taken in registers, and needs no array.
  static constexpr int derivative_arrays = !Traits::uses_gradients || pointwise_derivatives ? 0
                                           : underintegrated                                ? dim
                                                                                            : dim - 1;
  static constexpr int arrays_per_component = 1 + (pointwise_derivatives ? 1 : derivative_arrays);
  static constexpr int arrays = Company::is_system ? Company::arrays : fields * components * arrays_per_component;
  static constexpr int slab = power(width, dim - 1) | (cooperative && !interleaved ? 1 : 0);
  static constexpr int slot_bytes = arrays * slab * width * static_cast<int>(sizeof(Value));

  static constexpr tuning::Load load{dim,
                                     width,
                                     Company::is_system ? Company::load : (fields* components),
                                     sizeof(Number) == 4,
                                     Company::is_system || (Traits::all & values) != 0,
                                     Company::is_system || Traits::uses_gradients,
                                     collocated,
                                     Company::is_light};
  static constexpr tuning::Team team =
      per_cell ? tuning::per_cell_team(load) : tuning::per_line_team(load, block, slot_bytes);
  /// One thread sweeps a whole plane of a cell along x and y, which spares it the scratch between the sweeps. Larger
  /// planes lose by it, since most of the team waits meanwhile.
  static constexpr bool by_planes = interleaved && dim == 3 && !underintegrated;
  static constexpr int slots = cooperative ? team.cells : 1;
  static constexpr int cells_per_team = host_form ? lanes : team.cells;
  static constexpr int cells_per_chunk = tuning::cells_per_chunk(size, form);
  static constexpr int team_size = host_form ? 1 : per_cell ? team.cells : slots * power(width, dim - 1);
  static_assert(team_size <= 1024,
                "hexfree: a cell with more than 32 points per direction exceeds the limit of 1024 "
                "threads in a team. Use Threads::per_cell.");

  static constexpr int array_size = slab * width * slots;
  static constexpr int scratch_values = arrays * array_size;
  static constexpr int scratch_bytes = per_cell ? 0 : slots * slot_bytes + (host_form ? simd_bytes : 0);
  /// Kokkos keeps 8 bytes for each thread.
  static constexpr int fast_scratch_bytes =
      host_form ? 30 * 1024 : tuning::team_scratch_bytes - 8 * std::max(0, team_size - 224);
  static constexpr int scratch_level = scratch_bytes > fast_scratch_bytes ? 1 : 0;
  static constexpr int shared_bytes = scratch_level == 0 ? scratch_bytes : 0;

  /// The teams that the kernel asks a multiprocessor to hold at once.
  static constexpr int resident_teams_on(const Multiprocessor& multiprocessor) {
    return std::min(team.resident, multiprocessor.teams(team_size, shared_bytes));
  }

  /// Slots run fastest where slabs have no padding: lines in the last direction then meet no bank conflict either.
  static constexpr bool slots_fastest = width % 2 == 1 || points < width;
  static constexpr int slot_stride = interleaved ? 1 : slots_fastest ? slab : slab * width;

  static constexpr int step_in_slab = interleaved ? slots : 1;

  template <int direction>
  static constexpr int stride = interleaved           ? slots* power(width, direction)
                                : direction < dim - 1 ? power(width, direction)
                                : slots_fastest       ? slab* slots
                                                      : slab;
};

}  // namespace hexfree::detail
