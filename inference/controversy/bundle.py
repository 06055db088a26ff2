"""Loading and saving a controversy model's bundle."""

from pathlib import Path
from typing import Any, Literal

from rumourwatch.inference.controversy.detector import (
    Architecture,
    Detector,
    Network,
    PageCalibration,
)
from rumourwatch.inference.model.files import BundleFiles, write_bundle
from rumourwatch.inference.model.graph import Graph
from rumourwatch.inference.model.manifest import BaseManifest

SHIPPED = Path(__file__).parent / "wikipedia"


class Manifest(BaseManifest):
    """The content of `manifest.json`."""

    family: Literal["controversy"] = "controversy"
    architecture: Architecture
    languages: tuple[str, ...]
    provenance: dict[str, Any]
    """The pages that it was trained and calibrated on, and its recipe."""


def load_detector(folder: Path | None = None) -> Detector:
    """Load a bundle, by default the shipped one."""
    files = BundleFiles(folder or SHIPPED, Manifest)
    manifest = files.manifest
    network = Network(manifest.architecture, Graph(files.read("page.onnx")), files.vectors())
    decision = PageCalibration.model_validate_json(files.read("calibration.json"))
    return Detector(manifest.name, network, decision, manifest.languages)


def save_detector(detector: Detector, folder: Path, provenance: dict[str, Any]) -> Manifest:
    """Write a model into a folder."""
    network = detector.network
    files = {
        "page.onnx": network.graph.content,
        "calibration.json": detector.decision.model_dump_json().encode(),
    }
    fields = {"architecture": network.architecture, "languages": detector.languages}
    return write_bundle(
        folder, Manifest, detector.name, network.vectors, files, fields | {"provenance": provenance}
    )
