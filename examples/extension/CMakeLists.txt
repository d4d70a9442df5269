cmake_minimum_required(VERSION 3.23)
project(hotspot LANGUAGES CXX)

find_package(slicecosim REQUIRED)
slicecosim_plugin(SOURCES hotspot.cc fluid.cc)
