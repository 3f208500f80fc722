#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include <hexfree/core/error.hpp>

namespace hexfree {
class Context;
}

namespace hexfree::test {

/// All ranks, on the default instance.
const Context& world();

/// This rank alone.
const Context& self();

/// The path of a file in tests/data. The variable HEXFREE_TEST_DATA overrides the folder.
std::string data_file(const std::string& name);

/// A path in a folder that all ranks share and that is removed after the tests.
std::string scratch_file(const std::string& name);

/// The message of the Error that `work` throws, or "no error".
template <class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace hexfree::test
