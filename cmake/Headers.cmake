# Installs the headers that docs/cpp-api.md supports, and every header that they include.
set(pending_headers
    bridge/registry.h
    ran/backend.h
    ran/ran-kpis.h
    ran/scheduler.h
    ran/settings/layout.h
    ran/settings/mobility.h
    ran/settings/radio.h
    ran/settings/slices.h
    ran/slice-net-device.h
    traffic/traffic-settings.h)
set(installed_headers "")
while(pending_headers)
  list(POP_FRONT pending_headers header)
  if(NOT header IN_LIST installed_headers)
    list(APPEND installed_headers "${header}")
    set(path "${PROJECT_SOURCE_DIR}/ns3-scenarios/${header}")
    cmake_path(GET header PARENT_PATH directory)
    install(FILES "${path}" DESTINATION "slicecosim_native/include/${directory}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    file(STRINGS "${path}" includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(APPEND pending_headers ${includes})
  endif()
endwhile()
