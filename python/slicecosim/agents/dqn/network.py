"""The Q-network."""

import itertools

import torch
from torch import nn

from slicecosim.agents.dqn.options import DqnOptions

_ACTIVATIONS = {"relu": torch.relu, "sigmoid": torch.sigmoid, "tanh": torch.tanh}


class QNetwork(nn.Module):
    """A multilayer perceptron from a flat observation to the Q-value of each action."""

    def __init__(self, input_size: int, action_count: int, options: DqnOptions) -> None:
        super().__init__()
        self.input_size, self.action_count = input_size, action_count
        sizes = [input_size, *options.hidden, action_count + 1 if options.dueling else action_count]
        layers = [nn.Linear(*pair) for pair in itertools.pairwise(sizes)]
        self.layers = nn.ModuleList(layers)
        self._layer_parameters = [(layer.weight, layer.bias) for layer in layers]
        self._activation = _ACTIVATIONS[options.activation]
        self._is_dueling = options.dueling
        self._has_output_relu = options.output == "relu"

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        features = self._apply_hidden_layers(observations)
        values = nn.functional.linear(features, *self._layer_parameters[-1])
        if self._is_dueling:
            advantages = values[:, 1:]
            values = advantages + (values[:, :1] - advantages.mean(dim=1, keepdim=True))
        return torch.relu(values) if self._has_output_relu else values

    def evaluate_actions(self, observations: torch.Tensor, actions: torch.Tensor) -> torch.Tensor:
        """Return the Q-value of one action in each row; a wide output layer skips the others."""
        if self._is_dueling or self._has_output_relu or self.action_count < 100:
            return self.forward(observations).gather(1, actions[:, None])[:, 0]
        weights, biases = (tensor.index_select(0, actions) for tensor in self._layer_parameters[-1])
        return (self._apply_hidden_layers(observations) * weights).sum(dim=1) + biases

    def _apply_hidden_layers(self, values: torch.Tensor) -> torch.Tensor:
        # Calling each layer as a module would cost more than its arithmetic.
        for weight, bias in self._layer_parameters[:-1]:
            values = self._activation(nn.functional.linear(values, weight, bias))
        return values
