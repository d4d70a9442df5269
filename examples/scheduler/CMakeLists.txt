cmake_minimum_required(VERSION 3.23)
project(scheduler LANGUAGES CXX)

find_package(slicecosim REQUIRED)
slicecosim_plugin(SOURCES scheduler.cc)
