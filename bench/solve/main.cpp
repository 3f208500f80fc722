#include <algorithm>
#include <cmath>
#include <exception>
#include <iostream>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/hexfree.hpp>

#include "../model_problem.hpp"
#include "flags.hpp"
#include "report.hpp"
#include "with_petsc.hpp"

namespace hexfree::solve {

struct FieldValue {
  template <class Point>
  KOKKOS_FUNCTION double operator()(const Point& q) const {
    return q.get_value();
  }
};

struct FunctionAsOperator {
  CoarseSolver apply;
};

/// One run in a known dimension.
template <int dim>
class Run {
 public:
  Run(const Context& context, const Flags& flags, const PetscParts& petsc, Progress& progress,
      const Kokkos::Timer& clock)
      : context_(context), flags_(flags), petsc_(petsc), progress_(progress), clock_(clock) {}

  Report solve(const std::optional<MeshFile>& file) {
    progress_.step("Building the mesh");
    const Mesh<dim> mesh = adapted(coarse_mesh(file).refined(flags_.refine));
    progress_.notes(mesh.notes());
    progress_.step(detail::join("Numbering the DoFs of ", mesh.global_cells(), " cells"));
    const Space space(mesh, {.degree = flags_.degree});
    progress_.step(detail::join("Setting up the operator on ", space.global_size(), " DoFs"));
    const MatrixFree<dim, double> matrix_free(space, dirichlet(space), options());
    const Operator<double> A = make_operator(matrix_free, Helmholtz{flags_.sigma});

    Vector<double> x = A.make_vector();
    Vector<double> b = A.make_vector();
    if (flags_.problem == "wave") {
      interpolate_dirichlet(matrix_free, bench::Wave<dim>{}, x);
      add_source(matrix_free, bench::Wave<dim>{bench::Wave<dim>::eigenvalue + flags_.sigma}, b);
      A.condense(x, b);
    } else {
      add_source(matrix_free, bench::Constant<dim>{1}, b);
    }

    progress_.step("Setting up the preconditioner");
    if (flags_.preconditioner == "none")
      iterate(A, x, b, Identity());
    else if (flags_.preconditioner == "jacobi")
      iterate(A, x, b, Jacobi(A.diagonal()));
    else if (flags_.preconditioner == "chebyshev")
      iterate(A, x, b, Chebyshev<double>(A, A.diagonal()));
    else if (flags_.preconditioner == "direct")
      iterate(A, x, b, FunctionAsOperator{petsc_.method(A.assemble())});
    else
      iterate(A, x, b, multigrid(matrix_free));

    progress_.step("Integrating the solution");
    measure(matrix_free, x);
    // An earlier result is worth more than an iterate that did not converge.
    if (!flags_.output.empty() && report_.stop_reason == to_string(StopReason::converged)) {
      progress_.step("Writing " + flags_.output);
      report_.output = write_vtu(flags_.output, space, {{"u", x}});
    }
    return report_;
  }

 private:
  Mesh<dim> coarse_mesh(const std::optional<MeshFile>& file) const {
    if (file) return file->mesh<dim>();
    if (flags_.mesh == "shell") return shell<dim>(context_, flags_.degree);
    return flags_.mesh == "warped" ? warped_cube<dim>(context_, flags_.cells) : cube<dim>(context_, flags_.cells);
  }

  Mesh<dim> adapted(const Mesh<dim>& start) const {
    if (flags_.adapt == 0) return start;
    if (dim == 1) throw Exit{bad_flags, detail::join("--adapt is ", flags_.adapt, ", but it needs 2 or 3 dimensions.")};
    if (flags_.at.size() < dim) throw Exit{bad_flags, "--at has two numbers, but a 3D mesh needs three numbers."};
    Forest<dim> forest(start);
    for (int round = 0; round < flags_.adapt; ++round) {
      const Mesh<dim> mesh = forest.mesh();
      std::vector<Mark> marks(mesh.local_cells());
      for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell) {
        const Coordinates<dim> midpoint = mesh.midpoint(cell);
        double square = 0;
        for (int d = 0; d < dim; ++d) square += (midpoint[d] - flags_.at[d]) * (midpoint[d] - flags_.at[d]);
        marks[cell] = std::sqrt(square) < flags_.radius ? Mark::refine : Mark::keep;
      }
      forest.adapt(marks);
      if (forest.mesh().global_cells() == mesh.global_cells()) break;
    }
    return forest.mesh();
  }

  MatrixFreeOptions options() const {
    return {.quadrature = gauss(flags_.quadrature),
            .scatter = flags_.scatter == "colored"  ? Scatter::colored
                       : flags_.scatter == "atomic" ? Scatter::atomic
                                                    : Scatter::two_pass,
            .geometry = flags_.geometry == "stored" ? Geometry::stored : Geometry::automatic,
            .needs = values | gradients};
  }

  Multigrid<double> multigrid(const MatrixFree<dim, double>& matrix_free) {
    const Helmholtz physics{flags_.sigma};
    const MultigridOptions options{.coarse_solver = petsc_.method};
    Multigrid<double> result = flags_.precision == "double" ? make_multigrid<double>(matrix_free, physics, {}, options)
                                                            : make_multigrid(matrix_free, physics, {}, options);
    if (!result.smoothers().empty()) report_.smoother = result.smoothers().front();
    progress_.notes(result.notes());
    return result;
  }

