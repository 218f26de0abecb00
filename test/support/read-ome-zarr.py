"""Opens a volume as napari does, and saves each level as a .npy file: VOLUME FOLDER"""

import json
import sys

import numpy as np
import zarr
from ome_zarr.format import FormatV05
from ome_zarr.io import parse_url
from ome_zarr.reader import Reader

volume, folder = sys.argv[1:]
(image,) = Reader(parse_url(volume))()
transformations = image.metadata["coordinateTransformations"]
FormatV05().validate_coordinate_transformations(3, len(image.data), transformations)

for level, lazy in enumerate(image.data):
    values = zarr.open_array(f"{volume}/{level}", mode="r")[...]
    np.testing.assert_array_equal(values, lazy.compute())
    np.save(f"{folder}/{level}.npy", values)
print(json.dumps({"axes": image.metadata["axes"], "transformations": transformations}))
