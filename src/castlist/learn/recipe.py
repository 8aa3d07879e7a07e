"""Every choice in training a joint model. An ablation is one changed value. Needs no PyTorch."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from annotated_types import Ge, Le, Lt

from castlist.core.progress import Progress, silent
from castlist.core.settings import Count, Positive, Share, Weight, Whole
from castlist.joint.card import Input, Modality
from castlist.learn.schedule import Training

Method: TypeAlias = Literal["default", "cca", "pins", "biq"]
SharedHead: TypeAlias = Literal["none", "sfc", "dfc", "dfc-r", "mwrn"]
Several: TypeAlias = Annotated[int, Ge(2)]

TOWER_INPUTS = {
    "vgg-m": Input("pixels", 224),
    "inception-resnet-v1": Input("pixels", 160),
    "vggvox": Input("spectrogram", 512),
    "dimnet": Input("log-mel", 64),
}


@dataclass(frozen=True)
class Tower:
    """One modality's network. `linear` and `mlp` read an embedder's vectors; the rest, media."""

    network: Literal["linear", "mlp", "vgg-m", "inception-resnet-v1", "vggvox", "dimnet"] = "linear"
    weights: str = ""
    """A file of weights to start from."""
    pretrain: bool = False
    """Whether it first learns to tell identities from this modality alone."""
    frozen: bool = False
    """Whether it is a teacher, which the joint loss leaves as it is."""


@dataclass(frozen=True)
class Pins:
    tracks: Several = 64
    """In a batch: the paper's K."""
    loss: Literal["contrastive", "softmax"] = "contrastive"
    mining: Literal["curriculum", "fixed", "semi-hard", "hardest", "random"] = "curriculum"
    tau: Share = 0.3
    """Where the curriculum starts, and where `fixed` stays."""
    tau_step: Share = 0.1
    tau_epochs: Count = 2
    tau_end: Share = 0.8

    def __post_init__(self) -> None:
        if self.mining == "curriculum" and self.tau > self.tau_end:
            raise ValueError('tau is above tau_end: raise that too, or set mining = "fixed"')

    def tau_at(self, epoch: int) -> float:
        if self.mining == "fixed":
            return self.tau
        return round(min(self.tau + epoch // self.tau_epochs * self.tau_step, self.tau_end), 9)


@dataclass(frozen=True)
class Biq:
    identities: Several = 16
    """In a batch."""
    samples: Count = 4
    """Faces, and as many voices, of each identity in a batch."""
    quintuple_weight: Weight = 1.0
    identity_weight: Weight = 1.0

    def __post_init__(self) -> None:
        if not (self.quintuple_weight or self.identity_weight):
            raise ValueError("quintuple_weight and identity_weight cannot both be 0")


@dataclass(frozen=True)
class Augment:
    noise: Weight = 0.0
    """On vectors: each coordinate's Gaussian deviation, as a share of their whole spread."""
    flip: bool = True
    brightness: Annotated[float, Ge(0), Lt(1)] = 0.2
    saturation: Share = 0.2
    seconds: Annotated[float, Ge(1), Le(30)] = 3.0
    """Of sound, from a random place in the clip."""


@dataclass(frozen=True)
class Recipe:
    method: Method = "default"
    seed: Whole = 0
    width: Annotated[int, Ge(2), Le(4096)] = 256
    margin: Positive = 0.6
    head: SharedHead = "none"
    start: Literal["random", "closed-form"] = "random"
    """What `linear` towers start as."""
    batches: Whole = 0
    """In an epoch; 0 is as many as show each track about once."""
    workers: Annotated[int, Ge(0), Le(256)] = 0
    """Processes that decode media beside each rank."""
    face: Tower = Tower()
    voice: Tower = Tower()
    pins: Pins = Pins()
    biq: Biq = Biq()
    augment: Augment = Augment()
    training: Training = field(default_factory=Training)
    pretraining: Training = field(default_factory=Training)

    def __post_init__(self) -> None:
        face, voice = (TOWER_INPUTS.get(tower.network) for tower in self.towers.values())
        if (face and face.kind != "pixels") or (voice and voice.kind == "pixels"):
            raise ValueError("faces take vgg-m or inception-resnet-v1; voices, vggvox or dimnet")
        if bool(face) != bool(voice):
            raise ValueError("both networks must read vectors (linear, mlp), or both media")
        if face and not self.uses_torch:
            raise ValueError(f"the method {self.method} has no towers: choose pins or biq")
        if self.start == "closed-form" and {self.face.network, self.voice.network} != {"linear"}:
            raise ValueError('a closed-form start is for linear networks: set start = "random"')
        if self.start == "closed-form" and (self.face.weights or self.voice.weights):
            raise ValueError('a tower cannot start from weights too: set start = "random"')
        if self.face.frozen and self.voice.frozen:
            raise ValueError("only one tower can be frozen")
        for name, tower in self.towers.items():
            if face and tower.frozen and not (tower.weights or tower.pretrain):
                raise ValueError(f"a frozen tower needs {name}.weights or {name}.pretrain")

    @property
    def towers(self) -> dict[Modality, Tower]:
        return {"face": self.face, "voice": self.voice}

    @property
    def end_to_end(self) -> bool:
        return self.face.network in TOWER_INPUTS

    @property
    def uses_torch(self) -> bool:
        return self.method in ("pins", "biq")

    @property
    def needs_identities(self) -> bool:
        pretrains = self.uses_torch and (self.face.pretrain or self.voice.pretrain)
        return self.method == "biq" or pretrains


@dataclass(frozen=True)
class Run:
    """Where and how one training runs. None of it changes what is learnt."""

    folder: Path | None = None
    """For checkpoints, from which a run that was stopped resumes."""
    device: str = "auto"
    progress: Progress = silent

    def checkpoint(self, stage: str) -> Path | None:
        return self.folder and self.folder / f"checkpoint-{stage}.safetensors"
