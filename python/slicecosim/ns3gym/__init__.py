"""The ns3-gym protocol, in both directions."""

from slicecosim.ns3gym.client import Ns3GymEnv

__all__ = ["Ns3GymEnv"]
