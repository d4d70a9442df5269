"""CNN-GRU, CNN-LSTM and CNN-RNN: two convolutions, max pooling, recurrent and dense layers."""

import torch
from torch import nn

from slicecosim.scenarios.steering.classifiers.encoding import Encoding
from slicecosim.scenarios.steering.classifiers.options import NetworkOptions

_RECURRENT_LAYERS = {"gru": nn.GRU, "lstm": nn.LSTM, "rnn": nn.RNN}


class HybridNetwork(nn.Module):
    """The input sequence is a flow's packets or, for tabular data, the encoded columns."""

    column_masks: torch.Tensor
    """For each output of the encoding, the one-hot index of its source column."""

    def __init__(
        self,
        cell_type: str,
        encoding: Encoding,
        channel_count: int,
        class_count: int,
        options: NetworkOptions,
    ) -> None:
        super().__init__()
        self._channel_count = channel_count
        width = options.width
        source_columns = torch.cat(
            [torch.arange(len(encoding.medians)), torch.from_numpy(encoding.flag_columns)]
        )
        column_masks = nn.functional.one_hot(source_columns).float()
        self.register_buffer("column_masks", column_masks, persistent=False)
        input_channels = channel_count if channel_count > 1 else encoding.count_outputs()
        self.convolutions = nn.Sequential(
            nn.Conv1d(input_channels, width, 3, padding=1),
            nn.ReLU(),
            nn.Conv1d(width, width, 3, padding=1),
            nn.ReLU(),
            nn.MaxPool1d(2, ceil_mode=True),
        )
        recurrent_dropout = options.dropout if options.layers > 1 else 0
        self.recurrent = _RECURRENT_LAYERS[cell_type](
            width, width, options.layers, batch_first=True, dropout=recurrent_dropout
        )
        self.dense = nn.Sequential(
            nn.Dropout(options.dropout),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, class_count),
        )

    def forward(self, encoded: torch.Tensor) -> torch.Tensor:
        """Return the logits of the classes."""
        if self._channel_count > 1:
            packets = encoded.reshape(len(encoded), -1, self._channel_count)
            sequence = 4 * packets.transpose(1, 2) - 2
        else:
            sequence = 2 * encoded[:, :, None] * self.column_masks
        states = self.recurrent(self.convolutions(sequence).transpose(1, 2))[0]
        logits: torch.Tensor = self.dense(states.mean(dim=1))
        return logits
