class NormMixin:
    norm = None

    def maybe_norm(self, x):
        return x if self.norm is None else self.norm(x)
