// The supervisor: a warm process that has run no simulation and holds no ZeroMQ context, so that
// every worker forked from it starts from the same clean ns-3 state.
//
// The arguments are plugins: libraries that register further scenarios, schedulers or traffic.
// Standard input carries NUL-terminated directory names. Each one replaces the worker with a new
// one that connects to the socket there. An empty name or the end of the input ends both processes.
#include "bridge/snapshot.h"
#include "bridge/worker.h"

#include <ns3/rng-stream.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <dlfcn.h>
#include <iostream>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <unistd.h>

namespace
{

using slicecosim::CheckSystemCall;

class Supervisor
{
  public:
    Supervisor()
    {
        std::signal(SIGCHLD, SIG_DFL);    // an inherited SIG_IGN would hide the worker's exit
        prctl(PR_SET_CHILD_SUBREAPER, 1); // snapshots outlive their workers, and init may not reap
        sigemptyset(&m_childSignal);
        sigaddset(&m_childSignal, SIGCHLD);
        sigprocmask(SIG_BLOCK, &m_childSignal, nullptr);
        m_childEvents = CheckSystemCall(signalfd(-1, &m_childSignal, SFD_CLOEXEC), "signalfd");
    }

    /// Returns 0 on a stop command, or the exit status of a worker that exited, in the shell's
    /// convention.
    int Run()
    {
        std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN, 0}, {m_childEvents, POLLIN, 0}}};
        while (true)
        {
            if (poll(sources.data(), sources.size(), -1) <= 0)
            {
                continue;
            }
            if (sources[0].revents != 0 && !ReadCommands())
            {
                StopWorker();
                return 0;
            }
            if (sources[1].revents != 0)
            {
                signalfd_siginfo event{};
                int status = 0;
                CheckSystemCall(static_cast<int>(read(m_childEvents, &event, sizeof event)),
                                "read");
                for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;)
                {
                    if (child == m_worker)
                    {
                        return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
                    }
                }
            }
        }
    }

    /// Python removes the directory once the worker has connected, unless it was killed first.
    void RemoveDirectory() const
    {
        if (!m_directory.empty())
        {
            unlink((m_directory + "/" + slicecosim::kSocketName).c_str());
            rmdir(m_directory.c_str());
        }
    }

  private:
    bool ReadCommands()
    {
        std::array<char, 4096> buffer{};
        const ssize_t size = read(STDIN_FILENO, buffer.data(), buffer.size());
        if (size <= 0)
        {
            return false;
        }
        m_input.append(buffer.data(), static_cast<size_t>(size));
        for (size_t end = 0; (end = m_input.find('\0')) != std::string::npos;)
        {
            if (end == 0)
            {
                return false;
            }
            m_directory = m_input.substr(0, end);
            m_input.erase(0, end + 1);
            StopWorker();
            StartWorker();
        }
        return true;
    }

    void StartWorker()
    {
        const pid_t supervisor = getpid();
        m_worker = CheckSystemCall(fork(), "fork");
        if (m_worker != 0)
        {
            return;
        }
        // The death signal follows the parent *thread*; the supervisor has only one.
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != supervisor)
        {
            std::_Exit(EXIT_FAILURE);
        }
        close(m_childEvents);
        sigprocmask(SIG_UNBLOCK, &m_childSignal, nullptr);
        slicecosim::ServeRequests(m_directory);
    }

    void StopWorker()
    {
        if (m_worker != 0)
        {
            kill(m_worker, SIGKILL);
            waitpid(m_worker, nullptr, 0);
            m_worker = 0;
        }
    }

    sigset_t m_childSignal{};
    int m_childEvents = -1;
    pid_t m_worker = 0;
    std::string m_input;
    std::string m_directory;
};

} // namespace

int main(int argumentCount, char** arguments)
{
    try
    {
        for (int index = 1; index < argumentCount; ++index)
        {
            if (dlopen(arguments[index], RTLD_NOW | RTLD_GLOBAL) == nullptr)
            {
                throw std::runtime_error(dlerror());
            }
        }
        // ns-3 spends 10 ms on tables for its first random stream; let the workers inherit them.
        const ns3::RngStream warmUp(1, 1, 1);
        Supervisor supervisor;
        const int status = supervisor.Run();
        supervisor.RemoveDirectory();
        return status;
    }
    catch (const std::exception& error)
    {
        std::cerr << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
