#!/usr/bin/env bash
# Takes the GPU figures of docs/performance.md. Usage: measure.sh BIN RESULTS [PART...]
# BIN holds hexfree-bench and, for the part `peers`, peer-libceed. Compare only parts that ran on one card.
set -euo pipefail
bin=${1:?give the folder of the programs} results=${2:?give a folder for the results}
shift 2
mkdir -p "$results"

# bench NAME DOFS FILTER
bench() {
  # The JSON goes through a file, since Google Benchmark writes warnings to standard output.
  "$bin/hexfree-bench" "--dofs=$2" "--benchmark_filter=$3" --benchmark_min_time=0.1 "--benchmark_out=$results/last" \
    "--unstructured=$(dirname "${BASH_SOURCE[0]}")/meshes/tet_hexes.msh"
  cat "$results/last" >>"$results/$1.json"
  rm "$results/last"
}

(($# > 0)) || set -- peers degrees meshes sizes solves nonlinear systems results
for part in "$@"; do
  rm -f "$results/$part".{json,csv}
  case $part in
  peers)
    for degree in {1..8}; do "$bin/peer-libceed" /gpu/cuda/gen "$degree" 1e7; done >"$results/peers.csv"
    ;;
  degrees)
    bench degrees 1e7 'apply/(helmholtz/warped/colored|helmholtz/curved/atomic|(helmholtz|bp.)/warped/atomic)/p[1-8]$'
    ;;
  meshes)
    bench meshes 1e7 '(apply/(helmholtz/[a-z2]*|(helmholtz_float|elasticity)/warped)|cg/jacobi/warped)/(colored|atomic)/p4$'
    bench meshes 1e7 'apply/(helmholtz|elasticity)/warped/colored/p[12]$'
    bench meshes 1e6 'spmv/p[124]$|apply/helmholtz/warped/atomic/p[124]$'
    bench meshes 1e8 'vector/'
    ;;
  sizes)
    for dofs in 1e4 3e4 1e5 3e5 1e6 3e6 1e7 3e7; do bench sizes $dofs 'apply/helmholtz/warped/.*/p4$'; done
    bench sizes 1e8 'apply/helmholtz/warped/(colored|atomic)/p4$'
    ;;
  solves)
    for dofs in 1e5 1e6 7e6 6e7; do bench solves $dofs 'solve/multigrid/warped/(colored|atomic)/p4$'; done
    bench solves 7e6 'solve/views/warped/colored/p4$'
    bench solves 1.6e7 'solve/kershaw/colored/p7$'
    bench solves 2e7 'solve/layers/colored/p4$'
    for dofs in 6e7 4.5e8; do bench solves $dofs '(setup|update)/multigrid/warped/colored/p4$'; done
    for dofs in 1e7 1e8; do bench solves $dofs 'setup/helmholtz/warped/(colored|atomic)/p4$'; done
    ;;
  nonlinear)
    bench nonlinear 1e7 'apply/tangent.*/warped/colored/'
    bench nonlinear 2.2e7 'newton/'
    ;;
  systems)
    bench systems 1e7 'apply/stokes/.*/(colored|atomic)/'
    for dofs in 8.6e5 6.7e6 5.3e7; do bench systems $dofs 'solve/stokes/'; done
    ;;
  results)
    bench results 8.1e6 'results/.*/p2$'
    ;;
  *)
    echo "measure.sh: the part is '$part', but must be peers, degrees, meshes, sizes, solves, nonlinear, systems or results." >&2
    exit 2
    ;;
  esac
done
