# A user's project. It finds an installed hexfree, or fetches the one at HEXFREE_URL.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

if(HEXFREE_URL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  find_package(Kokkos REQUIRED)
  set(CMAKE_DISABLE_FIND_PACKAGE_Kokkos ON)  # So that hexfree fails if it looks for its own.
  include(FetchContent)
  FetchContent_Declare(hexfree GIT_REPOSITORY ${HEXFREE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(hexfree)
else()
  find_package(hexfree 0.1 REQUIRED)
endif()

add_executable(poisson poisson.cpp)
target_link_libraries(poisson PRIVATE hexfree::hexfree)

if(EXISTS ${PROJECT_SOURCE_DIR}/all_headers.cpp)
  add_library(all_headers OBJECT all_headers.cpp)
  target_link_libraries(all_headers PRIVATE hexfree::hexfree $<TARGET_NAME_IF_EXISTS:hexfree::petsc>)
endif()

if(EXISTS ${PROJECT_SOURCE_DIR}/modes.cpp)
  find_package(hexfree 0.1 REQUIRED COMPONENTS petsc slepc)
  add_executable(modes modes.cpp)
  target_link_libraries(modes PRIVATE hexfree::petsc)
endif()
