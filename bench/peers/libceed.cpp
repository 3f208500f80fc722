// Times libCEED on the work of hexfree-bench's apply/<problem>/warped cases, with stored factors, which are its
// fastest. It prints a line for each problem and numbering:
// libceed,backend,problem,degree,numbering,dofs,dofs_per_second,energy
#include <ceed.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

#include "libceed_points.h"
#include "warped_cube.hpp"

namespace hexfree::peers {
namespace {

struct PointFunction {
  CeedQFunctionUser function;
  const char* source;
};

struct Problem {
  const char* name;
  int extra_points;
  CeedQuadMode rule;
  bool stiffness;
  bool mass;
  PointFunction set_up;
  PointFunction apply;
};

/// Destroys a libCEED object at the end of its scope.
template <class Handle, int (*destroy)(Handle*)>
struct Owned {
  Handle handle = nullptr;

  Owned() = default;
  Owned(const Owned&) = delete;
  ~Owned() { destroy(&handle); }
  operator Handle() const { return handle; }
};
using OwnedVector = Owned<CeedVector, CeedVectorDestroy>;
using OwnedFunction = Owned<CeedQFunction, CeedQFunctionDestroy>;
using OwnedOperator = Owned<CeedOperator, CeedOperatorDestroy>;

void create_vector(Ceed ceed, std::size_t size, const double* values, OwnedVector& vector) {
  CeedVectorCreate(ceed, static_cast<CeedSize>(size), &vector.handle);
  if (values != nullptr) CeedVectorSetArray(vector, CEED_MEM_HOST, CEED_COPY_VALUES, const_cast<double*>(values));
}

/// The median over five rounds. libCEED has no fence, so each batch ends with a norm that the host waits for, and
/// the difference of a long and a short batch takes its time out again.
double seconds_per_apply(CeedOperator op, CeedVector x, CeedVector y) {
  const auto batch = [&](int applies) {
    const auto start = std::chrono::steady_clock::now();
    for (int k = 0; k < applies; ++k) CeedOperatorApply(op, x, y, CEED_REQUEST_IMMEDIATE);
    CeedScalar norm = 0;
    CeedVectorNorm(y, CEED_NORM_1, &norm);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  batch(3);
  const int more = std::clamp(static_cast<int>(0.05 / batch(1)), 4, 40);
  std::array<double, 5> times{};
  for (double& time : times) time = (batch(1 + more) - batch(1)) / more;
  std::sort(times.begin(), times.end());
  return times[2];
}

/// Returns the seconds of an apply, and x.Ax.
std::pair<double, double> measure(Ceed ceed, const WarpedCube& cube, int degree, const Problem& problem) {
  const int nodes = degree + 1;
  const int points = nodes + problem.extra_points;
  const int factors = (problem.stiffness ? 6 : 0) + (problem.mass ? 1 : 0);
  const auto dofs = static_cast<CeedSize>(cube.input.size());
  const CeedSize table_size = CeedSize{cube.cells} * detail::power(points, 3) * factors;
  std::vector<int> corners = cube.corners;
  for (int& corner : corners) corner *= 3;

  Owned<CeedElemRestriction, CeedElemRestrictionDestroy> on_dofs, on_corners, on_points;
  CeedElemRestrictionCreate(ceed, cube.cells, detail::power(nodes, 3), 1, 1, dofs, CEED_MEM_HOST, CEED_COPY_VALUES,
                            cube.dofs.data(), &on_dofs.handle);
  CeedElemRestrictionCreate(ceed, cube.cells, 8, 3, 1, 3 * static_cast<CeedSize>(cube.vertices.size()), CEED_MEM_HOST,
                            CEED_COPY_VALUES, corners.data(), &on_corners.handle);
  CeedElemRestrictionCreateStrided(ceed, cube.cells, detail::power(points, 3), factors, table_size,
                                   CEED_STRIDES_BACKEND, &on_points.handle);
  Owned<CeedBasis, CeedBasisDestroy> basis, map;
  CeedBasisCreateTensorH1Lagrange(ceed, 3, 1, nodes, points, problem.rule, &basis.handle);
  CeedBasisCreateTensorH1Lagrange(ceed, 3, 3, 2, points, problem.rule, &map.handle);
  OwnedVector coordinates, x, y, table;
  create_vector(ceed, 3 * cube.vertices.size(), cube.vertices[0].data(), coordinates);
  create_vector(ceed, dofs, cube.input.data(), x);
  create_vector(ceed, dofs, nullptr, y);
  create_vector(ceed, table_size, nullptr, table);

  OwnedFunction fill, apply;
  OwnedOperator set_up, op;
  CeedQFunctionCreateInterior(ceed, 1, problem.set_up.function, problem.set_up.source, &fill.handle);
  CeedQFunctionAddInput(fill, "dx", 9, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(fill, "weight", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddOutput(fill, "table", factors, CEED_EVAL_NONE);
  CeedOperatorCreate(ceed, fill, CEED_QFUNCTION_NONE, CEED_QFUNCTION_NONE, &set_up.handle);
  CeedOperatorSetField(set_up, "dx", on_corners, map, coordinates);
  CeedOperatorSetField(set_up, "weight", CEED_ELEMRESTRICTION_NONE, map, CEED_VECTOR_NONE);
  CeedOperatorSetField(set_up, "table", on_points, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedOperatorApply(set_up, CEED_VECTOR_NONE, table, CEED_REQUEST_IMMEDIATE);

  CeedQFunctionCreateInterior(ceed, 1, problem.apply.function, problem.apply.source, &apply.handle);
  CeedQFunctionAddInput(apply, "table", factors, CEED_EVAL_NONE);
  std::vector<const char*> active;
  const auto add_field = [&](const char* in, const char* out, int size, CeedEvalMode mode) {
    CeedQFunctionAddInput(apply, in, size, mode);
    CeedQFunctionAddOutput(apply, out, size, mode);
    active.insert(active.end(), {in, out});
  };
  if (problem.stiffness) add_field("du", "dv", 3, CEED_EVAL_GRAD);
  if (problem.mass) add_field("u", "v", 1, CEED_EVAL_INTERP);
  CeedOperatorCreate(ceed, apply, CEED_QFUNCTION_NONE, CEED_QFUNCTION_NONE, &op.handle);
  CeedOperatorSetField(op, "table", on_points, CEED_BASIS_NONE, table);
  for (const char* name : active) CeedOperatorSetField(op, name, on_dofs, basis, CEED_VECTOR_ACTIVE);

  const double seconds = seconds_per_apply(op, x, y);
  const double* result = nullptr;
  CeedVectorGetArrayRead(y, CEED_MEM_HOST, &result);
  long double energy = 0;
  for (CeedSize i = 0; i < dofs; ++i) energy += cube.input[i] * result[i];
  CeedVectorRestoreArrayRead(y, &result);
  return {seconds, static_cast<double>(energy)};
}

}  // namespace
}  // namespace hexfree::peers

int main(int argc, char** argv) {
  using namespace hexfree::peers;
  const int degree = argc >= 4 ? std::atoi(argv[2]) : 0;
  const double dofs = argc >= 4 ? std::atof(argv[3]) : 0;
  if (degree < 1 || degree > hexfree::max_degree || !(dofs >= 1 && dofs < 2e8)) {
    std::fputs("Usage: peer-libceed BACKEND DEGREE DOFS [PROBLEM], as in: peer-libceed /gpu/cuda/gen 4 1e7\n", stderr);
    return 2;
  }
  const PointFunction set_up_stiffness{set_up_laplace, set_up_laplace_loc};
  const PointFunction apply_stiffness{apply_laplace, apply_laplace_loc};
  const Problem problems[] = {
      {"helmholtz",
       0,
       CEED_GAUSS,
       true,
       true,
       {set_up_helmholtz, set_up_helmholtz_loc},
       {apply_helmholtz, apply_helmholtz_loc}},
      {"bp1", 1, CEED_GAUSS, false, true, {set_up_mass, set_up_mass_loc}, {apply_mass, apply_mass_loc}},
      {"bp3", 1, CEED_GAUSS, true, false, set_up_stiffness, apply_stiffness},
      {"bp5", 0, CEED_GAUSS_LOBATTO, true, false, set_up_stiffness, apply_stiffness}};
  Owned<Ceed, CeedDestroy> ceed;
  CeedInit(argv[1], &ceed.handle);
  for (const Numbering numbering : {Numbering::rows, Numbering::entities}) {
    const WarpedCube cube(dofs, degree, numbering);
    for (const Problem& problem : problems) {
      if (argc > 4 && std::string_view(argv[4]) != problem.name) continue;
      const auto [seconds, energy] = measure(ceed, cube, degree, problem);
      std::printf("libceed,%s,%s,%d,%s,%zu,%.6e,%.12e\n", argv[1], problem.name, degree,
                  numbering == Numbering::rows ? "rows" : "entities", cube.input.size(),
                  static_cast<double>(cube.input.size()) / seconds, energy);
    }
  }
}
