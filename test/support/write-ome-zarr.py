"""Writes the stack in a .npy file as the ome-zarr library does: STACK VOLUME VERSION"""

import sys

import numpy as np
import zarr
from ome_zarr.format import FormatV04, FormatV05
from ome_zarr.writer import write_image

stack, volume, version = sys.argv[1:]
form = {"0.4": FormatV04(), "0.5": FormatV05()}[version]
write_image(
    np.load(stack),
    zarr.create_group(volume, zarr_format=form.zarr_format),
    scale_factors=[2],
    fmt=form,
    axes=[{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"],
    coordinate_transformations=[
        [{"type": "scale", "scale": [3, size, size]}] for size in (0.5, 1)
    ],
    storage_options={"chunks": (7, 16, 32)},
)
