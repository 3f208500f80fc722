// A libFuzzer target: any bytes give a mesh and its DoFs, or an Error.

#include <cstdint>
#include <variant>

#include <hexfree/core/error.hpp>
#include <hexfree/fem/io/detail/gmsh/cells.hpp>
#include <hexfree/fem/mesh/detail/coarse/assemble_mesh.hpp>
#include <hexfree/fem/space/detail/dof_map.hpp>

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  MPI_Init(argc, argv);
  Kokkos::initialize();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hexfree;
  static const Context self(MPI_COMM_SELF);
  try {
    const auto cells = detail::gmsh::parse_cells({reinterpret_cast<const char*>(data), size}, "input");
    std::visit(
        [&](auto list) {
          if (cells.has_periodic_section) list.periodic = detail::gmsh::periodic_links(cells.periodic, 0, "input");
          detail::DofMap::number(self, detail::assemble_mesh(self.communicator(), list, {}), 3, 1);
        },
        cells.list);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
