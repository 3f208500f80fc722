#include <hexfree/fem/io/detail/gmsh/foreign_formats.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include <hexfree/core/error.hpp>

namespace hexfree::detail::gmsh {
namespace {

using namespace std::string_view_literals;

/// The start of a file in lower case, with one blank between words and none at the ends of a line.
class Head {
 public:
  explicit Head(std::string_view bytes) {
    constexpr std::size_t most = std::size_t{1} << 18;
    for (char c : bytes.substr(0, most)) {
      c = c == '\r' ? '\n' : c == '\t' ? ' ' : c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
      if (c == '\n' && text_.back() == ' ') text_.pop_back();
      if ((c == ' ' || c == '\n') && (text_.back() == c || text_.back() == '\n')) continue;
      text_ += c;
    }
  }

  /// A part that begins with a line break matches the start of any line, the first included.
  bool has(std::initializer_list<std::string_view> parts) const {
    return std::any_of(parts.begin(), parts.end(), [&](auto part) { return text_.find(part) != std::string::npos; });
  }

  bool starts(std::initializer_list<std::string_view> parts) const {
    return std::any_of(parts.begin(), parts.end(), [&](auto part) { return text_.compare(1, part.size(), part) == 0; });
  }

 private:
  std::string text_ = "\n";
};

struct Format {
  std::string name;
  std::string remedy;
};

/// The path as one word of a shell command.
std::string shell_word(std::string_view path) {
  std::string word = path.starts_with('-') ? "./" : "";
  if (path.find_first_of(" \t\n!\"#$&'()*;<>?[\\]^`{|}~") == std::string_view::npos) return word.append(path);
  for (const char c : path) word += c == '\'' ? "'\\''" : std::string(1, c);
  return "'" + word + "'";
}

/// The commands for one file.
class Remedies {
 public:
  explicit Remedies(std::string_view source) : source_(source) {}

  std::string meshio(const char* format) const {
    return join("meshio (pip install 'meshio[all]') converts it: meshio convert --input-format ", format,
                " --output-format gmsh22 ", shell_word(source_), " converted.msh");
  }
  std::string gmsh(const char* extension) const {
    return join("Gmsh converts it: ", run_gmsh(extension), " -save -format msh41 -o converted.msh");
  }
  std::string mesh_with_gmsh(const char* extension) const {
    return join("Gmsh makes the mesh, with -2 in place of -3 in 2D: ", run_gmsh(extension),
                " -3 -setnumber Mesh.SubdivisionAlgorithm 2 -format msh41 -o converted.msh");
  }

 private:
  /// Gmsh takes the format from the extension.
  std::string run_gmsh(const char* extension) const {
    if (source_.ends_with(extension)) return "gmsh " + shell_word(source_);
    return join("cp ", shell_word(source_), " copy", extension, " && gmsh copy", extension);
  }

