from samples import floats
from tabnet import StackedTabNetClassifier, TabNetClassifier

SIZES = {"num_features": 6, "feature_dim": 8, "output_dim": 4, "num_decision_steps": 3}


def classifier():
    return TabNetClassifier(None, num_classes=3, **SIZES), floats(6)


def stacked_classifier():
    return StackedTabNetClassifier(None, num_classes=3, num_layers=2, norm_type="batch", **SIZES), floats(6)
