#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// Mirrors the trees of negative orientation in x, and returns how many there were.
/// Throws an Error of `function` for a tangled or flat tree, which `name` describes from its global number.
GlobalIndex orient_trees(std::string_view function, Trees& trees, const std::function<std::string(GlobalIndex)>& name);

}  // namespace hexfree::detail
