#pragma once

#include <netcdf.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include "fem/gmsh/test_files.hpp"

namespace hexfree::test {

/// The contents of a netCDF file, which a test may change before it writes them.
struct NetcdfContents {
  struct Variable {
    nc_type type = NC_INT;
    std::vector<std::string> dimensions;
    std::vector<double> values;  // They stay unwritten if there are none.
    std::string elem_type{};
  };

  std::map<std::string, std::size_t> dimensions;
  std::map<std::string, Variable> variables;

  /// `mode` is that of nc_create. Only rank 0 gets the bytes.
  std::string bytes(int mode = 0) const {
    if (world().rank() > 0) return "";
    const std::string path = scratch_file("written.exo");
    const auto expect_success = [](int status) { EXPECT_EQ(status, NC_NOERR) << nc_strerror(status); };
    int file = 0;
    expect_success(nc_create(path.c_str(), mode, &file));
    std::map<std::string, int> ids;
    for (const auto& [name, length] : dimensions) expect_success(nc_def_dim(file, name.c_str(), length, &ids[name]));
    for (const auto& [name, variable] : variables) {
      std::vector<int> shape;
      for (const std::string& dimension : variable.dimensions) shape.push_back(ids.at(dimension));
      expect_success(
          nc_def_var(file, name.c_str(), variable.type, static_cast<int>(shape.size()), shape.data(), &ids[name]));
      if (!variable.elem_type.empty())
        expect_success(
            nc_put_att_text(file, ids[name], "elem_type", variable.elem_type.size(), variable.elem_type.data()));
    }
    expect_success(nc_enddef(file));
    for (const auto& [name, variable] : variables) {
      if (variable.type == NC_CHAR)
        expect_success(
            nc_put_var_text(file, ids[name], std::string(variable.values.begin(), variable.values.end()).data()));
      else if (!variable.values.empty())
        expect_success(nc_put_var_double(file, ids[name], variable.values.data()));
    }
    expect_success(nc_close(file));
    std::ifstream in(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(in), {}};
  }

  /// Adds a block ("eb"), a side set ("ss") or a node set ("ns"). Returns its number, for the names of its variables.
  std::string add_group(const std::string& prefix, int id, std::string name) {
    const std::string count = prefix == "eb" ? "num_el_blk" : prefix == "ss" ? "num_side_sets" : "num_node_sets";
    dimensions["len_name"] = 33;
    name.resize(33, prefix == "ss" ? ' ' : '\0');
    variables.try_emplace(prefix + "_prop1", Variable{NC_INT, {count}, {}}).first->second.values.push_back(id);
    auto& letters =
        variables.try_emplace(prefix + "_names", Variable{NC_CHAR, {count, "len_name"}, {}}).first->second.values;
    letters.insert(letters.end(), name.begin(), name.end());
    return std::to_string(++dimensions[count]);
  }

  void add_block(int id, const std::string& name, const std::string& type, std::size_t width,
                 const std::vector<double>& nodes) {
    const std::string k = add_group("eb", id, name);
    dimensions["num_elem"] += dimensions["num_el_in_blk" + k] = nodes.size() / width;
    dimensions["num_nod_per_el" + k] = width;
    variables["connect" + k] = {NC_INT, {"num_el_in_blk" + k, "num_nod_per_el" + k}, nodes, type};
  }

  void add_side_set(int id, const std::string& name, const std::vector<double>& elements,
                    const std::vector<double>& sides) {
    const std::string k = add_group("ss", id, name);
    dimensions["num_side_ss" + k] = sides.size();
    variables["elem_ss" + k] = {NC_INT, {"num_side_ss" + k}, elements};
    variables["side_ss" + k] = {NC_INT, {"num_side_ss" + k}, sides};
  }

  void add_node_set(int id, const std::string& name, const std::vector<double>& nodes) {
    const std::string k = add_group("ns", id, name);
    dimensions["num_nod_ns" + k] = nodes.size();
    variables["node_ns" + k] = {NC_INT, {"num_nod_ns" + k}, nodes};
  }

  void set_nodes(int dim, const std::vector<Coordinates<3>>& nodes, nc_type type = NC_DOUBLE) {
    dimensions["num_dim"] = dim;
    dimensions["num_nodes"] = nodes.size();
    for (int d = 0; d < dim; ++d) {
      Variable& coordinates = variables[detail::join("coord", "xyz"[d])] = {type, {"num_nodes"}, {}};
      for (const Coordinates<3>& x : nodes) coordinates.values.push_back(x[d]);
    }
  }
};

}  // namespace hexfree::test
