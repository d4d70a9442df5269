#include "bridge/worker.h"

#include "bridge/description.h"
#include "bridge/episode.h"
#include "bridge/snapshot.h"

#include <zmq.hpp>

#include <chrono>

#include <optional>
#include <sched.h>
#include <unistd.h>
#include <utility>

namespace slicecosim
{
namespace
{

class Connection
{
  public:
    explicit Connection(const std::string& directory) : m_socket(m_context, zmq::socket_type::pair)
    {
        m_socket.set(zmq::sockopt::linger, 0);
        m_socket.connect("ipc://" + OpenShortPath(directory, kSocketName, m_directory));
        wire::Reply hello;
        hello.mutable_hello()->set_version(wire::VERSION);
        hello.mutable_hello()->set_ns3_version(SLICECOSIM_NS3_VERSION);
        Send(hello);
    }

    ~Connection()
    {
        close(m_directory);
    }

    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    void Send(const wire::Reply& reply)
    {
        zmq::message_t frame(reply.ByteSizeLong());
        reply.SerializeWithCachedSizesToArray(frame.data<uint8_t>());
        m_socket.send(frame, zmq::send_flags::none);
    }

    /// A wake-up from sleep costs more than a fast agent's step, so spin briefly before blocking,
    /// but only if the previous request arrived within the spin time.
    zmq::message_t Receive()
    {
        using Clock = std::chrono::steady_clock;
        const auto deadline = Clock::now() + std::chrono::microseconds(500);
        zmq::message_t frame;
        while (m_shouldSpin && Clock::now() < deadline)
        {
            if (m_socket.recv(frame, zmq::recv_flags::dontwait))
            {
                return frame;
            }
            sched_yield();
        }
        while (!m_socket.recv(frame))
        {
        }
        m_shouldSpin = Clock::now() < deadline;
        return frame;
    }

  private:
    zmq::context_t m_context;
    zmq::socket_t m_socket;
    int m_directory = -1;
    bool m_shouldSpin = true;
};

Settings CreateSettings(const wire::Selection& selection, SettingTexts overrides = {})
{
    InputTables tables;
    for (const auto& [name, message] : selection.tables())
    {
        const wire::Tensor& tensor = message.values();
        if (tensor.dtype() != wire::Tensor::FLOAT64 || tensor.shape_size() != 2 ||
            tensor.shape(1) == 0)
        {
            throw std::invalid_argument("the table of " + name + " is malformed");
        }
        InputTable& table = tables[name];
        table = {tensor.shape(1), std::vector<double>(tensor.data().size() / sizeof(double))};
        table.names.assign(message.names().begin(), message.names().end());
        std::copy_n(tensor.data().data(), table.values.size() * sizeof(double),
                    reinterpret_cast<char*>(table.values.data()));
    }
    overrides.insert(selection.settings().begin(), selection.settings().end());
    return Settings(std::move(overrides), std::move(tables));
}

class RequestHandler
{
  public:
    /// Answers requests until one asks for a snapshot, and returns its directory.
    std::string Serve(const std::string& directory)
    {
        Connection connection(directory);
        while (true)
        {
            const wire::Reply& reply = HandleRequest(connection.Receive());
            if (m_request.has_clone() && m_episode)
            {
                return m_request.clone().directory();
            }
            connection.Send(reply);
        }
    }

  private:
    const wire::Reply& HandleRequest(const zmq::message_t& frame)
    {
        try
        {
            if (!m_request.ParseFromArray(frame.data(), static_cast<int>(frame.size())))
            {
                throw std::invalid_argument("the request is malformed");
            }
            return Dispatch();
        }
        catch (const TableRequest& request)
        {
            m_reply.mutable_table_request()->set_key(request.key);
            m_reply.mutable_table_request()->set_reader(request.reader);
            return m_reply;
        }
        catch (const std::exception& error)
        {
            m_reply.mutable_failure()->set_message(error.what());
            m_reply.mutable_failure()->set_bad_input(dynamic_cast<const BadInput*>(&error) !=
                                                     nullptr);
            return m_reply;
        }
    }

    const wire::Reply& Dispatch()
    {
        switch (m_request.kind_case())
        {
        case wire::Request::kList:
            *m_reply.mutable_catalog() = ListScenarios(m_request.list().with_presets());
            return m_reply;
        case wire::Request::kDescribe: {
            Settings settings = CreateSettings(m_request.describe());
            const auto scenario = ConfigureScenario(m_request.describe().scenario(), settings);
            AcquireSimulator();
            *m_reply.mutable_description() = DescribeScenario(scenario, settings);
            return m_reply;
        }
        case wire::Request::kReset:
            Reset(m_request.reset());
            return m_stateReply;
        case wire::Request::kStep:
            Step(m_request.step());
            return m_stateReply;
        case wire::Request::kClone:
        case wire::Request::kResume:
            RequireEpisode();
            if (m_request.resume().has_seed())
            {
                RandomStreams::Reseed(m_request.resume().seed());
            }
            return m_stateReply;
        default:
            throw std::invalid_argument("the request kind is unknown");
        }
    }

    void AcquireSimulator()
    {
        if (std::exchange(m_simulatorUsed, true))
        {
            throw std::invalid_argument("a worker builds one simulation; start another worker");
        }
    }

    void Reset(const wire::Reset& reset)
    {
        AcquireSimulator();
        std::vector<ConfiguredScenario> scenarios;
        for (int index = 0; index < std::max(reset.overrides_size(), 1); ++index)
        {
            const auto& overrides = index < reset.overrides_size()
                                        ? reset.overrides(index)
                                        : wire::Reset::Overrides::default_instance();
            Settings settings = CreateSettings(
                reset.selection(), {overrides.settings().begin(), overrides.settings().end()});
            scenarios.push_back(ConfigureScenario(reset.selection().scenario(), settings));
        }
        m_episode.emplace(std::move(scenarios),
                          std::vector<uint64_t>(reset.seeds().begin(), reset.seeds().end()),
                          *m_stateReply.mutable_state());
    }

    Episode& RequireEpisode()
    {
        if (!m_episode)
        {
            throw std::invalid_argument("no episode is running");
        }
        return *m_episode;
    }

    void Step(const wire::Step& step)
    {
        Episode& episode = RequireEpisode();
        episode.Step(step.actions());
        if (episode.HasEnded())
        {
            m_episode.reset();
        }
    }

    wire::Request m_request;
    wire::Reply m_reply;
    wire::Reply m_stateReply;
    std::optional<Episode> m_episode;
    bool m_simulatorUsed = false;
};

} // namespace

void ServeRequests(const std::string& directory)
{
    // A worker ends by SIGKILL, so what a scenario prints must not wait in a buffer.
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    RequestHandler handler;
    for (std::string next = directory;;)
    {
        next = ForkSnapshot(handler.Serve(next));
    }
}

} // namespace slicecosim
