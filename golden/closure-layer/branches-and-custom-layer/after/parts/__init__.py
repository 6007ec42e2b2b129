from .projection import Projection
