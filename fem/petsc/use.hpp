#pragma once

namespace hexfree::petsc {

/// @addtogroup petsc
/// @{

/// How the entries that AsVec or AsVector lends are used. Where they must be copied, this saves the copy that is not
/// needed.
enum class Use {
  read,       ///< The entries are read, and not changed.
  write,      ///< All entries are overwritten, and none is read before that.
  read_write  ///< The entries are read and changed.
};

/// @}

}  // namespace hexfree::petsc
