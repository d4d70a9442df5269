add_executable(stock-lte EXCLUDE_FROM_ALL stock-lte.cc)
target_link_libraries(stock-lte PRIVATE options ns3)
ns3_link(stock-lte applications)
