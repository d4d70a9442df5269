#pragma once

#include "core/settings.h"
#include "ran/network-spec.h"

namespace slicecosim
{

class Ran;

/// What a back end may support beyond the slice policy.
enum class RanFeature
{
    Channels, ///< it has a Deployment, and counts each user's delivered bits
    CellBias,
    CellPower,
    Schedulers,      ///< Ran::SetScheduler and Ran::SetUserWeight
    SliceScheduling, ///< RadioSpec::sliceScheduling
    SlotTrace
};

/// The settings and limits of one fidelity, and the factory of its Ran.
///
/// A subclass declares its keys in a constructor that takes `Settings&`. Every registered back end
/// is constructed, so its keys stay valid when a run trains at one fidelity and evaluates at
/// another. The other functions are called only on the selected back end.
class RanBackend
{
  public:
    virtual ~RanBackend() = default;

    /// Whether the Ran simulates packets, so that packet counts and delays are KPIs.
    virtual bool CarriesPackets() const = 0;
    /// Creates the Ran of one replica. `network` outlives it.
    virtual ns3::Ptr<Ran> CreateRan(const NetworkSpec& network, RandomStreams& streams) const = 0;
    /// Called by CheckSize.
    /// \return the number of replicas of `network` that one process can hold.
    /// \throws BadInput if the back end cannot simulate `network`.
    virtual uint32_t CheckLimits(const NetworkSpec& network) const = 0;

    /// Calls Settings::Fix or Settings::Imply for `radio.` and `uplink.` keys, before they are
    /// declared. `numerologyKey` is the key under which the scenario declares the numerology.
    virtual void ConstrainRadio(Settings& /*settings*/, const std::string& /*numerologyKey*/) const
    {
    }

    /// \throws BadInput if the back end cannot apply the declared `radio.` and `uplink.` values.
    virtual void CheckRadio(const RadioSpec& /*radio*/) const
    {
    }

    /// Returns the supported channel bandwidth that replaces a scenario's default of `mhz`.
    virtual uint32_t SelectDefaultBandwidthMhz(uint32_t mhz) const
    {
        return mhz;
    }

    /// Called once `PREFIX.bandwidth_mhz` is declared as `mhz`, to fix the carrier's other keys.
    /// \throws BadInput if the bandwidth is not supported.
    virtual void ConstrainCarrier(Settings& /*settings*/,
                                  const std::string& /*prefix*/,
                                  uint32_t /*mhz*/) const
    {
    }

    /// Called by DeclareSliceRadio, to fix the keys of the slice `name` before they are declared.
    virtual void ConstrainSlice(Settings& /*settings*/, const std::string& /*name*/) const
    {
    }

    virtual bool Supports(const NetworkSpec& /*network*/, RanFeature /*feature*/) const
    {
        return false;
    }

    /// Whether `radio.layers` may exceed 1. A scenario may derive its nominal capacity from this.
    virtual bool SupportsSpatialMultiplexing() const
    {
        return true;
    }
};

struct BackendType
{
    std::string help;
    std::function<std::shared_ptr<const RanBackend>(Settings&)> configure;
};

/// Returns the choices of `fidelity`, by name.
std::map<std::string, BackendType>& GetBackendTypes();

/// A static instance makes the RanBackend `Type` available as `fidelity=NAME`.
template <typename Type>
struct BackendRegistration
{
    BackendRegistration(const char* name, const char* help)
    {
        GetBackendTypes()[name] = {
            help, [](Settings& settings) { return std::make_shared<Type>(settings); }};
    }
};

/// Declares `fidelity` and the keys of every back end, and sets `network.backend`.
void DeclareBackend(Settings& settings, NetworkSpec& network);

/// \throws BadInput, which starts with `setting`, unless the network's back end has `feature`.
void RequireFeature(const NetworkSpec& network, RanFeature feature, const std::string& setting);

/// \throws BadInput if `count` exceeds `limit`. `description` says what is counted, in the plural.
void CheckLimit(size_t count, size_t limit, const std::string& description);

} // namespace slicecosim
