#pragma once

#include <optional>
#include <string>
#include <vector>

namespace hexfree::solve {

/// The command line. docs/hexfree-solve.md explains each flag.
struct Flags {
  std::string mesh = "cube";
  std::optional<int> dim;
  int cells = 1;
  int refine = 0;
  int adapt = 0;
  std::vector<double> at;  // A 2D mesh ignores a third number.
  double radius = 0;
  int degree = 3;
  int quadrature = 0;
  double sigma = 10;
  std::string problem = "wave";
  double rtol = 1e-10;
  int max_iterations = 10000;
  std::string preconditioner = "multigrid";
  std::string coarse = "builtin";
  std::string precision = "mixed";
  std::string scatter = "colored";
  std::string geometry = "auto";
  std::string output;
  bool split = false;
  bool allow_nonmatching = false;
  bool json = false;

  bool needs_petsc() const { return preconditioner == "direct" || coarse != "builtin"; }
  bool mesh_is_file() const { return mesh != "cube" && mesh != "warped" && mesh != "shell"; }
};

/// Ends the program: a status, and a text for standard output if that is 0, or else for standard error.
struct Exit {
  int status;
  std::string text;
};

inline constexpr int failure = 1;
inline constexpr int bad_flags = 2;

/// Throws Exit for --help and for bad flags.
Flags parse_flags(int argc, char** argv);

}  // namespace hexfree::solve
