cmake_minimum_required(VERSION 3.23)
project(my_scenario LANGUAGES CXX)

find_package(slicecosim REQUIRED)
# Add further files, and ns-3 modules as in: NS3_MODULES internet applications
slicecosim_plugin(SOURCES scenario.cc)
