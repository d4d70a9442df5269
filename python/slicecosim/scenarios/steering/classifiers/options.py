"""The classifiers' settings."""

from typing import ClassVar, Literal

from pydantic import Field

from slicecosim.options import Fraction, Options


class NetworkOptions(Options):
    TUNE_BY_VALIDATION: ClassVar = True
    # Tables 6 and 7 of the paper.
    SEARCH: ClassVar = {
        "learning_rate": (1e-4, 1.0),
        "batch": [16, 32, 64],
        "epochs": (50, 250),
        "dropout": (0.1, 0.5),
        "layers": (1, 5),
    }

    layers: int = Field(1, ge=1, le=8)
    """Number of recurrent layers, which the paper calls units"""
    width: int = Field(48, ge=2, le=1024)
    """Number of filters in a convolution, and of units in a recurrent or dense layer"""
    dropout: float = Field(0.1, ge=0, le=0.9)
    """Dropout probability before the dense layer and between recurrent layers"""
    learning_rate: float = Field(3e-3, ge=1e-8, le=1)
    """Initial learning rate of Adam; halved after every 2 epochs without a lower validation loss"""
    batch: int = Field(256, ge=1, le=65_536)
    """Minibatch size of an update, in rows"""
    epochs: int = Field(60, ge=1, le=10_000)
    """Maximum number of passes over the training rows"""
    patience: int = Field(5, ge=1, le=10_000)
    """Early stopping: number of epochs without a lower loss on the 10% validation split"""
    rows: int = Field(100_000, ge=10, le=10**8)
    """Maximum number of training rows, including the validation split"""
    device: Literal["cpu", "cuda"] = "cpu"
    """Device on which the network is trained and evaluated"""


class OracleOptions(Options):
    error_rate: Fraction = 0
    """Fraction of the requests that the oracle steers to a random wrong slice"""
