"""GPU analysis for beamline data, with NumPy arrays in and out.

Each job of the `beambench` command is a function here, and a method of `Session`:

    volume = beambench.reconstruct(projections, center=33.2, flats=flats).volume
    with beambench.Session() as gpu:
        profile = gpu.integrate(frame, poni="a.poni", bins=1000)

The work is done by the command, which must be on the PATH.
"""

from ._errors import InputError as InputError
from ._errors import JobError as JobError
from ._errors import Notice as Notice
from ._generated import tables as _tables
from ._generated.functions import *  # noqa: F403
from ._result import Result as Result
from ._session import Session as Session

__version__ = _tables.VERSION
