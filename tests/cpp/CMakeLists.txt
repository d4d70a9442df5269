find_package(GTest REQUIRED)

file(GLOB unit_tests CONFIGURE_DEPENDS *-test.cc)
add_executable(unit-tests EXCLUDE_FROM_ALL ${unit_tests})
target_link_libraries(unit-tests PRIVATE slicecosim GTest::gtest_main)

# A plugin with the scenarios that the Python tests use to exercise the C++.
file(GLOB test_scenarios CONFIGURE_DEPENDS scenarios/*.cc)
add_library(test-scenarios MODULE EXCLUDE_FROM_ALL ${test_scenarios})
target_link_libraries(test-scenarios PRIVATE slicecosim)
ns3_link(test-scenarios applications flow-monitor)

add_custom_target(test-programs DEPENDS unit-tests test-scenarios)
