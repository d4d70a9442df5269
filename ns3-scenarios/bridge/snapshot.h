#pragma once

#include <string>

namespace slicecosim
{

/// The name of Python's Unix stream socket within the private directory. A process that connects
/// to it exits when Python closes the connection.
constexpr const char* kLifelineName = "lifeline";

/// Forks a paused copy of this process, which connects to the lifeline in `directory`. For each
/// NUL-terminated directory that it reads there, the copy forks a process that returns from this
/// call. The caller must have no ZeroMQ context, because its threads would not survive.
/// \return the directory of the ZeroMQ socket to connect to: `directory` in the original process.
std::string ForkSnapshot(const std::string& directory);

/// Returns a path to `name` in `directory` that fits a socket address. `descriptor` receives the
/// descriptor that the path needs.
std::string OpenShortPath(const std::string& directory, const char* name, int& descriptor);

/// Returns `result`. \throws std::system_error if it is negative.
int CheckSystemCall(int result, const char* call);

} // namespace slicecosim
