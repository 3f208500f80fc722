#!/bin/sh
# Writes the .msh files of this folder. They were made with Gmsh 4.8.4.
set -eu
cd "$(dirname "$0")"
mesh() { gmsh -v 1 "$@"; }
incomplete='Mesh.SecondOrderIncomplete = 1;'

mesh -2 cube.geo -setnumber dimension 2 -order 10 -o square_order10.msh
mesh -2 cube.geo -setnumber dimension 2 -order 4 -string "$incomplete" -o square_order4_incomplete.msh
mesh -3 cube.geo -setnumber dimension 3 -order 6 -bin -o cube_order6.msh
mesh -3 cube.geo -setnumber dimension 3 -order 3 -string "$incomplete" -o cube_order3_incomplete.msh

for order in 1 2; do mesh -3 mixed.geo -format msh22 -order $order -o "mixed_order$order.msh"; done
mesh -3 mixed.geo -format msh22 -order 2 -string "$incomplete" -o mixed_order2_incomplete.msh
mesh -2 triangles.geo -format msh22 -order 2 -o triangles.msh

for format in 22 41; do
  mesh -3 bar.geo -format "msh$format" -o "bar_$format.msh"
  mesh -3 bar.geo -format "msh$format" -bin -o "bar_${format}_binary.msh"
  mesh -3 bar.geo -format "msh$format" -save_parametric -o "bar_${format}_parametric.msh"
  mesh -3 bar.geo -format "msh$format" -save_parametric -bin -o "bar_${format}_parametric_binary.msh"
  mesh -3 bar.geo -format "msh$format" -part 2 -o "bar_${format}_partitioned.msh"
  mesh -3 bar.geo -format "msh$format" -part 2 -part_split -o "bar_${format}_piece.msh"
  mesh -3 bar.geo -format "msh$format" -setnumber skin_only 1 -o "bar_${format}_skin.msh"
done
mesh -3 bar.geo -format msh40 -o bar_40.msh
