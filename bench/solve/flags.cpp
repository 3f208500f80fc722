#include "flags.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <system_error>
#include <type_traits>
#include <vector>

#include <hexfree/config.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/element/lagrange.hpp>

namespace hexfree::solve {
namespace {

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw Exit{bad_flags, detail::join(parts..., "\nRun with --help for the flags.")};
}

/// CLI11 would read 010 as octal, and an empty text as zero. A whole number may have an exponent, as in 1e4.
template <class T>
T parse_number(const std::string& flag, const std::string& text) {
  double value = 0;
  const char* first = text.data() + (text.starts_with('+') ? 1 : 0);
  const auto result = std::from_chars(first, text.data() + text.size(), value);
  const bool fits = std::abs(value) <= std::numeric_limits<T>::max() &&  // False for NaN too.
                    (!std::is_integral_v<T> || value == std::trunc(value));
  if (result.ec != std::errc() || result.ptr != text.data() + text.size() || !fits)
    refuse(flag, " is '", text, "', but must be ",
           std::is_integral_v<T> ? "a whole number of 32 bits." : "a finite number.");
  return static_cast<T>(value);
}

template <class Target, class T>
CLI::Option* add_number(CLI::App& app, const std::string& flag, Target& target, const std::string& help, T least,
                        T most = std::numeric_limits<T>::max()) {
  const auto read = [&target, flag, least, most](const std::string& text) {
    const T value = parse_number<T>(flag, text);
    if (value < least || value > most)
      refuse(flag, " is ", text, ", but must be ",
             most == std::numeric_limits<T>::max() ? detail::join("at least ", least)
                                                   : detail::join("from ", least, " to ", most),
             ".");
    target = value;
  };
  return app.add_option_function<std::string>(flag, read, help)->type_name(std::is_integral_v<T> ? "INT" : "NUMBER");
}

void add_choice(CLI::App& app, const std::string& flag, std::string& target, const std::string& help,
                const std::vector<std::string>& choices) {
  app.add_option(flag, target, help)->check(CLI::IsMember(choices))->capture_default_str();
}

std::vector<double> parse_point(const std::string& text) {
  const std::vector<std::string> parts = CLI::detail::split(text, ',');
  if (parts.size() < 2 || parts.size() > 3 || text.ends_with(','))
    refuse("--at is '", text, "', but must be two or three numbers, as in 0.5,-1,0.");
  std::vector<double> point(parts.size());
  for (std::size_t d = 0; d < parts.size(); ++d) point[d] = parse_number<double>("--at", parts[d]);
  return point;
}

void check_together(const CLI::App& app, Flags& flags) {
  if (app.count("--quadrature") == 0) flags.quadrature = flags.degree + 1;
  if (flags.quadrature != flags.degree + 1 && flags.quadrature != flags.degree + 2)
    refuse("--quadrature is ", flags.quadrature, ", but must be ", flags.degree + 1, " or ", flags.degree + 2,
           " at degree ", flags.degree, ".");
  if (flags.adapt > 0 && (app.count("--at") == 0 || app.count("--radius") == 0))
    refuse("--adapt ", flags.adapt, " needs --at and --radius.");
  if (app.count("--adapt") == 0 && app.count("--at") + app.count("--radius") > 0)
    refuse("--at and --radius need --adapt.");
  if (flags.cells != 1 && flags.mesh != "cube" && flags.mesh != "warped")
    refuse("--cells is ", flags.cells, ", but only the meshes cube and warped take it. Use --refine.");
  if (flags.dim == 1 && flags.mesh == "shell") refuse("--dim is 1, but the shell has 2 or 3 dimensions.");
  if (flags.coarse != "builtin" && flags.preconditioner != "multigrid")
    refuse("--coarse is ", flags.coarse, ", but only --preconditioner multigrid has a coarsest level.");
#ifndef HEXFREE_SOLVE_HAS_PETSC
  if (flags.needs_petsc())
    refuse(flags.coarse == "builtin" ? "--preconditioner direct" : "--coarse " + flags.coarse,
           " needs PETSc, which this build lacks. On Debian, install petsc-dev, or else set PETSC_DIR. Then build "
           "again with HEXFREE_WITH_PETSC=ON, which is the default.");
#endif
  if (app.count("--output") > 0 && flags.output.empty()) refuse("--output is empty, but must name a file.");
}

}  // namespace

Flags parse_flags(int argc, char** argv) {
  Flags flags;
  CLI::App app("Solves -laplace(u) + sigma u = f with Dirichlet data, matrix-free.", "hexfree-solve");
  app.option_defaults()->take_last();
  app.set_version_flag("--version", HEXFREE_VERSION);
  app.add_option("--mesh", flags.mesh, "cube, warped, shell, or a Gmsh or Exodus II file")->capture_default_str();
  app.add_flag("--split", flags.split, "Cut a file's triangles, tetrahedra and prisms into cells");
  app.add_flag("--allow-nonmatching", flags.allow_nonmatching,
               "Take a file with hanging nodes or collapsed cells as it is");
  add_number(app, "--dim", flags.dim, "1, 2 or 3. Default: 3, or the file's own", 1, 3);
  add_number(app, "--cells", flags.cells, "Cells per side of cube and warped. Default: 1", 1);
  add_number(app, "--refine", flags.refine, "Uniform refinements. Default: 0", 0);
  add_number(app, "--adapt", flags.adapt, "Then this many rounds of refinement inside a sphere", 0);
  app.add_option_function<std::string>(
      "--at", [&](const std::string& text) { flags.at = parse_point(text); }, "The sphere's centre, as x,y or x,y,z");
  add_number(app, "--radius", flags.radius, "The sphere's radius", 0.0);
  add_number(app, "--degree", flags.degree, "From 1 to 10. Default: 3", 1, max_degree);
  add_number(app, "--quadrature", flags.quadrature, "Gauss points: degree + 1 (default) or degree + 2", 1);
  add_number(app, "--sigma", flags.sigma, "Not negative. Default: 10", 0.0);
  add_choice(app, "--problem", flags.problem, "source: f = 1. wave: u = sin(1 + x + 2y + 3z)", {"source", "wave"});
  add_number(app, "--rtol", flags.rtol, "Stop at this relative residual. Default: 1e-10", 0.0);
  add_number(app, "--max-iterations", flags.max_iterations, "Default: 10000", 0);
  add_choice(app, "--preconditioner", flags.preconditioner, "Of CG",
             {"none", "jacobi", "chebyshev", "multigrid", "direct"});
  add_choice(app, "--coarse", flags.coarse, "The solver of multigrid's coarsest level", {"builtin", "hypre", "direct"});
  add_choice(app, "--precision", flags.precision, "Of multigrid: float levels, or all in double", {"mixed", "double"});
  add_choice(app, "--scatter", flags.scatter, "How cells add up", {"colored", "atomic", "two_pass"});
  add_choice(app, "--geometry", flags.geometry, "stored forces data at every point", {"auto", "stored"});
  app.add_option("--output", flags.output, "A .vtu file for the solution");
  app.add_flag("--json", flags.json, "Print one JSON object in place of the table");
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    throw Exit{0, app.help()};
  } catch (const CLI::CallForVersion&) {
    throw Exit{0, HEXFREE_VERSION};
  } catch (const CLI::ParseError& error) {
    refuse(error.what());
  }
  check_together(app, flags);
  return flags;
}

}  // namespace hexfree::solve
