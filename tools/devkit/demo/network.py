"""The demo's network: 2.8 million multiply-adds, with one of each layer that CNNs rely on."""

from torch import Tensor, nn

from devkit.demo.fashion_mnist import CLASS_COUNT


def _conv_norm(inputs: int, outputs: int, kernel: int, groups: int = 1) -> list[nn.Module]:
    conv = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False)
    return [conv, nn.BatchNorm2d(outputs)]


class InvertedResidual(nn.Module):
    """Expands, filters each channel alone, projects, and adds the input back."""

    def __init__(self, channels: int, expanded: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            *_conv_norm(channels, expanded, 1),
            nn.ReLU6(),
            *_conv_norm(expanded, expanded, 3, groups=expanded),
            nn.ReLU6(),
            *_conv_norm(expanded, channels, 1),
        )

    def forward(self, features: Tensor) -> Tensor:
        return features.add(self.branch(features))


def build_network() -> nn.Module:
    return nn.Sequential(
        *_conv_norm(1, 16, 3),
        nn.ReLU(),
        nn.MaxPool2d(2),
        *_conv_norm(16, 24, 3),
        nn.ReLU(),
        InvertedResidual(24, 72),
        nn.MaxPool2d(2),
        *_conv_norm(24, 48, 3),
        nn.ReLU(),
        InvertedResidual(48, 96),
        *_conv_norm(48, 96, 1),
        nn.ReLU(),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(96, CLASS_COUNT),
    )
