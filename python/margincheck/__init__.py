"""The verification suite for the theory of online active learning.

Each function runs the command of the same name, takes its flags as keywords, and returns a `Result`:

    import numpy as np
    import margincheck as mc

    mc.limit(policy="inner:1", times=[1, 10]).rows
    mc.validate(policy=lambda s: np.abs(s.margin) < 3 / (1 + s.t), delta=0.2)
"""

from importlib.metadata import version

from ._commands import *  # noqa: F403
from ._result import Result as Result
from ._run import Error as Error
from ._run import ResultWarning as ResultWarning
from ._trace import Symbol as Symbol
from ._trace import formula as formula

__version__ = version("margincheck")
