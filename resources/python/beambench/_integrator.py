"""Reads a geometry from a pyFAI integrator by its attributes, without importing pyFAI."""

from __future__ import annotations

import json
import os
from typing import Any

import numpy as np

from ._errors import InputError

# The keys of a PONI file, and the attributes that hold them.
_PLACEMENT = {
    "Distance": "dist",
    "Poni1": "poni1",
    "Poni2": "poni2",
    "Rot1": "rot1",
    "Rot2": "rot2",
    "Rot3": "rot3",
}

# A job's options, and the attributes of a detector that pyFAI takes if they are not given.
_COMPANIONS = {"mask": "mask", "dark": "darkcurrent", "flat": "flatfield"}

# Those of a detector whose pixels were moved by `set_dx`, `set_dy` or Dectris's offset files.
_DISPLACEMENTS = ("_dx", "_dy", "offset1", "offset2")

# pyFAI's default: the first pixel is at the origin.
_PLAIN_ORIENTATION = 3


def is_integrator(value: object) -> bool:
    return all(hasattr(value, name) for name in ("detector", *_PLACEMENT.values()))


def _distortion_file(config: dict[str, Any]) -> str | None:
    """The spline or NeXus file that says where the pixels are."""
    for key, value in config.items():
        if key.lower() in ("splinefile", "filename") and value:
            return os.path.abspath(os.fsdecode(value))
    return None


def _check_detector(name: str, detector: Any, has_file: bool) -> None:
    """Refuses what a PONI file cannot say."""
    if not getattr(detector, "pixel1", None) or not getattr(detector, "pixel2", None):
        raise InputError(f"The detector of `{name}` has no pixel size.", name)
    is_moved = any(getattr(detector, key, None) is not None for key in _DISPLACEMENTS)
    is_regular = getattr(detector, "uniform_pixel", True) and getattr(detector, "IS_FLAT", True)
    if is_moved or not (is_regular or has_file):
        raise InputError(
            f"The pixels of the detector of `{name}` do not lie on one regular grid. Write them "
            'to a file with `detector.save("pixels.h5")`, and make the detector from that.',
            name,
        )
    if getattr(detector, "dummy", None) != getattr(type(detector), "DUMMY", None):
        raise InputError(
            f"The detector of `{name}` has a dummy value of its own, which cannot be applied. "
            "Unset it, and leave those pixels out with `lowest`, `saturation` or `mask`.",
            name,
        )


def _detector_entries(name: str, detector: Any) -> dict[str, object]:
    stated = detector.get_config() if hasattr(detector, "get_config") else {}
    file = _distortion_file(stated)
    _check_detector(name, detector, file is not None)
    # These are of the pixels as they are now, which may be binned.
    shape = getattr(detector, "shape", None)
    config = {
        "pixel1": float(detector.pixel1),
        "pixel2": float(detector.pixel2),
        "max_shape": None if shape is None else [int(length) for length in shape],
        "orientation": int(getattr(detector, "orientation", 0)) or _PLAIN_ORIENTATION,
        "sensor": stated.get("sensor"),
        "filename" if "filename" in stated else "splineFile": file,
    }
    # The command knows a model's gaps by its name, and other modules would have others.
    model = "Detector" if "module_size" in stated else type(detector).__name__
    return {"Detector": model, "Detector_config": json.dumps(config)}


def poni_text(name: str, integrator: Any) -> str:
    """Its geometry as a PONI file. `name` is the option's."""
    entries = {"poni_version": 3, **_detector_entries(name, integrator.detector)}
    for key, attribute in _PLACEMENT.items():
        entries[key] = float(getattr(integrator, attribute))
    if getattr(integrator, "wavelength", None):
        entries["Wavelength"] = float(integrator.wavelength)
    entries["Parallax"] = getattr(integrator, "parallax", None) is not None
    return "".join(f"{key}: {value}\n" for key, value in entries.items())


def companions_of(integrator: Any) -> dict[str, Any]:
    """The mask, dark and flat that its detector holds, by the options that take them."""
    found = {key: getattr(integrator.detector, own, None) for key, own in _COMPANIONS.items()}
    if found["mask"] is not None and not np.any(found["mask"]):
        del found["mask"]
    return {option: array for option, array in found.items() if array is not None}


def has_only_gaps(integrator: Any) -> bool:
    """Whether its detector's mask is that of the model, as it would be after loading a file."""
    detector = integrator.detector
    gaps = detector.calc_mask() if hasattr(detector, "calc_mask") else None
    return gaps is not None and np.array_equal(gaps != 0, detector.mask != 0)
