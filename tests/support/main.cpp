#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include <hexfree/core/context.hpp>

#include "support/testing.hpp"

namespace hexfree::test {
namespace {

std::optional<Context> world_context;
std::optional<Context> self_context;
std::filesystem::path scratch_folder;

}  // namespace

const Context& world() { return *world_context; }

const Context& self() { return *self_context; }

std::string data_file(const std::string& name) {
  const char* folder = std::getenv("HEXFREE_TEST_DATA");
  return std::filesystem::path(folder != nullptr ? folder : HEXFREE_TEST_DATA) / name;
}

std::string scratch_file(const std::string& name) { return scratch_folder / name; }

}  // namespace hexfree::test

int main(int argc, char** argv) {
  using namespace hexfree::test;
  const hexfree::ScopeGuard guard(argc, argv);
  testing::InitGoogleMock(&argc, argv);
  world_context.emplace(MPI_COMM_WORLD);
  self_context.emplace(MPI_COMM_SELF);
  const int id = world().communicator().max(getpid());
  scratch_folder = std::filesystem::temp_directory_path() / ("hexfree-test-" + std::to_string(id));
  std::filesystem::create_directories(scratch_folder);

  const int status = world().communicator().max(RUN_ALL_TESTS());

  if (world().rank() == 0) std::filesystem::remove_all(scratch_folder);
  world_context.reset();
  self_context.reset();
  return status;
}
