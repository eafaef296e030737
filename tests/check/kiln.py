"""Two versions of a small library. `torch` stands for any package that is not installed."""

OLD = """
from dataclasses import dataclass
import torch
__version__ = "1.0.0"
def fire(pot=1, heat=9): ...
def glaze(): ...
@dataclass
class Config:
    hours: int = 1
    cone: int = 6
class Oven:
    def __init__(self, size=1, fuel=None): ...
    def load(self, pot=1, shelf=0): ...
    def cool(self): ...
class Layer(torch.nn.Module):
    def __init__(self, config: Config):
        self.config = config
    def forward(self, x, mask=None): ...
"""
NEW = """
from dataclasses import dataclass
import torch
__version__ = "2.0.0"
def fire(pot=1): ...
def polish(): ...
@dataclass
class Config:
    hours: int = 1
class Oven:
    def __init__(self, size=1): ...
    def load(self, pot=1): ...
class Layer(torch.nn.Module):
    def __init__(self, config: Config):
        self.config = config
    def forward(self, x): ...
"""
