"""The packages whose names, or whose metadata, would mislead."""

import re

from pullbook.github import GITHUB, RepoKey, bare_name

# These name no repository, or only in a wheel of a gigabyte. The first name of a repository is its own.
REPOSITORIES = {
    "torch": "pytorch/pytorch",
    "megatron-core": "NVIDIA/Megatron-LM",
    "transformer-engine": "NVIDIA/TransformerEngine",
    **dict.fromkeys(("nvidia-nccl-cu12", "nvidia-nccl-cu11", "nvidia-nccl-cu13"), "NVIDIA/nccl"),
}
# What these are imported as, or what their variables and commands start with
_WORDS = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "djangorestframework": "rest_framework",
    "grpcio": "grpc",
    "opencv-python": "cv2",
    "opencv-python-headless": "cv2",
    "pillow": "PIL",
    "protobuf": "google.protobuf",
    "pymongo": "bson",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
    "setuptools": "pkg_resources",
    "torch": "torchrun",
    "transformer-engine": "nvte",
    **{name: "nccl" for name in REPOSITORIES if "nccl" in name},
}
# python-dateutil, PyYAML, discord.py, psycopg2-binary, megatron-core
_AROUND = re.compile(r"^(?:python-|py-?)|-(?:python|py|binary|core)$")


def words_of(package: str) -> set[str]:
    """What a package is likely to be imported as, in lower case."""
    names = {package, _AROUND.sub("", package) or package}
    words = {name.replace("-", joint) for name in names for joint in ("_", ".", "")}
    return words | {_WORDS.get(package, package).lower().replace("-", "_")}


def package_of(repository: RepoKey) -> str:
    """The name to call a repository by, when a file pins it and gives none."""
    known = (name for name, repo in REPOSITORIES.items() if RepoKey.of(GITHUB, repo) == repository)
    return next(known, re.sub(r"[-_.]+", "-", bare_name(repository.repo)))
