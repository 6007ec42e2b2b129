"""The releases that the benchmark migrates."""

import ast
from pathlib import Path
from typing import NamedTuple

DRIVERS = Path(__file__).with_name("drivers")


class Release(NamedTuple):
    pin: str
    field: str
    needs: tuple[str, ...] = ()  # its dependencies that are Keras 2 code too, and are migrated with it
    libraries: tuple[str, ...] = ()  # installed beside it, and left as they are
    stand_ins: tuple[str, ...] = ()  # modules that it imports, and that its models never use

    @property
    def name(self) -> str:
        return self.pin.partition("==")[0]

    @property
    def title(self) -> str:
        return self.pin.replace("==", " ")

    @property
    def driver(self) -> Path:
        """Each public function there returns a model and its inputs, and targets if the release compiled it."""
        return DRIVERS / f"{self.name.replace('-', '_')}_models.py"

    def models(self) -> list[str]:
        functions = [
            node.name for node in ast.parse(self.driver.read_bytes()).body if isinstance(node, ast.FunctionDef)
        ]
        return [name for name in functions if not name.startswith("_")]


RELEASES = (
    Release("efficientnet==1.1.1", "vision", needs=("keras-applications==1.0.8",), stand_ins=("skimage",)),
    Release("keras-unet-collection==0.1.13", "vision", stand_ins=("PIL",)),
    Release(
        "vit-keras==0.1.2",
        "vision",
        libraries=("tensorflow-addons==0.23.0", "typeguard==2.13.3"),
        stand_ins=("cv2", "pkg_resources", "scipy", "validators"),
    ),
    Release("keras-tcn==3.4.0", "time series"),
    Release("keras-lmu==0.7.0", "time series"),
    Release("nbeats-keras==1.8.0", "time series"),
    Release("bert4keras==0.11.5", "text"),
    Release(
        "keras-transformer==0.40.0",
        "text",
        needs=(
            "keras-embed-sim==0.10.0",
            "keras-layer-normalization==0.16.0",
            "keras-multi-head==0.29.0",
            "keras-pos-embd==0.13.0",
            "keras-position-wise-feed-forward==0.8.0",
            "keras-self-attention==0.51.0",
        ),
    ),
    Release("tabnet==0.1.6", "tabular"),
    Release("tabtransformertf==0.0.8", "tabular", stand_ins=("matplotlib", "pandas", "sklearn", "tqdm")),
    # It asks for its newest version when imported. 0.9.3 doesn't import on TensorFlow 2.15.
    Release("deepctr==0.9.4", "recommenders", stand_ins=("requests",)),
    Release("reclearn==1.1.0", "recommenders", stand_ins=("pandas", "tqdm")),
    Release(
        "spektral==1.3.0",
        "graphs",
        stand_ins=("joblib", "networkx", "pandas", "requests", "scipy", "sklearn", "tqdm"),
    ),
    Release("kapre==0.3.6", "audio", stand_ins=("librosa",)),
)