  std::string_view source_;
};

bool is_classic_netcdf(std::string_view bytes) {
  return bytes.starts_with("CDF\x01") || bytes.starts_with("CDF\x02") || bytes.starts_with("CDF\x05");
}

bool is_hdf5(std::string_view bytes) { return bytes.starts_with("\x89HDF\r\n"); }

std::optional<Format> other_hdf5_format(const Head& head, const Remedies& use) {
  if (head.has({"num_el_blk"})) return std::nullopt;
  if (head.has({"ens_maa", "infos_generales"})) return Format{"a MED file (HDF5)", use.meshio("med")};
  if (head.has({"cgnslibraryversion"})) return Format{"a CGNS file (HDF5)", use.gmsh(".cgns")};
  if (head.has({"tstt"})) return Format{"a MOAB file (HDF5)", use.meshio("h5m")};
  return std::nullopt;
}

std::optional<Format> binary_format(std::string_view bytes, const Head& head, const Remedies& use) {
  if (is_classic_netcdf(bytes)) return Format{"an Exodus II or other netCDF file", "read_mesh reads Exodus II."};
  if (is_hdf5(bytes))
    return other_hdf5_format(head, use).value_or(
        Format{"an HDF5 file, such as Exodus II in netCDF-4", "read_mesh reads Exodus II."});
  if (bytes.substr(0, 32).find("ADF Database") != std::string_view::npos)
    return Format{"a CGNS file", use.gmsh(".cgns")};
  for (const std::string_view start : {"\1\0\0\0"sv, "\0\0\0\1"sv})
    if (bytes.starts_with(start) && bytes.size() >= 12 && bytes[8] + bytes[11] == 3)  // The keyword Dimension.
      return Format{"a binary Medit file", "If its name ends in .meshb, " + use.meshio("medit")};
  if (bytes.starts_with("PK\x03\x04")) return Format{"a zip archive", "Unpack it with unzip."};
  return std::nullopt;
}

std::optional<Format> text_format(const Head& head, const Remedies& use) {
  constexpr const char* save_again = "Save the mesh in Gmsh's format from the program that made it.";
  if (head.starts({"# vtk datafile"})) return Format{"a legacy VTK file", use.meshio("vtk")};
  if (head.starts({"<"})) {
    if (head.has({"<punstructuredgrid"}))
      return Format{"a VTK file in pieces (PVTU)",
                    "Merge the pieces into one .vtu file with ParaView's Clean to Grid, and then run: meshio convert "
                    "--output-format gmsh22 merged.vtu converted.msh"};
    if (head.has({"<vtkfile"})) return Format{"a VTK XML (VTU) file", use.meshio("vtu")};
    if (head.has({"<xdmf"})) return Format{"an XDMF file", use.meshio("xdmf")};
    if (head.has({"<dolfin"})) return Format{"a DOLFIN XML file", use.meshio("dolfin-xml")};
  }
  if (head.starts({"(0 ", "(0\"", "(1 ", "(1\"", "(2 ", "(4 ", "(10 ", "(10("}))
    return Format{"an ANSYS Fluent mesh",
                  use.meshio("ansys") +
                      " (meshio needs cells that are listed by their nodes. "
                      "If the file lists only faces, export it from Fluent as Abaqus or Nastran first.)"};
  if (head.has({"\nfoamfile"}))
    return Format{"an OpenFOAM file",
                  "Run foamToVTK, and then: meshio convert --output-format gmsh22 internal.vtu converted.msh"};
  if (head.has({"\n*keyword"})) return Format{"an LS-DYNA keyword file", save_again};
  if (head.has({"\n*heading", "\n*node", "\n*part", "\n*element"}))
    return Format{"an Abaqus input file", use.meshio("abaqus")};
  // meshio needs that line, and Gmsh misreads some of the files that have it.
  if (head.has({"\nbegin bulk"})) return Format{"a Nastran input file", use.meshio("nastran")};
  if (head.has({"\ncend\n", "\ngrid ", "\ngrid,", "\ngrid*", "\nchexa", "\ncquad4"}))
    return Format{"a Nastran bulk data file", use.gmsh(".bdf")};
  if (head.starts({"-1\n"})) return Format{"an I-DEAS universal (UNV) file", use.gmsh(".unv")};
  if (head.has({"\nmeshversionformatted"})) return Format{"a Medit mesh", use.gmsh(".mesh")};
  if (head.has({"** gambit neutral file"}))
    return Format{"a Gambit neutral file", use.gmsh(".neu") +
                                               " (This needs Gmsh 4.12 or later, and hexahedra of 8 nodes. Gmsh reads "
                                               "neither 2D nor quadratic Gambit meshes.)"};
  if (head.has({"\nndime=", "\nndime ="})) return Format{"an SU2 mesh", use.meshio("su2")};
  if (head.has({"\nmesh3d\n"})) return Format{"a Netgen mesh", use.meshio("netgen")};
  if (head.has({"\nvariables=", "\nvariables ="})) return Format{"a Tecplot file", use.meshio("tecplot")};
  if (head.starts({"mfem "}))
    return Format{"an MFEM mesh",
                  "Write it with Mesh::PrintVTK, and then run: meshio convert --output-format gmsh22 "
                  "mesh.vtk converted.msh"};
  if (head.has({"\nnblock,", "\n/prep7"})) return Format{"an ANSYS Mechanical (CDB) file", save_again};
  if (head.has({"created by comsol"}))
    return Format{"a COMSOL mesh",
                  "Export it as Nastran, and then run: gmsh mesh.bdf -save -format msh41 -o converted.msh"};
  if (head.starts({"iso-10303-21"})) return Format{"a STEP model", use.mesh_with_gmsh(".step")};
  if (head.has({"\ncascade topology"})) return Format{"an OpenCASCADE model", use.mesh_with_gmsh(".brep")};
  if (head.starts({"solid ", "solid\n", "ply\n", "off\n"}))
    return Format{"a surface of facets (STL, PLY or OFF)", "Mesh the volume inside it with Gmsh."};
  if (head.has({"\nsetfactory", "\npoint(", "\npoint (", "\nbox(", "\nbox (", "\nrectangle(", "\nrectangle (",
                "\nmerge \"", "\ninclude \"", "\nphysical ", "\ntransfinite "}))
    return Format{"a Gmsh script (.geo)", use.mesh_with_gmsh(".geo")};
  return std::nullopt;
}

}  // namespace

std::string describe_foreign_file(std::string_view bytes, std::string_view source) {
  const Head head(bytes);
  const Remedies remedies(source);
  std::optional<Format> format = binary_format(bytes, head, remedies);
  if (!format) format = text_format(head, remedies);
  if (!format) return "";
  return join("this is ", format->name, ", not a Gmsh mesh: it has no $MeshFormat section. ", format->remedy);
}

bool may_be_exodus(std::string_view bytes) {
  return is_classic_netcdf(bytes) || (is_hdf5(bytes) && !other_hdf5_format(Head(bytes), Remedies("")));
}

}  // namespace hexfree::detail::gmsh
