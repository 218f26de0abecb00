"""Writes the first frames of a sharded array of five, whose shards reach past its edges."""

import sys

import zarr

path, written, index_location = sys.argv[1:]
shards = {"shape": (4, 16, 32), "index_location": index_location}
array = zarr.create_array(path, shape=(5, 20, 20), dtype="u2", chunks=(1, 8, 8), shards=shards)
array[: int(written)] = 7
array[4] = 7
