#pragma once

#include <string>
#include <string_view>

namespace hexfree::detail::exodus {

/// Says why a classic netCDF file cannot be whole, or nothing. netCDF itself trusts the counts of a header, on which it
/// may crash or take all memory, and it gives zeros for data past the end of a file.
std::string fault_of_classic_file(std::string_view bytes);

}  // namespace hexfree::detail::exodus
