#pragma once

namespace hexfree::petsc {

/// What is done with borrowed entries. Where they must be copied, it saves the copy that is not needed.
enum class Use {
  read,       ///< They stay as they are.
  write,      ///< All are overwritten, and none is read before that.
  read_write  ///< Both.
};

}  // namespace hexfree::petsc
