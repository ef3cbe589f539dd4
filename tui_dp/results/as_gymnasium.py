"""An Environment as a Gymnasium one, to train agents on."""

from ..model.as_gymnasium import ModelEnv

__all__ = ["ModelEnv"]
