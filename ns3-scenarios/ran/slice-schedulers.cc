#include "ran/slice-schedulers.h"

#include <ns3/object-factory.h>

namespace slicecosim
{

SliceSchedulers::SliceSchedulers(const NetworkSpec& network,
                                 uint32_t cell,
                                 Direction direction,
                                 const std::vector<float>& weights)
    : m_cell(cell),
      m_direction(direction),
      m_weights(weights),
      m_selected(network.slices.size()),
      m_instances(network.slices.size())
{
    for (uint32_t slice = 0; slice < network.slices.size(); ++slice)
    {
        Select(slice, network.slices[slice].scheduler.value_or(network.radio.scheduler));
    }
}

void SliceSchedulers::Select(uint32_t slice, const std::string& type)
{
    ns3::Ptr<Scheduler>& instance = m_instances.at(slice)[type];
    if (!instance)
    {
        instance = ns3::ObjectFactory(type).Create<Scheduler>();
    }
    Scheduler* scheduler = ns3::PeekPointer(instance);
    Selection& selection = m_selected[slice] = {scheduler, scheduler->SplitsSlots()};
    const auto selectIf = [&](auto* builtIn) {
        if (builtIn != nullptr)
        {
            selection.scheduler = builtIn;
        }
    };
    selectIf(dynamic_cast<const ProportionalFairScheduler*>(scheduler));
    selectIf(dynamic_cast<const RoundRobinScheduler*>(scheduler));
    selectIf(dynamic_cast<const DeadlineScheduler*>(scheduler));
}

} // namespace slicecosim
