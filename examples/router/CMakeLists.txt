cmake_minimum_required(VERSION 3.23)
project(router LANGUAGES CXX)

find_package(slicecosim REQUIRED)
slicecosim_plugin(SOURCES router.cc NS3_MODULES applications internet point-to-point traffic-control)
