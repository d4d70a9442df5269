# Defines the target wire: ZeroMQ, and the code that protoc generates from proto/ into WIRE_DIR.

# A conda environment brings its own protoc and protobuf, which clash with the system's.
list(APPEND CMAKE_IGNORE_PREFIX_PATH $ENV{CONDA_PREFIX})
find_library(ZMQ_LIBRARY zmq)
find_path(CPPZMQ_INCLUDE_DIR zmq.hpp)
find_library(PROTOBUF_LITE_LIBRARY protobuf-lite)
find_path(PROTOBUF_INCLUDE_DIR google/protobuf/message_lite.h)
# The generated code fits only the headers of the same release, so take the protoc beside them.
find_program(PROTOC protoc PATHS "${PROTOBUF_INCLUDE_DIR}/../bin" NO_DEFAULT_PATH)
if(NOT (ZMQ_LIBRARY AND CPPZMQ_INCLUDE_DIR AND PROTOBUF_LITE_LIBRARY AND PROTOC))
  message(FATAL_ERROR "ZeroMQ or protobuf was not found. Run "
                      "`apt-get install cppzmq-dev libprotobuf-dev protobuf-compiler`.")
endif()

set(WIRE_DIR "${PROJECT_BINARY_DIR}/wire")
file(MAKE_DIRECTORY "${WIRE_DIR}")
add_custom_command(
  OUTPUT "${WIRE_DIR}/wire.pb.cc" "${WIRE_DIR}/wire.pb.h" "${WIRE_DIR}/wire_pb2.py"
         "${WIRE_DIR}/wire_pb2.pyi"
  COMMAND "${PROTOC}" --proto_path=. "--cpp_out=lite:${WIRE_DIR}" "--python_out=${WIRE_DIR}"
          "--pyi_out=${WIRE_DIR}" wire.proto
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/proto"
  DEPENDS "${PROJECT_SOURCE_DIR}/proto/wire.proto"
  VERBATIM)

add_custom_command(
  OUTPUT "${WIRE_DIR}/ns3gym_pb2.py"
  COMMAND "${PROTOC}" --proto_path=. "--proto_path=${PROTOBUF_INCLUDE_DIR}"
          "--python_out=${WIRE_DIR}" "--pyi_out=${WIRE_DIR}" ns3gym.proto
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/proto"
  DEPENDS "${PROJECT_SOURCE_DIR}/proto/ns3gym.proto"
  VERBATIM)
add_custom_target(ns3gym-messages ALL DEPENDS "${WIRE_DIR}/ns3gym_pb2.py")

add_library(wire STATIC "${WIRE_DIR}/wire.pb.cc")
target_include_directories(wire SYSTEM PUBLIC "${WIRE_DIR}" "${PROTOBUF_INCLUDE_DIR}"
                                              "${CPPZMQ_INCLUDE_DIR}")
target_link_libraries(wire PUBLIC "${PROTOBUF_LITE_LIBRARY}" "${ZMQ_LIBRARY}")
