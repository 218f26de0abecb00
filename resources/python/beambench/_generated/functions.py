# `npm run docs` writes this file from the job schemas. Do not edit it.
from .._session import SHARED

reconstruct = SHARED.reconstruct
center = SHARED.center
calibrate = SHARED.calibrate
integrate = SHARED.integrate
peak = SHARED.peak
lines = SHARED.lines
spots = SHARED.spots
features = SHARED.features
match = SHARED.match
align = SHARED.align
slime = SHARED.slime
slime_seeds = SHARED.slime_seeds
slime_afk = SHARED.slime_afk
inspect = SHARED.inspect
sample = SHARED.sample
demo = SHARED.demo
ab = SHARED.ab
grid = SHARED.grid
compile = SHARED.compile
bench = SHARED.bench
tune = SHARED.tune
devices = SHARED.devices
doctor = SHARED.doctor

__all__ = [
    "reconstruct",
    "center",
    "calibrate",
    "integrate",
    "peak",
    "lines",
    "spots",
    "features",
    "match",
    "align",
    "slime",
    "slime_seeds",
    "slime_afk",
    "inspect",
    "sample",
    "demo",
    "ab",
    "grid",
    "compile",
    "bench",
    "tune",
    "devices",
    "doctor",
]
