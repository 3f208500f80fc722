#pragma once

#include <functional>
#include <string>
#include <vector>

#include <hexfree/fem/petsc/detail/calls.hpp>

namespace hexfree::detail {

/// Options of one solver, which yield to those that PETSc's database already has, as from the command line.
/// PETSc's inner solvers read only that one database, and as late as their first solve. So the options stand in it
/// during each call, and are gone between calls.
class DefaultOptions {
 public:
  DefaultOptions() = default;
  /// `given` is the user's text, which overrides the library's. Both are without the prefix.
  DefaultOptions(const PetscCalls& check, const std::string& prefix, const std::string& ours, const std::string& given);

  void during(const PetscCalls& check, const std::function<void()>& work);

  /// A sentence for each of the user's options that PETSc has not read so far.
  std::vector<std::string> notes() const;

 private:
  struct Option {
    std::string name;  // With its dash and the prefix.
    std::string value;
    bool wants_note;
  };

  void add(const PetscCalls& check, const std::string& prefix, const std::string& text, bool is_given);

  std::vector<Option> options_;  // The user's first.
};

}  // namespace hexfree::detail
