"""The two kinds of problem."""

from .instance import Instance
from .lipschitz import LipschitzInstance

AnyInstance = Instance | LipschitzInstance
