#include "ran/channel/building.h"

#include "ran/channel/decibels.h"

namespace slicecosim
{

Building Building::Draw(const NetworkSpec& network, uint32_t user, FastRandom& random)
{
    const UserSpec& spec = network.users[user];
    Building building;
    building.isIndoor = random.Uniform() < network.slices[spec.slice].indoorFraction.value_or(
                                               network.radio.indoorFraction);
    if (!building.isIndoor)
    {
        return building;
    }
    const bool isRural = network.cells[spec.cell].channel == ChannelModel::Rma;
    building.hasHighLoss = !isRural && random.Uniform() < network.radio.highLossFraction;
    building.depthM = (isRural ? 10 : 25) * std::min({random.Uniform(), random.Uniform()});
    building.heightM += isRural ? 0 : 3 * random.UniformInteger(4 + random.UniformInteger(5));
    building.deviationDb = (building.hasHighLoss ? 6.5 : 4.4) * random.Normal(INFINITY);
    return building;
}

/// TR 38.901 tables 7.4.3-1 and 7.4.3-2.
double Building::ComputeLossDb(double frequencyHz) const
{
    if (!isIndoor)
    {
        return 0;
    }
    const double ghz = frequencyHz / 1e9;
    const double concrete = FromDb(-5 - 4 * ghz);
    const double wall = hasHighLoss ? 0.7 * FromDb(-23 - 0.3 * ghz) + 0.3 * concrete
                                    : 0.3 * FromDb(-2 - 0.2 * ghz) + 0.7 * concrete;
    return 5 - ToDb(static_cast<float>(wall)) + 0.5 * depthM + deviationDb;
}

} // namespace slicecosim
