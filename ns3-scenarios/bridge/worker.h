#pragma once

#include <string>

namespace slicecosim
{

/// The name of Python's ZeroMQ socket within the private directory.
constexpr const char* kSocketName = "socket";

/// Connects to the socket in `directory` and answers requests until the process is killed.
[[noreturn]] void ServeRequests(const std::string& directory);

} // namespace slicecosim
