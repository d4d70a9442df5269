"""The agent protocol, which built-in and user agents share, and the general agents."""

from slicecosim.agents.protocol import Agent, Info, Learner, Task, Training

__all__ = ["Agent", "Info", "Learner", "Task", "Training"]
