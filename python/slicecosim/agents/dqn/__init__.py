"""The deep Q-network. Its options module does not import torch."""
