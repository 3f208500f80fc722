#include <hexfree/fem/petsc/detail/default_options.hpp>

#include <petscoptions.h>

#include <algorithm>
#include <memory>
#include <type_traits>

#include <hexfree/core/error.hpp>

namespace hexfree::detail {

DefaultOptions::DefaultOptions(const PetscCalls& check, const std::string& prefix, const std::string& ours,
                               const std::string& given) {
  if (const auto first = given.find_first_not_of(" \t\n"); first != std::string::npos && given[first] != '-')
    throw Error(check.function(), "the options are '", given, "', but each name needs a dash, as in '-ksp_type cg'.");
  add(check, prefix, given, true);
  add(check, prefix, ours, false);
}

void DefaultOptions::add(const PetscCalls& check, const std::string& prefix, const std::string& text, bool is_given) {
  const auto destroy = [](PetscOptions options) { static_cast<void>(PetscOptionsDestroy(&options)); };
  PetscOptions parsed = nullptr;
  check(PetscOptionsCreate(&parsed));
  const std::unique_ptr<std::remove_pointer_t<PetscOptions>, decltype(destroy)> owner(parsed, destroy);
  std::string line = text;
  for (char& letter : line) letter = letter == '\n' || letter == '\t' ? ' ' : letter;  // PETSc splits at spaces only.
  check(PetscOptionsInsertString(parsed, line.c_str()));
  PetscInt count = 0;
  char** names = nullptr;
  char** values = nullptr;
  check(PetscOptionsLeftGet(parsed, &count, &names, &values));
  for (PetscInt k = 0; k < count; ++k) {
    const std::string name = "-" + prefix + names[k];
    if (std::none_of(options_.begin(), options_.end(), [&](const Option& earlier) { return earlier.name == name; }))
      options_.push_back({name, values[k] != nullptr ? values[k] : "", is_given});
  }
  check(PetscOptionsLeftRestore(parsed, &count, &names, &values));
}

void DefaultOptions::during(const PetscCalls& check, const std::function<void()>& work) {
  const auto remove = [](std::vector<Option*>* set) {
    for (Option* option : *set) {
      PetscBool is_used = PETSC_FALSE;
      if (PetscOptionsUsed(nullptr, option->name.c_str() + 1, &is_used) == 0 && is_used == PETSC_TRUE)
        option->wants_note = false;
      static_cast<void>(PetscOptionsClearValue(nullptr, option->name.c_str()));
    }
  };
  std::vector<Option*> set;
  const std::unique_ptr<std::vector<Option*>, decltype(remove)> removal(&set, remove);
  for (Option& option : options_) {
    PetscBool is_there = PETSC_FALSE;
    check(PetscOptionsHasName(nullptr, nullptr, option.name.c_str(), &is_there));
    if (is_there == PETSC_TRUE) {
      option.wants_note = false;
      continue;
    }
    check(PetscOptionsSetValue(nullptr, option.name.c_str(), option.value.c_str()));
    set.push_back(&option);
  }
  work();
}

std::vector<std::string> DefaultOptions::notes() const {
  std::vector<std::string> result;
  for (const Option& option : options_)
    if (option.wants_note)
      result.push_back("PETSc has not read the option " + option.name +
                       ". It may be misspelt, or belong to a method that is not in use.");
  return result;
}

}  // namespace hexfree::detail