  template <class Preconditioner>
  void iterate(const Operator<double>& A, Vector<double>& x, const Vector<double>& b,
               const Preconditioner& preconditioner) {
    SolverOptions options{.rtol = flags_.rtol, .max_iterations = flags_.max_iterations};
    if (progress_.shows())
      options.monitor = [&](int iteration, double residual) {
        progress_.iteration(iteration, residual);
        return true;
      };
    report_.setup_seconds = seconds();
    progress_.step("Solving");
    ConjugateGradient<double> solver;
    const SolverReport result = solver.solve(A, x, b, preconditioner, options);
    report_.solve_seconds = seconds() - report_.setup_seconds;
    report_.iterations = result.iterations;
    report_.residual = result.residual;
    report_.true_residual = result.true_residual;
    report_.stop_reason = to_string(result.reason);
    progress_.notes(result.notes());
  }

  double seconds() const {
    context_.fence("hexfree-solve: reading the clock");
    return context_.communicator().max(clock_.seconds());
  }

  void measure(const MatrixFree<dim, double>& matrix_free, const Vector<double>& x) {
    const Communicator& comm = context_.communicator();
    report_.backend = ExecutionSpace::name();
    report_.mpi_buffers = mpi_buffers() == MpiBuffers::device ? "device" : "host";
    report_.ranks = context_.ranks();
    report_.cells = matrix_free.space().mesh().global_cells();
    report_.dofs = x.size();
    report_.colors = comm.max(matrix_free.colors());
    report_.operator_bytes = comm.sum(static_cast<GlobalIndex>(matrix_free.memory_consumption()));
    report_.volume = volume(matrix_free);
    report_.integral = integral(matrix_free, x, FieldValue{});
    report_.l2_norm = l2_error(matrix_free, x, bench::Constant<dim>{0});
    if (flags_.problem == "wave") report_.l2_error = l2_error(matrix_free, x, bench::Wave<dim>{});
  }

  const Context& context_;
  const Flags& flags_;
  const PetscParts& petsc_;
  Progress& progress_;
  const Kokkos::Timer& clock_;
  Report report_;
};

Report solve(const Context& context, const Flags& flags, const PetscParts& petsc) {
  const Kokkos::Timer clock;
  Progress progress(context.rank() == 0);
  const std::span<const int> degrees = builtin_degrees();
  if (std::find(degrees.begin(), degrees.end(), flags.degree) == degrees.end())
    throw Exit{bad_flags, detail::join("--degree is ", flags.degree,
                                       ", which this build leaves out. Add it to the CMake option HEXFREE_DEGREES.")};
  if (!flags.output.empty() && flags.mesh_is_file() &&
      detail::vtu::would_replace(context.communicator(), flags.output, flags.mesh))
    throw Exit{bad_flags, detail::join("--output is ", flags.output, ", which would overwrite the mesh file ",
                                       flags.mesh, ". Choose another name.")};
  if (!flags.output.empty()) check_writable(context, flags.output);

  std::optional<MeshFile> file;
  if (flags.mesh_is_file()) {
    progress.step("Reading " + flags.mesh);
    file.emplace(context, flags.mesh,
                 MeshFileOptions{.split = flags.split, .allow_nonmatching = flags.allow_nonmatching});
    if (flags.dim && *flags.dim != file->dim())
      throw Exit{bad_flags, detail::join("--dim is ", *flags.dim, ", but the cells of ", flags.mesh, " have ",
                                         file->dim(), " dimensions.")};
    if (file->has_periodic_section())
      progress.note("the file's $Periodic section is ignored: every boundary gets Dirichlet data.");
  }
  const int dim = file ? file->dim() : flags.dim.value_or(3);
  if (dim == 1) return Run<1>(context, flags, petsc, progress, clock).solve(file);
  if (dim == 2) return Run<2>(context, flags, petsc, progress, clock).solve(file);
  return Run<3>(context, flags, petsc, progress, clock).solve(file);
}

Exit run(const Context& context, int argc, char** argv) {
  try {
    const Flags flags = parse_flags(argc, argv);
    const PetscParts petsc =
        flags.needs_petsc() ? start_petsc(flags.coarse == "hypre" ? "hypre" : "direct", argv) : PetscParts();
    const Report report = solve(context, flags, petsc);
    if (context.rank() == 0 && !(std::cout << (flags.json ? report.json() : report.table()) << std::flush))
      return {failure, "cannot write to standard output."};
    if (report.stop_reason == to_string(StopReason::converged)) return {0, ""};
    return {failure,
            detail::join("no convergence (", report.stop_reason, "): the residual is ", report.true_residual, " after ",
                         report.iterations, " iterations.", flags.output.empty() ? "" : " No file was written.")};
  } catch (const Exit& exit) {
    return exit;
  } catch (const Error& error) {
    return {failure, error.what()};
  } catch (const std::bad_alloc&) {
    const char* message = "out of memory. Use more ranks or a smaller problem.";
    if (context.ranks() > 1) {  // The other ranks may not know, and would wait for this one.
      std::cerr << "hexfree-solve: rank " << context.rank() << " is " << message << std::endl;
      MPI_Abort(MPI_COMM_WORLD, failure);
    }
    return {failure, message};
  }
}

}  // namespace hexfree::solve

int main(int argc, char** argv) {
  // Kokkos would answer --help with its own flags.
  std::string help = "-h";
  std::replace_if(
      argv + 1, argv + argc, [](std::string_view argument) { return argument == "--help"; }, help.data());
  try {
    const hexfree::ScopeGuard guard(argc, argv);
    const hexfree::Context context(MPI_COMM_WORLD);
    const hexfree::solve::Exit exit = hexfree::solve::run(context, argc, argv);
    if (context.rank() == 0 && !exit.text.empty())
      (exit.status == 0 ? std::cout : std::cerr << "hexfree-solve: ") << exit.text << std::endl;
    return exit.status;
  } catch (const std::exception& error) {
    std::cerr << "hexfree-solve: " << error.what() << '\n';
    return hexfree::solve::failure;
  }
}
