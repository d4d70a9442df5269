# Finds ns-3 under NS3_ROOT, or the system's if that is empty. Defines the target ns3, the function
# ns3_link, NS3_VERSION, and the C++ standard that the headers need.
# The packages' own CMake and pkg-config files carry stray paths, so this looks for the files.
if(NS3_ROOT)
  find_path(ns3_include_directory ns3/core-module.h NO_CACHE NO_DEFAULT_PATH
            PATHS "${NS3_ROOT}/include" "${NS3_ROOT}/build/include")
  file(GLOB core_libraries "${ns3_include_directory}/../lib*/libns3*-core*.so")
  if(NOT (ns3_include_directory AND core_libraries))
    message(FATAL_ERROR "NS3_ROOT=${NS3_ROOT} has no built ns-3. Run `./ns3 build` there.")
  endif()
  # A tree keeps the libraries of earlier versions and build profiles.
  list(GET core_libraries 0 ns3_core_library)
  foreach(library IN LISTS core_libraries)
    if("${library}" IS_NEWER_THAN "${ns3_core_library}")
      set(ns3_core_library "${library}")
    endif()
  endforeach()
  cmake_path(NORMAL_PATH ns3_core_library)
else()
  find_path(ns3_include_directory ns3/core-module.h NO_CACHE)
  find_library(ns3_core_library ns3-core NO_CACHE)
  if(NOT (ns3_include_directory AND ns3_core_library))
    message(FATAL_ERROR "ns-3 was not found. Run `apt-get install libns3-dev`, or set NS3_ROOT.")
  endif()
endif()

add_library(ns3 INTERFACE)
target_include_directories(ns3 SYSTEM INTERFACE "${ns3_include_directory}")
# The config-store module of PyPI's ns3 wheel refers to GTK without linking it. Nothing calls it.
target_link_options(ns3 INTERFACE -Wl,--allow-shlib-undefined)

# Links a target, and whatever uses it, to these ns-3 modules in the build profile of the core.
function(ns3_link target)
  foreach(module IN LISTS ARGN)
    # Debian names a library like libns3-core.so, and ns-3 itself like libns3.43-core-default.so.
    string(REGEX REPLACE "-core([^/]*)$" "-${module}\\1" library "${ns3_core_library}")
    if(NOT EXISTS "${library}")
      message(FATAL_ERROR "The ns-3 module ${module} is not built: ${library} does not exist.")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES "${library}")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${library}")
  endforeach()
endfunction()
ns3_link(ns3 core)

file(REAL_PATH "${ns3_core_library}" core_library)
if(core_library MATCHES "(libns3\\.|\\.so\\.)([0-9]+)[^/]*$")
  set(NS3_VERSION "3.${CMAKE_MATCH_2}")
else()
  set(NS3_VERSION "3-dev")
endif()
# The headers of 3.37 fail under C++20. Those from 3.41 on need it, and from 3.46 on C++23.
if(NS3_VERSION STREQUAL "3-dev" OR NS3_VERSION VERSION_GREATER_EQUAL 3.46)
  set(CMAKE_CXX_STANDARD 23)
elseif(NS3_VERSION VERSION_GREATER_EQUAL 3.41)
  set(CMAKE_CXX_STANDARD 20)
else()
  set(CMAKE_CXX_STANDARD 17)
endif()
message(STATUS "Found ns-3: ${core_library} (${NS3_VERSION}, C++${CMAKE_CXX_STANDARD})")
