"""Launches an AMD GPU kernel on NumPy arrays with the wavesim command, and gives its profile as tables."""

from ._arguments import Argument
from ._launch import Error, KernelError, run
from ._result import Result

__all__ = ["Argument", "Error", "KernelError", "Result", "run"]
