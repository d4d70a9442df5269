#include "bridge/snapshot.h"

#include <algorithm>
#include <csignal>
#include <fcntl.h>
#include <iostream>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <system_error>
#include <thread>
#include <unistd.h>
#include <vector>

namespace slicecosim
{
namespace
{

/// Replaces the standard streams with the lifeline, which also closes the parent's.
void ConnectLifeline(const std::string& directory)
{
    int descriptor = -1;
    sockaddr_un address{AF_UNIX, {}};
    OpenShortPath(directory, kLifelineName, descriptor)
        .copy(address.sun_path, sizeof address.sun_path - 1);
    const int lifeline = CheckSystemCall(socket(AF_UNIX, SOCK_STREAM, 0), "socket");
    CheckSystemCall(connect(lifeline, reinterpret_cast<sockaddr*>(&address), sizeof address),
                    "connect");
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    {
        CheckSystemCall(dup2(lifeline, stream), "dup2");
    }
    close(lifeline);
    close(descriptor);
}

/// Returns the next directory from the lifeline, or exits when it closes.
std::string ReadDirectory()
{
    std::string directory;
    for (char letter = 0;; directory += letter)
    {
        if (TEMP_FAILURE_RETRY(read(STDIN_FILENO, &letter, 1)) != 1)
        {
            std::_Exit(EXIT_SUCCESS);
        }
        if (letter == '\0')
        {
            return directory;
        }
    }
}

/// Returns only in the restored processes.
std::string ServeRestores(const std::string& directory)
{
    ConnectLifeline(directory);
    std::signal(SIGCHLD, SIG_IGN); // restored processes leave no zombie
    while (true)
    {
        std::string target = ReadDirectory();
        if (CheckSystemCall(fork(), "fork") == 0)
        {
            std::signal(SIGCHLD, SIG_DFL);
            ConnectLifeline(target);
            std::thread(ReadDirectory).detach(); // exits even in the middle of a step
            return target;
        }
    }
}

} // namespace

int CheckSystemCall(int result, const char* call)
{
    if (result < 0)
    {
        throw std::system_error(errno, std::generic_category(), call);
    }
    return result;
}

std::string OpenShortPath(const std::string& directory, const char* name, int& descriptor)
{
    descriptor = CheckSystemCall(open(directory.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), "open");
    return "/proc/self/fd/" + std::to_string(descriptor) + "/" + name;
}

std::string ForkSnapshot(const std::string& directory)
{
    static std::vector<pid_t> copies;
    const auto hasExited = [](pid_t copy) { return waitpid(copy, nullptr, WNOHANG) != 0; };
    copies.erase(std::remove_if(copies.begin(), copies.end(), hasExited), copies.end());
    std::fflush(nullptr); // or each copy would write the buffered output again
    if (const pid_t copy = CheckSystemCall(fork(), "fork"); copy != 0)
    {
        copies.push_back(copy);
        return directory;
    }
    copies.clear();
    try
    {
        return ServeRestores(directory);
    }
    catch (const std::exception& error)
    {
        std::cerr << error.what() << '\n';
        std::_Exit(EXIT_FAILURE);
    }
}

} // namespace slicecosim
