cmake_minimum_required(VERSION 3.23)
project(slicecosim LANGUAGES CXX)

option(SLICECOSIM_TESTS "Build the C++ tests and the programs that the Python tests call" OFF)
option(SLICECOSIM_WERROR "Treat compiler warnings as errors" OFF)
option(SLICECOSIM_SDK "Install the headers and the CMake package that plugins build against" ON)
set(NS3_ROOT "" CACHE PATH "A built ns-3 source tree or an install prefix; empty means the system's")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Link-time optimization inlines the slot loop across translation units.
include(CheckIPOSupported)
check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)

include(cmake/Ns3.cmake)
ns3_link(ns3 antenna network mobility propagation spectrum internet point-to-point lte)
include(cmake/Wire.cmake)

add_library(options INTERFACE)
target_compile_options(options INTERFACE -Wall -Wextra -Wshadow -fno-math-errno
                                         $<$<BOOL:${SLICECOSIM_WERROR}>:-Werror>)

# Shared, so that a user's plugin registers with the same scenarios and schedulers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ns3-scenarios/*.cc)
set(main "${PROJECT_SOURCE_DIR}/ns3-scenarios/bridge/main.cc")
list(REMOVE_ITEM sources "${main}")
add_library(slicecosim SHARED ${sources})
# Each directory is one translation unit, because parsing ns-3's headers dominates the build.
# A directory can therefore have only one NS_LOG_COMPONENT_DEFINE.
set_target_properties(slicecosim PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" directory "${source}")
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${directory}")
endforeach()
target_include_directories(slicecosim PUBLIC ns3-scenarios)
target_compile_definitions(slicecosim PRIVATE NS3_LOG_ENABLE SLICECOSIM_NS3_VERSION="${NS3_VERSION}")
# The last two let marked loops vectorize; neither changes any other result.
target_compile_options(slicecosim PRIVATE -fno-semantic-interposition -fopenmp-simd -fno-trapping-math)
target_link_options(slicecosim PRIVATE -Wl,-Bsymbolic-functions
                                       $<$<BOOL:${SLICECOSIM_WERROR}>:-Werror=odr>)
target_link_libraries(slicecosim PUBLIC options ns3 PRIVATE wire)

add_executable(slicecosim-sim "${main}")
target_link_libraries(slicecosim-sim PRIVATE slicecosim ${CMAKE_DL_LIBS})
set_target_properties(slicecosim-sim PROPERTIES INSTALL_RPATH "$ORIGIN")

# The build output is a separate Python package, slicecosim_native.
file(TOUCH "${WIRE_DIR}/__init__.py" "${WIRE_DIR}/py.typed")
install(TARGETS slicecosim-sim slicecosim DESTINATION slicecosim_native)
install(DIRECTORY "${WIRE_DIR}/" DESTINATION slicecosim_native FILES_MATCHING PATTERN "*.py*"
        PATTERN py.typed)
if(SLICECOSIM_SDK)
  configure_file(cmake/slicecosimConfig.cmake.in slicecosimConfig.cmake @ONLY)
  install(FILES cmake/Ns3.cmake "${PROJECT_BINARY_DIR}/slicecosimConfig.cmake"
          DESTINATION slicecosim_native/cmake)
  include(cmake/Headers.cmake)
endif()

if(SLICECOSIM_TESTS)
  add_subdirectory(benchmarks)
  add_subdirectory(tests/cpp)
endif()
