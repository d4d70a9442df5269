"""Training and inference of the convolutional-recurrent classifiers."""

import copy
import functools
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from slicecosim.agents.checkpoint import load_checkpoint, save_checkpoint
from slicecosim.agents.optimizer import Optimizer
from slicecosim.agents.protocol import Array, Task, Training
from slicecosim.agents.threads import use_single_thread
from slicecosim.agents.weights import get_weights, load_weights
from slicecosim.errors import InputError
from slicecosim.scenarios.steering.classifiers.base import Classifier, Examples
from slicecosim.scenarios.steering.classifiers.encoding import Encoding
from slicecosim.scenarios.steering.classifiers.network import HybridNetwork
from slicecosim.scenarios.steering.classifiers.options import NetworkOptions
from slicecosim.scenarios.steering.classifiers.packets import augment_packets

_INFERENCE_BATCH_SIZE = 2048
_MAX_CACHED_ROWS = 200_000
_MIN_UPDATES_PER_EPOCH = 40  # prevents premature early stopping on a small table
# By default, cuDNN may select nondeterministic algorithms, and round to TF32.
_use_deterministic_cudnn = functools.partial(
    torch.backends.cudnn.flags, enabled=True, deterministic=True, allow_tf32=False
)


class CnnGruClassifier(Classifier):
    """Trains with early stopping on a tenth of the rows, and logs `loss` and `validation_loss`."""

    _CELL_TYPE = "gru"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.options: NetworkOptions = task.options
        self._checkpoint_task = f"cnn-{self._CELL_TYPE} on {self._data_description}"
        self._row_count: int | None = None

    @functools.cached_property
    def _device(self) -> torch.device:
        """Resolved on first use, because a cluster's client need not have the workers' GPU."""
        if self.options.device == "cuda" and not torch.cuda.is_available():
            raise InputError(f"cnn-{self._CELL_TYPE}.device=cuda: torch finds no GPU")
        return torch.device(self.options.device)

    def fit(self, examples: Examples, training: Training | None = None) -> None:
        options, rng = self.options, np.random.default_rng(self._task.seed)
        examples = examples.select_rows(rng.permutation(len(examples.classes))[: options.rows])
        self._row_count = len(examples.classes)
        validation_count = max(1, self._row_count // 10)
        validation_set = examples.select_rows(slice(validation_count))
        training_set = examples.select_rows(slice(validation_count, None))
        gpus = [self._device] if self._device.type == "cuda" else []
        with use_single_thread(), _use_deterministic_cudnn(), torch.random.fork_rng(devices=gpus):
            torch.manual_seed(self._task.seed)
            self._build_network(Encoding.fit(training_set.features, self._channel_count))
            optimizer, learning_rate = Optimizer(self._network, max_norm=1), options.learning_rate
            best_loss, best_epoch = np.inf, 0
            best_weights = copy.deepcopy(self._network.state_dict())
            for epoch in range(options.epochs):
                training_loss = self._train_epoch(training_set, optimizer, learning_rate, rng)
                loss, accuracy = self._compute_loss_and_accuracy(validation_set)
                if training:
                    training.validated(accuracy)
                    training.log({"loss": training_loss, "validation_loss": loss})
                if loss < best_loss:
                    best_loss, best_epoch = loss, epoch
                    best_weights = copy.deepcopy(self._network.state_dict())
                if epoch - best_epoch >= options.patience or (accuracy == 1 and loss < 1e-3):
                    break
                if epoch > best_epoch and (epoch - best_epoch) % 2 == 0:
                    learning_rate /= 2
            self._network.load_state_dict(best_weights)

    def predict(self, features: Array) -> Array:
        """Requests are drawn from a finite table, so most rows have been classified before."""
        if len(self._predictions) > _MAX_CACHED_ROWS:
            self._predictions.clear()
        rows = np.ascontiguousarray(features)
        keys = rows.view(f"V{rows[0].nbytes}").ravel().tolist()
        if new := {key: row for row, key in enumerate(keys) if key not in self._predictions}:
            with use_single_thread():
                classes = self._compute_logits(rows[list(new.values())]).argmax(dim=1)
            self._predictions.update(zip(new, classes.tolist(), strict=True))
        return np.array([self._predictions[key] for key in keys])

    def get_hyperparameters(self) -> dict[str, Any]:
        """Return the options, with the effective value of `rows`."""
        return self.options.model_dump() | {"rows": self._row_count or self.options.rows}

    def save(self, directory: Path) -> None:
        arrays = get_weights(self._network) | self._encoding.to_arrays()
        save_checkpoint(directory, self._checkpoint_task, arrays, self.options.model_dump())

    def load(self, directory: Path) -> None:
        arrays, settings = load_checkpoint(directory, self._checkpoint_task)
        self.options = NetworkOptions.read(settings | {"device": self.options.device})
        self._build_network(Encoding.pop_from_arrays(arrays))
        load_weights(self._network, arrays, directory)

    def _build_network(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self._predictions: dict[bytes, int] = {}
        network = HybridNetwork(
            self._CELL_TYPE, encoding, self._channel_count, self._class_count, self.options
        )
        self._network = network.to(self._device).eval()

    def _train_epoch(
        self,
        examples: Examples,
        optimizer: Optimizer,
        learning_rate: float,
        rng: np.random.Generator,
    ) -> float:
        """Return the mean loss of the minibatches."""
        self._network.train()
        epoch_rows, losses = self._sample_epoch_rows(examples, rng), []
        for rows in np.array_split(epoch_rows, math.ceil(len(epoch_rows) / self.options.batch)):
            features = examples.features[rows]
            if self._channel_count > 1:
                features = augment_packets(features, rng)
            logits = self._network(self._encode_features(features))
            loss = cross_entropy(logits, torch.from_numpy(examples.classes[rows]).to(self._device))
            optimizer.step(loss, learning_rate)
            losses.append(loss.detach())
        self._network.eval()
        return torch.stack(losses).mean().item()

    def _sample_epoch_rows(self, examples: Examples, rng: np.random.Generator) -> Array:
        row_count = len(examples.classes)
        if self._channel_count > 1:
            return rng.choice(row_count, row_count, p=examples.compute_balanced_weights())
        min_row_count = _MIN_UPDATES_PER_EPOCH * min(row_count, self.options.batch)
        return np.resize(rng.permutation(row_count), max(row_count, min_row_count))

    def _compute_loss_and_accuracy(self, examples: Examples) -> tuple[float, float]:
        logits = self._compute_logits(examples.features)
        loss = cross_entropy(logits, torch.from_numpy(examples.classes)).item()
        return loss, float((logits.argmax(dim=1).numpy() == examples.classes).mean())

    def _compute_logits(self, features: Array) -> torch.Tensor:
        boundaries = range(_INFERENCE_BATCH_SIZE, len(features), _INFERENCE_BATCH_SIZE)
        with torch.inference_mode(), _use_deterministic_cudnn():
            batches = map(self._encode_features, np.split(features, boundaries))
            return torch.cat([self._network(batch) for batch in batches]).cpu()

    def _encode_features(self, features: Array) -> torch.Tensor:
        return torch.from_numpy(self._encoding.transform(features)).to(self._device)


class CnnLstmClassifier(CnnGruClassifier):
    _CELL_TYPE = "lstm"


class CnnRnnClassifier(CnnGruClassifier):
    _CELL_TYPE = "rnn"
