"""The models whose accuracy is measured, with their samples."""

from dataclasses import dataclass
from pathlib import Path

from devkit import tensors
from devkit.models import hub, hub_samples, store

NAMES = ("resnet18", "resnet50", "minilm", "vit_base")


@dataclass(frozen=True)
class Subject:
    name: str
    model: Path
    calibration: Path
    evaluation: Path
    is_transformer: bool = False
    # For a text encoder: the passages that its evaluation samples search.
    corpus: Path | None = None

    @property
    def timed_inputs(self) -> Path:
        return self.least_padded(1)[0]

    def least_padded(self, count: int) -> list[Path]:
        """Evaluation samples to time, since Precast skips padding and its peers do not."""
        files = sorted(self.evaluation.glob("*.npz"))
        if self.corpus:
            files.sort(key=lambda file: -int(tensors.load(file)["attention_mask"].sum()))
        return files[:count]

    @property
    def sources(self) -> list[Path]:
        """The files that a quantized model is made from."""
        with_external_weights = self.model.parent.glob(f"{self.model.name}*")
        return [*sorted(with_external_weights), *sorted(self.calibration.glob("*.npz"))]


def fetch(name: str) -> Subject:
    if name not in hub.HUB_MODELS:
        samples = store.samples("calibration"), store.samples("evaluation")
        return Subject(name, store.float_model(name), *samples)
    model = hub.fetch(name) / hub.MODEL_FILE
    if name == "vit_base":
        samples = hub_samples.vit_base("calibration"), hub_samples.vit_base("evaluation")
        return Subject(name, model, *samples, is_transformer=True)
    samples = hub_samples.minilm("calibration"), hub_samples.minilm("evaluation")
    return Subject(name, model, *samples, is_transformer=True, corpus=hub_samples.minilm("corpus"))
