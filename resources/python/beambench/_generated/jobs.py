# `npm run docs` writes this file from the job schemas. Do not edit it.
from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, Literal

from .._result import Result
from .._types import (
    ArrayOrFile,
    ArraysOrFiles,
    File,
    Files,
    Geometries,
    Geometry,
    Items,
    Pair,
    Text,
)


class Jobs(ABC):
    """A method for each job of the command."""

    @abstractmethod
    def _run(self, job: str, given: dict[str, Any]) -> Result: ...

    def reconstruct(
        self,
        input: ArrayOrFile,
        *,
        out: File | None = None,
        center: float | Literal["auto"] = "auto",
        rows: Pair | None = None,
        angles: ArrayOrFile | None = None,
        flats: ArrayOrFile | None = None,
        darks: ArrayOrFile | None = None,
        flat_mode: Literal["interpolate", "mean"] = "interpolate",
        log: bool = True,
        half_acquisition: bool = False,
        axis_shifts: ArrayOrFile | None = None,
        projections: Pair | None = None,
        exclude: Items | None = None,
        keep: Items | None = None,
        as_flats: Items | None = None,
        as_darks: Items | None = None,
        columns: Pair | None = None,
        layout: Literal["projections", "sinograms"] | None = None,
        axis: Literal["vertical", "horizontal"] | None = None,
        flip: Literal["none", "x", "y", "xy"] | None = None,
        search: Pair | None = None,
        tilt: Literal["auto"] | float | None = None,
        source_distance: Literal["auto"] | Literal["none"] | float | None = None,
        lamino_angle: float | None = None,
        middle_row: float | None = None,
        sense: Literal["listed", "reversed"] | None = None,
        jitter: Literal["correct", "reproject", "ignore"] | None = None,
        normalize: Literal["none", "monitor", "exposure", "air"] | None = None,
        air: Pair | None = None,
        monitor: ArrayOrFile | None = None,
        turn: Literal["each"] | Literal["all"] | int | None = None,
        turn_angle: float | None = None,
        ignore_translation: bool | None = None,
        data_path: Text | None = None,
        key_path: Text | None = None,
        flats_path: Text | None = None,
        darks_path: Text | None = None,
        angles_path: Text | None = None,
        pixel_size: float | None = None,
        method: Literal["fbp", "dfi", "sirt", "cgls", "tv"] = "fbp",
        iterations: int | None = None,
        regularization: float | None = None,
        nonnegative: bool | None = None,
        filter: Literal["ramlak", "shepp-logan", "cosine", "hamming", "hann", "parzen"] = "ramlak",
        pad: Literal["edge", "zero"] = "edge",
        rings: bool = False,
        ring_method: Literal["all", "sorting"] | None = None,
        ring_width: int | None = None,
        outliers: float | None = None,
        beam_hardening: Items | None = None,
        paganin: float | None = None,
        energy: float | None = None,
        distance: float | None = None,
        bin: int = 1,
        roi: Items | None = None,
        mask: float | None = None,
        variant: Text | None = None,
        type: Literal["float32", "uint16", "uint8"] = "float32",
        percentiles: Pair = "0.1:99.9",
        window: Pair | None = None,
        preview: File | None = None,
        save_settings: File | None = None,
        save_shifts: File | None = None,
        device: Text | None = None,
        memory: int = 2048,
        gpu_memory: int | None = None,
        cache_size: float = 100,
        force: bool = False,
        resume: bool | None = None,
        devices: Items | None = None,
        slurm: int | None = None,
        partition: Text | None = None,
        gres: Items | None = None,
        gpus: Text | None = None,
        time: Text | None = None,
        account: Text | None = None,
        sbatch: Text | None = None,
    ) -> Result:
        """Reconstruct a tomography scan.

        Parameters
        ----------
        input
            A Data Exchange or NXtomo file, a TIFF, EDF, FITS or NumPy stack, a folder, or one
            sinogram; or an array.
        out
            A .tif stack, a .h5 NeXus file, a .ome.zarr volume, or a folder/ of slices; by default
            nothing is written, and the result has the arrays.
        center
            The rotation axis; the first pixel's middle is 0 (unbinned pixels).
        rows
            The detector rows to reconstruct, B left out; by default all; as text, A:B (unbinned
            pixels).
        angles
            Evenly spaced angles, LAST included, or a list; by default the scan's, else inferred; or
            an array (degrees).
        flats
            Flat fields in place of the scan's own: images, another scan, or one value for all
            pixels; or an array.
        darks
            Dark fields in place of the scan's own: images, another scan, or one value for all
            pixels; or an array.
        flat_mode
            How flats taken at several times are combined.
        log
            If False: the input is attenuation already: take no logarithm.
        half_acquisition
            A full turn with the axis near the detector's edge.
        axis_shifts
            A list of columns to add to the centre, one for each projection; or an array.
        projections
            The projections to use, counted from 0, B left out; as text, A:B.
        exclude
            Frames to leave out, such as 70:73,90; f0:3 are flats and d1 is a dark; as text, LIST.
        keep
            Frames to use although they look faulty, or all; as text, LIST.
        as_flats
            Projections that are really flats; as text, LIST.
        as_darks
            Projections that are really darks; as text, LIST.
        columns
            The detector columns to use, B left out; the centre still counts from the detector's
            edge; as text, A:B (unbinned pixels).
        layout
            What each stored image is; by default inferred.
        axis
            How the rotation axis lies in the stored projections; by default inferred.
        flip
            Mirror the images left to right (x) or top to bottom (y); by default as the file says.
        search
            The columns between which the centre is looked for, both included; as text, FIRST:LAST
            (unbinned pixels).
        tilt
            The axis's lean, above 0 if the centre rises with the row; by default corrected if it
            matters (degrees).
        source_distance
            From the source to the axis, which makes the beam a cone; auto takes the file's, as a
            lab scanner's files do by default (mm).
        lamino_angle
            For laminography: how far the axis leans towards the beam (degrees).
        middle_row
            The detector row at the source's height, or of a leaning volume's middle; by default the
            file's, or the middle one (unbinned pixels).
        sense
            For a cone beam or laminography: whether the stage turns as its angles say; by default
            inferred.
        jitter
            Take out the sample's sideways jumps, by its centre of mass or by reprojection; by
            default where the first shows them.
        normalize
            How to make up for a changing beam; by default by what the scan records, or else by air.
        air
            Normalise by these columns, which the sample never covers, in place of both edges; as
            text, A:B (unbinned pixels).
        monitor
            Normalise by this list of the beam's intensity, in place of the file's; or an array.
        turn
            Of several turns: one, counted from 0; each as a volume of its own; or all in one.
        turn_angle
            What one of those turns covers; by default 180 or 360, as the data suggest (degrees).
        ignore_translation
            Reconstruct although the file says that the sample moves, as in a helical scan.
        data_path
            The HDF5 dataset that holds the images.
        key_path
            The HDF5 dataset that holds their image keys.
        flats_path
            The HDF5 dataset that holds the flats.
        darks_path
            The HDF5 dataset that holds the darks.
        angles_path
            The HDF5 dataset that holds the angles.
        pixel_size
            An unbinned pixel at the sample, in place of the file's (micrometres).
        method
            Filtered back projection, which for a cone beam is FDK; direct Fourier inversion; or an
            iterative method.
        iterations
            For sirt, cgls and tv: the rounds; by default as the method and the scan's size suggest.
        regularization
            For tv: the weight, as a multiple of what each slice's contrast and noise suggest; by
            default 1.
        nonnegative
            For sirt, cgls and tv: allow no attenuation below 0.
        filter
            Ramlak, shepp-logan, cosine, hamming, hann or parzen.
        pad
            How rows are extended before filtering.
        rings
            Remove rings, and repair dead columns.
        ring_method
            All kinds of stripes, which is the default, or a median of sorted columns alone.
        ring_width
            For sorting, which it implies: twice the widest stripe; by default 1% of the detector
            (pixels).
        outliers
            Replace pixels whose transmission is this far from their 3 x 3 median, such as 0.1.
        beam_hardening
            Replace each attenuation p by A1 p + A2 p² + ..., with up to four factors; as text,
            A1,A2,....
        paganin
            Retrieve phase by Paganin's method, with this delta/beta.
        energy
            The photon energy, in place of the file's (keV).
        distance
            From sample to detector, in place of the file's (mm).
        bin
            Average N x N pixels first.
        roi
            The columns and rows of each slice to keep, ends left out; as text, X0:X1,Y0:Y1.
        mask
            Zero all outside a circle of this share of the slice's width, such as 1.
        variant
            The method's kernel variant; by default the fastest accurate one.
        type
            The output's pixel type.
        percentiles
            For integers: the percentiles of sample slices that become the lowest and highest value;
            as text, LOW:HIGH.
        window
            For integers: those two values themselves; as text, LOW:HIGH (attenuation per voxel).
        preview
            Also write the middle slice as a PNG.
        save_settings
            Also write the options that suit other scans, for --settings.
        save_shifts
            Also write each projection's shift, for `axis_shifts`; it implies `jitter` reproject.
        device
            The device, by its number or a part of its name in `beambench devices`.
        memory
            Host memory for transfers, decoding and decoded frames (MiB).
        gpu_memory
            Device memory for slabs; by default 3072, or 512 on a software device (MiB).
        cache_size
            The most disk that decoded scans may take (GiB).
        force
            Replace outputs that exist.
        resume
            Go on from the parts that a cancelled or crashed run has finished.
        devices
            Share the work among these devices, such as 0,1; all is every card like the first; as
            text, LIST|all.
        slurm
            Share the work among this many tasks of a Slurm job array.
        partition
            With `slurm`: the partition.
        gres
            With `slurm`: the resources of each task, such as gpu:1; as text, LIST.
        gpus
            With `slurm`: the GPUs of each task, such as 1 or h100:1.
        time
            With `slurm`: the time limit of each task, such as 30 or 2:00:00.
        account
            With `slurm`: the account to charge.
        sbatch
            With `slurm`: more options for sbatch, such as \"--mem=8G --cpus-per-task=8\".
        """
        return self._run("reconstruct", locals())

    def center(
        self,
        input: ArrayOrFile,
        *,
        angles: ArrayOrFile | None = None,
        flats: ArrayOrFile | None = None,
        darks: ArrayOrFile | None = None,
        flat_mode: Literal["interpolate", "mean"] = "interpolate",
        log: bool = True,
        half_acquisition: bool = False,
        axis_shifts: ArrayOrFile | None = None,
        projections: Pair | None = None,
        exclude: Items | None = None,
        keep: Items | None = None,
        as_flats: Items | None = None,
        as_darks: Items | None = None,
        columns: Pair | None = None,
        layout: Literal["projections", "sinograms"] | None = None,
        axis: Literal["vertical", "horizontal"] | None = None,
        flip: Literal["none", "x", "y", "xy"] | None = None,
        search: Pair | None = None,
        tilt: Literal["auto"] | float | None = None,
        source_distance: Literal["auto"] | Literal["none"] | float | None = None,
        lamino_angle: float | None = None,
        middle_row: float | None = None,
        sense: Literal["listed", "reversed"] | None = None,
        jitter: Literal["correct", "reproject", "ignore"] | None = None,
        normalize: Literal["none", "monitor", "exposure", "air"] | None = None,
        air: Pair | None = None,
        monitor: ArrayOrFile | None = None,
        turn: Literal["each"] | Literal["all"] | int | None = None,
        turn_angle: float | None = None,
        ignore_translation: bool | None = None,
        data_path: Text | None = None,
        key_path: Text | None = None,
        flats_path: Text | None = None,
        darks_path: Text | None = None,
        angles_path: Text | None = None,
        pixel_size: float | None = None,
        out: File | None = None,
        vary: Literal["center", "lamino-angle", "middle-row", "regularization"] | None = None,
        center: float | None = None,
        sweep: Pair | None = None,
        step: float = 0.5,
        row: int | None = None,
        method: Literal["fbp", "dfi", "sirt", "cgls", "tv"] = "fbp",
        iterations: int | None = None,
        regularization: float | None = None,
        nonnegative: bool | None = None,
        filter: Literal["ramlak", "shepp-logan", "cosine", "hamming", "hann", "parzen"] = "ramlak",
        pad: Literal["edge", "zero"] = "edge",
        rings: bool = False,
        ring_method: Literal["all", "sorting"] | None = None,
        ring_width: int | None = None,
        outliers: float | None = None,
        beam_hardening: Items | None = None,
        paganin: float | None = None,
        energy: float | None = None,
        distance: float | None = None,
        bin: int = 1,
        roi: Items | None = None,
        mask: float | None = None,
        variant: Text | None = None,
        save_shifts: File | None = None,
        device: Text | None = None,
        memory: int = 2048,
        gpu_memory: int | None = None,
        cache_size: float = 100,
        force: bool = False,
    ) -> Result:
        """Find a scan's rotation centre, and try those around it.

        Parameters
        ----------
        input
            A Data Exchange or NXtomo file, a TIFF, EDF, FITS or NumPy stack, a folder, or one
            sinogram; or an array.
        angles
            Evenly spaced angles, LAST included, or a list; by default the scan's, else inferred; or
            an array (degrees).
        flats
            Flat fields in place of the scan's own: images, another scan, or one value for all
            pixels; or an array.
        darks
            Dark fields in place of the scan's own: images, another scan, or one value for all
            pixels; or an array.
        flat_mode
            How flats taken at several times are combined.
        log
            If False: the input is attenuation already: take no logarithm.
        half_acquisition
            A full turn with the axis near the detector's edge.
        axis_shifts
            A list of columns to add to the centre, one for each projection; or an array.
        projections
            The projections to use, counted from 0, B left out; as text, A:B.
        exclude
            Frames to leave out, such as 70:73,90; f0:3 are flats and d1 is a dark; as text, LIST.
        keep
            Frames to use although they look faulty, or all; as text, LIST.
        as_flats
            Projections that are really flats; as text, LIST.
        as_darks
            Projections that are really darks; as text, LIST.
        columns
            The detector columns to use, B left out; the centre still counts from the detector's
            edge; as text, A:B (unbinned pixels).
        layout
            What each stored image is; by default inferred.
        axis
            How the rotation axis lies in the stored projections; by default inferred.
        flip
            Mirror the images left to right (x) or top to bottom (y); by default as the file says.
        search
            The columns between which the centre is looked for, both included; as text, FIRST:LAST
            (unbinned pixels).
        tilt
            The axis's lean, above 0 if the centre rises with the row; by default corrected if it
            matters (degrees).
        source_distance
            From the source to the axis, which makes the beam a cone; auto takes the file's, as a
            lab scanner's files do by default (mm).
        lamino_angle
            For laminography: how far the axis leans towards the beam (degrees).
        middle_row
            The detector row at the source's height, or of a leaning volume's middle; by default the
            file's, or the middle one (unbinned pixels).
        sense
            For a cone beam or laminography: whether the stage turns as its angles say; by default
            inferred.
        jitter
            Take out the sample's sideways jumps, by its centre of mass or by reprojection; by
            default where the first shows them.
        normalize
            How to make up for a changing beam; by default by what the scan records, or else by air.
        air
            Normalise by these columns, which the sample never covers, in place of both edges; as
            text, A:B (unbinned pixels).
        monitor
            Normalise by this list of the beam's intensity, in place of the file's; or an array.
        turn
            Of several turns: one, counted from 0; each as a volume of its own; or all in one.
        turn_angle
            What one of those turns covers; by default 180 or 360, as the data suggest (degrees).
        ignore_translation
            Reconstruct although the file says that the sample moves, as in a helical scan.
        data_path
            The HDF5 dataset that holds the images.
        key_path
            The HDF5 dataset that holds their image keys.
        flats_path
            The HDF5 dataset that holds the flats.
        darks_path
            The HDF5 dataset that holds the darks.
        angles_path
            The HDF5 dataset that holds the angles.
        pixel_size
            An unbinned pixel at the sample, in place of the file's (micrometres).
        out
            Write a sweep of trial slices: a .tif stack, a .h5 file, a .ome.zarr volume or a
            folder/.
        vary
            What the sweep tries: center, which is the default, lamino-angle, middle-row or
            regularization.
        center
            For a sweep of something else: the rotation axis, in place of the one found (unbinned
            pixels).
        sweep
            The values to try, both ends included; by default 5 to each side of the one in use, or
            doubling weights; as text, FIRST:LAST.
        step
            Between two trial values.
        row
            The detector row of the trial slices; by default the middle one.
        method
            Filtered back projection, which for a cone beam is FDK; direct Fourier inversion; or an
            iterative method.
        iterations
            For sirt, cgls and tv: the rounds; by default as the method and the scan's size suggest.
        regularization
            For tv: the weight, as a multiple of what each slice's contrast and noise suggest; by
            default 1.
        nonnegative
            For sirt, cgls and tv: allow no attenuation below 0.
        filter
            Ramlak, shepp-logan, cosine, hamming, hann or parzen.
        pad
            How rows are extended before filtering.
        rings
            Remove rings, and repair dead columns.
        ring_method
            All kinds of stripes, which is the default, or a median of sorted columns alone.
        ring_width
            For sorting, which it implies: twice the widest stripe; by default 1% of the detector
            (pixels).
        outliers
            Replace pixels whose transmission is this far from their 3 x 3 median, such as 0.1.
        beam_hardening
            Replace each attenuation p by A1 p + A2 p² + ..., with up to four factors; as text,
            A1,A2,....
        paganin
            Retrieve phase by Paganin's method, with this delta/beta.
        energy
            The photon energy, in place of the file's (keV).
        distance
            From sample to detector, in place of the file's (mm).
        bin
            Average N x N pixels first.
        roi
            The columns and rows of each slice to keep, ends left out; as text, X0:X1,Y0:Y1.
        mask
            Zero all outside a circle of this share of the slice's width, such as 1.
        variant
            The method's kernel variant; by default the fastest accurate one.
        save_shifts
            Also write each projection's shift, for `axis_shifts`; it implies `jitter` reproject.
        device
            The device, by its number or a part of its name in `beambench devices`.
        memory
            Host memory for transfers, decoding and decoded frames (MiB).
        gpu_memory
            Device memory for slabs; by default 3072, or 512 on a software device (MiB).
        cache_size
            The most disk that decoded scans may take (GiB).
        force
            Replace outputs that exist.
        """
        return self._run("center", locals())

    def calibrate(
        self,
        input: ArraysOrFiles,
        *,
        calibrant: File,
        out: File | None = None,
        picture: File | None = None,
        wavelength: float | None = None,
        pixel_size: float | None = None,
        distance: float | None = None,
        poni: Geometry | None = None,
        beam: Pair | None = None,
        rings: Items | None = None,
        fix: Items | None = None,
        refine_wavelength: bool | None = None,
        keep_doubtful: bool | None = None,
        flip_rows: bool = False,
        mask: ArrayOrFile | None = None,
        flip_mask: bool = False,
        keep_gaps: bool | None = None,
        saturation: float | None = None,
        lowest: float | None = None,
        dark: ArrayOrFile | None = None,
        flat: ArrayOrFile | None = None,
        frames: Pair | None = None,
        channel: int | None = None,
        device: Text | None = None,
        memory: int = 2048,
        force: bool = False,
    ) -> Result:
        """Find a detector's geometry from the rings of a calibrant.

        Parameters
        ----------
        input
            HDF5, CBF, TIFF, EDF, SMV, mar345 or NumPy files, or folders of them, in the order of
            the sweep; or an array.
        calibrant
            One of these, or a CIF, JCPDS or pyFAI's .D file.
        out
            The geometry, as a PONI file; by default nothing is written, and the result has the
            arrays.
        picture
            A PNG of the frame with the fitted rings; by default named after `out`.
        wavelength
            By default the starting geometry's, or the header's (Å).
        pixel_size
            By default the starting geometry's, or the header's (µm).
        distance
            A hint, which may be 20% off (mm).
        poni
            A geometry as a hint, which also gives the detector, its orientation and its distortion;
            or a pyFAI integrator.
        beam
            A hint: where it meets the detector; as text, COLUMN:ROW (px).
        rings
            Places that lie on the calibrant's first, second or any other line; as text,
            COLUMN:ROW:RING,....
        fix
            Hold some of distance, poni1, poni2, rot1, rot2 at the hints' values; without one, a
            rotation at 0; as text, NAME,....
        refine_wavelength
            Fit the wavelength too.
        keep_doubtful
            Give the best fit even if the rings speak against it, or for another as well.
        flip_rows
            Count the rows from the last, as old Dioptas files do.
        mask
            An image that is not 0 where pixels are left out; or an array.
        flip_mask
            Reverse the mask's rows.
        keep_gaps
            Count the pixels between modules, if they hold valid values.
        saturation
            The highest valid value; by default the header's (counts).
        lowest
            The lowest valid value; by default 0 for counts, and any for floats and for noise about
            0 (counts).
        dark
            Frames whose mean is subtracted; or an array.
        flat
            Frames whose mean is each pixel's relative response; or an array.
        frames
            The frames to take, counted from 0 through all inputs, B left out; as text, A:B.
        channel
            Which threshold to take from frames that have several; by default 0.
        device
            The device, by its number or a part of its name in `beambench devices`.
        memory
            Host memory for transfers, decoding and decoded frames (MiB).
        force
            Replace outputs that exist.
        """
        return self._run("calibrate", locals())

    def integrate(
        self,
        input: ArraysOrFiles,
        *,
        out: File | None = None,
        bins: int = 1000,
        unit: Literal["q_nm^-1", "q_A^-1", "2th_deg", "2th_rad", "r_mm", "d_nm", "d_A"] | None = None,
        range: Pair | None = None,
        sector: Pair = "-180:180",
        azimuth_bins: int = 1,
        split: Literal["none", "bbox", "full"] = "none",
        polarization: float | None = None,
        solid_angle: bool = True,
        sigma_clip: float | None = None,
        clip_rounds: int = 5,
        percentile: Pair | None = None,
        errors: Literal["poisson", "azimuthal"] | None = None,
        normalize: Text | None = None,
        monitor: ArrayOrFile | None = None,
        background: ArrayOrFile | None = None,
        background_scale: float = 1,
        sum: bool = False,
        per_frame: bool = False,
        source_names: bool | None = None,
        form: Literal["fullprof", "topas"] | None = None,
        drop_empty: bool | None = None,
        poni: Geometry | None = None,
        wavelength: float | None = None,
        flip_rows: bool = False,
        fixed_geometry: bool | None = None,
        mask: ArrayOrFile | None = None,
        flip_mask: bool = False,
        keep_gaps: bool | None = None,
        save_mask: File | None = None,
        saturation: float | None = None,
        lowest: float | None = None,
        gain: Literal["auto"] | float | None = None,
        dark: ArrayOrFile | None = None,
        flat: ArrayOrFile | None = None,
        frames: Pair | None = None,
        channel: int | None = None,
        mesh: bool | None = None,
        merge: bool | None = None,
        ponis: Geometries | None = None,
        masks: Files | None = None,
        variant: Text | None = None,
        device: Text | None = None,
        memory: int = 2048,
        force: bool = False,
        resume: bool | None = None,
        devices: Items | None = None,
        slurm: int | None = None,
        partition: Text | None = None,
        gres: Items | None = None,
        gpus: Text | None = None,
        time: Text | None = None,
        account: Text | None = None,
        sbatch: Text | None = None,
    ) -> Result:
        """Integrate diffraction frames into profiles or cakes.

        Parameters
        ----------
        input
            HDF5, CBF, TIFF, EDF, SMV, mar345 or NumPy files, or folders of them, in the order of
            the sweep; or an array.
        out
            The profiles, as .dat, .xy, .xye, .fxye, .chi, .csv or NeXus .h5; by default nothing is
            written, and the result has the arrays.
        bins
            Along the radius.
        unit
            Of the radial axis; by default q_nm^-1.
        range
            Of the radial axis; by default all that the unmasked pixels cover; as text, LOW:HIGH.
        sector
            The azimuths to take; 0 is along a row, and 90 towards later rows; as text, FROM:TO
            (degrees).
        azimuth_bins
            More than 1 gives a cake.
        split
            How a pixel is shared among the bins that it touches.
        polarization
            Correct for it: about 0.99 at a synchrotron, 0 for an unpolarised source.
        solid_angle
            If False: do not correct for each pixel's solid angle.
        sigma_clip
            Leave out pixels this far from their bin's mean, such as Bragg spots.
        clip_rounds
            How often, at most, to clip.
        percentile
            In place of each bin's mean: 50 is its median, and 10:90 the mean of the pixels between
            those; as text, P|LOW:HIGH.
        errors
            From the values as photon counts, or from each bin's scatter; by default as the gain
            says.
        normalize
            Divide each frame by its exposure time, its monitor, or a header key or HDF5 dataset;
            none also leaves the background unscaled.
        monitor
            Divide each frame by its line of this list; or an array.
        background
            Frames whose mean profile is subtracted, normalised like the others; or a pattern such
            as .xye; or an array.
        background_scale
            What the background is multiplied by.
        sum
            Write only the sum of the frames' profiles.
        per_frame
            Write a text file for each frame, in a folder named like `out` without its ending.
        source_names
            Name the files of `per_frame` after their frames' files.
        form
            FullProf's XYDATA for .dat, or TOPAS's comments for .xy and .xye.
        drop_empty
            Leave bins without pixels out of text files, as .fxye and `form` always do.
        poni
            pyFAI's calibration, or a CrystFEL .geom file; by default the geometry in the first
            file's header; or a pyFAI integrator.
        wavelength
            In place of the geometry's (Å).
        flip_rows
            The geometry is for the frames with their rows reversed, as in old Dioptas files.
        fixed_geometry
            Take the calibration, or the first header, exactly as it is and for every frame.
        mask
            An image that is not 0 where pixels are left out; or an array.
        flip_mask
            Reverse the mask's rows.
        keep_gaps
            Count the pixels between modules, if they hold valid values.
        save_mask
            Also write every pixel that is always left out, as .edf, .npy, .tif or .mask.
        saturation
            The highest valid value; by default the header's (counts).
        lowest
            The lowest valid value; by default 0 for counts, and any for floats and for noise about
            0 (counts).
        gain
            What one photon adds to a pixel; by default measured where the values are not counts.
        dark
            Frames whose mean is subtracted; or an array.
        flat
            Frames whose mean is each pixel's relative response; or an array.
        frames
            The frames to take, counted from 0 through all inputs, B left out; as text, A:B.
        channel
            Which threshold to take from frames that have several; by default 0.
        mesh
            Take four axes as lines and points of a map, and not as frames and channels.
        merge
            Make one profile of frames that each have a PONI file of their own name.
        ponis
            Merge with these: one for each input, or for each frame; each a file or a pyFAI
            integrator.
        masks
            One for each geometry of a merge, in place of `mask`.
        variant
            Of the integration kernel; by default the fastest.
        device
            The device, by its number or a part of its name in `beambench devices`.
        memory
            Host memory for transfers, decoding and decoded frames (MiB).
        force
            Replace outputs that exist.
        resume
            Go on from the parts that a cancelled or crashed run has finished.
        devices
            Share the work among these devices, such as 0,1; all is every card like the first; as
            text, LIST|all.
        slurm
            Share the work among this many tasks of a Slurm job array.
        partition
            With `slurm`: the partition.
        gres
            With `slurm`: the resources of each task, such as gpu:1; as text, LIST.
        gpus
            With `slurm`: the GPUs of each task, such as 1 or h100:1.
        time
            With `slurm`: the time limit of each task, such as 30 or 2:00:00.
        account
            With `slurm`: the account to charge.
        sbatch
            With `slurm`: more options for sbatch, such as \"--mem=8G --cpus-per-task=8\".
        """
        return self._run("integrate", locals())

    def peak(
        self,
        input: Files,
        *,
        range: Pair,
        out: File | None = None,
        force: bool = False,
    ) -> Result:
        """Fit a peak's position, width and area in one profile or through a sweep.

        Parameters
        ----------
        input
            NeXus profiles, patterns such as .xye, or a folder of those.
        range
            Around the peak, with some background on both sides, in the profiles' unit; as text,
            LOW:HIGH.
        out
            A CSV file with a line for each profile.
        force
            Replace outputs that exist.
        """
        return self._run("peak", locals())

    def lines(
        self,
        phase: File,
        *,
        out: File | None = None,
        wavelength: float | None = None,
        d_min: float = 0.8,
        pressure: float = 0,
        temperature: float | None = None,
        bulk_modulus: float | None = None,
        modulus_slope: float | None = None,
        expansion: float | None = None,
        force: bool = False,
    ) -> Result:
        """List a phase's powder lines, at any pressure and temperature.

        Parameters
        ----------
        phase
            A calibrant, or a CIF, JCPDS or pyFAI's .D file.
        out
            The lines, as a CSV file.
        wavelength
            Gives 2θ, and puts the Lorentz and polarisation factors into a structure's intensities
            (Å).
        d_min
            The least spacing to list (Å).
        pressure
            Compresses the cell by the equation of state (GPa).
        temperature
            Expands the cell from its size at 298 K (K).
        bulk_modulus
            K0, in place of a JCPDS file's (GPa).
        modulus_slope
            K0', in place of a JCPDS file's; without either, 4.
        expansion
            Of the volume, such as 4e-5, in place of a JCPDS file's (1/K).
        force
            Replace outputs that exist.
        """
        return self._run("lines", locals())

    def spots(
        self,
        input: ArraysOrFiles,
        *,
        out: File | None = None,
        method: Literal["adaptive", "threshold"] | None = None,
        threshold: float | None = None,
        sigmas: float = 4,
        snr: float | None = None,
        snr_radius: int = 15,
        min_pixels: int = 3,
        max_pixels: int | None = None,
        resolution: Pair | None = None,
        hit_spots: int = 10,
        hot_pixels: Literal["mask", "keep"] | None = None,
        cxi: File | None = None,
        hits: File | None = None,
        profiles: File | None = None,
        bins: int | None = None,
        unit: Literal["q_nm^-1", "q_A^-1", "2th_deg", "2th_rad", "r_mm", "d_nm", "d_A"] | None = None,
        polarization: float | None = None,
        solid_angle: bool = True,
        poni: Geometry | None = None,
        wavelength: float | None = None,
        flip_rows: bool = False,
        fixed_geometry: bool | None = None,
        mask: ArrayOrFile | None = None,
        flip_mask: bool = False,
        keep_gaps: bool | None = None,
        save_mask: File | None = None,
        saturation: float | None = None,
        lowest: float | None = None,
        gain: Literal["auto"] | float | None = None,
        dark: ArrayOrFile | None = None,
        flat: ArrayOrFile | None = None,
        frames: Pair | None = None,
        channel: int | None = None,
        mesh: bool | None = None,
        device: Text | None = None,
        memory: int = 2048,
        force: bool = False,
        resume: bool | None = None,
        devices: Items | None = None,
        slurm: int | None = None,
        partition: Text | None = None,
        gres: Items | None = None,
        gpus: Text | None = None,
        time: Text | None = None,
        account: Text | None = None,
        sbatch: Text | None = None,
    ) -> Result:
        """Find Bragg spots in diffraction frames.

        Parameters
        ----------
        input
            HDF5, CBF, TIFF, EDF, SMV, mar345 or NumPy files, or folders of them, in the order of
            the sweep; or an array.
        out
            A CSV file with a line for each spot; by default nothing is written, and the result has
            the arrays.
        method
            Against each ring's own background, or a fixed count; by default adaptive, unless
            `threshold` is given.
        threshold
            The least value of a spot's pixel (counts).
        sigmas
            Adaptive: how far a pixel must be above its ring's background.
        snr
            A pixel must also be this many standard deviations above the others around it.
        snr_radius
            How far around it (pixels).
        min_pixels
            The smallest spot.
        max_pixels
            The largest spot.
        resolution
            Keep only spots with d in this range; as text, LOW:HIGH (Å).
        hit_spots
            A frame with this many spots is a hit.
        hot_pixels
            What is strong in nearly every frame; by default masked unless it is shaped like a spot.
        cxi
            Also write the hits with their peak lists, and beside that CrystFEL's .geom file.
        hits
            Also write each frame's number of spots and hit flag as CSV.
        profiles
            Adaptive: also write each frame's profile over the rings, as .h5, .csv or .dat.
        bins
            Adaptive: the number of rings; by default they are about four pixels wide.
        unit
            Adaptive: in which the rings are evenly spaced; by default q_nm^-1, or 2th_deg without a
            wavelength.
        polarization
            Correct for it: about 0.99 at a synchrotron, 0 for an unpolarised source.
        solid_angle
            If False: do not correct for each pixel's solid angle.
        poni
            pyFAI's calibration, or a CrystFEL .geom file; by default the geometry in the first
            file's header; or a pyFAI integrator.
        wavelength
            In place of the geometry's (Å).
        flip_rows
            The geometry is for the frames with their rows reversed, as in old Dioptas files.
        fixed_geometry
            Take the calibration, or the first header, exactly as it is and for every frame.
        mask
            An image that is not 0 where pixels are left out; or an array.
        flip_mask
            Reverse the mask's rows.
        keep_gaps
            Count the pixels between modules, if they hold valid values.
        save_mask
            Also write every pixel that is always left out, as .edf, .npy, .tif or .mask.
        saturation
            The highest valid value; by default the header's (counts).
        lowest
            The lowest valid value; by default 0 for counts, and any for floats and for noise about
            0 (counts).
        gain
            What one photon adds to a pixel; by default measured where the values are not counts.
        dark
            Frames whose mean is subtracted; or an array.
        flat
            Frames whose mean is each pixel's relative response; or an array.
        frames
            The frames to take, counted from 0 through all inputs, B left out; as text, A:B.
        channel
            Which threshold to take from frames that have several; by default 0.
        mesh
            Take four axes as lines and points of a map, and not as frames and channels.
        device
            The device, by its number or a part of its name in `beambench devices`.
        memory
            Host memory for transfers, decoding and decoded frames (MiB).
        force
            Replace outputs that exist.
        resume
            Go on from the parts that a cancelled or crashed run has finished.
        devices
            Share the work among these devices, such as 0,1; all is every card like the first; as
            text, LIST|all.
        slurm
            Share the work among this many tasks of a Slurm job array.
        partition
            With `slurm`: the partition.
        gres
            With `slurm`: the resources of each task, such as gpu:1; as text, LIST.
        gpus
            With `slurm`: the GPUs of each task, such as 1 or h100:1.
        time
            With `slurm`: the time limit of each task, such as 30 or 2:00:00.
        account
            With `slurm`: the account to charge.
        sbatch
            With `slurm`: more options for sbatch, such as \"--mem=8G --cpus-per-task=8\".
        """
        return self._run("spots", locals())

    def features(
        self,
        input: ArrayOrFile,
        *,
        out: File | None = None,
        frame: int | None = None,
        method: Literal["sift", "orb"] = "sift",
        max_features: int | None = None,
        mask: ArrayOrFile | None = None,
        window: Pair | None = None,
        bin: int = 1,
        double: bool = True,
        contrast: float = 0.04,
        edge: float = 10,
        fast_threshold: int = 20,
        descriptors: bool = True,
        repeat: int | None = None,
        device: Text | None = None,
        memory: int = 2048,
        force: bool = False,
    ) -> Result:
        """Find an image's SIFT or ORB features.

        Parameters
        ----------
        input
            An image or a stack, in any of the formats; or an array.
        out
            A CSV file with a line for each feature; by default nothing is written, and the result
            has the arrays.
        frame
            Which frame of a stack; by default the first.
        method
            SIFT is the more exact, and ORB the faster.
        max_features
            Keep the strongest this many of an image; by default 100000 for SIFT and 2000 for ORB.
        mask
            An image that is not 0 where no feature is to be taken; or an array.
        window
            The values that count as black and white; by default 0:255 for 8 bits, and otherwise
            auto, each image's percentiles 0.1 and 99.9; as text, auto|LOW:HIGH.
        bin
            Look for features in means of N x N pixels; positions stay in the full image.
        double
            If False: SIFT: do not double the image first, which is faster and finds fewer.
        contrast
            SIFT: the least contrast of a feature, as in OpenCV.
        edge
            SIFT: the largest ratio of a feature's two curvatures.
        fast_threshold
            ORB: a corner's least contrast, in 255ths of white.
        descriptors
            If False: leave the descriptors out of the file.
        repeat
            Find them this many times more, and give the median time from host memory to host
            memory.
        device
            The device, by its number or a part of its name in `beambench devices`.
        memory
            Host memory for transfers, decoding and decoded frames (MiB).
        force
            Replace outputs that exist.
        """
        return self._run("features", locals())

    def match(
        self,
        a: ArrayOrFile,
        b: ArrayOrFile,
        *,
        out: File | None = None,
        draw: File | None = None,
        model: Literal["shift", "rigid", "similarity", "affine", "homography"] = "homography",
        frame_a: int | None = None,
        frame_b: int | None = None,
        method: Literal["sift", "orb"] = "sift",
        max_features: int | None = None,
        mask: ArrayOrFile | None = None,
        window: Pair | None = None,
        bin: int = 1,
        double: bool = True,
        contrast: float = 0.04,
        edge: float = 10,
        fast_threshold: int = 20,
        mask_b: ArrayOrFile | None = None,
        ratio: float = 0.8,
        cross_check: bool = False,
        tolerance: float = 3,
        min_inliers: int = 8,
        seed: int = 0,
        device: Text | None = None,
        memory: int = 2048,
        force: bool = False,
    ) -> Result:
        """Match the features of two images, and find the transform between them.

        Parameters
        ----------
        a
            An image or a stack, in any of the formats; or an array.
        b
            Another, of any size and type; or an array.
        out
            A CSV file with a line for each match; by default nothing is written, and the result has
            the arrays.
        draw
            Also draw the matches into a PNG file.
        model
            The kind of transform.
        frame_a
            Which frame of A; by default the first.
        frame_b
            Which frame of B; by default the first.
        method
            SIFT is the more exact, and ORB the faster.
        max_features
            Keep the strongest this many of an image; by default 100000 for SIFT and 2000 for ORB.
        mask
            An image that is not 0 where no feature is to be taken; or an array.
        window
            The values that count as black and white; by default 0:255 for 8 bits, and otherwise
            auto, each image's percentiles 0.1 and 99.9; as text, auto|LOW:HIGH.
        bin
            Look for features in means of N x N pixels; positions stay in the full image.
        double
            If False: SIFT: do not double the image first, which is faster and finds fewer.
        contrast
            SIFT: the least contrast of a feature, as in OpenCV.
        edge
            SIFT: the largest ratio of a feature's two curvatures.
        fast_threshold
            ORB: a corner's least contrast, in 255ths of white.
        mask_b
            B's mask, if it is not the same as A's; or an array.
        ratio
            A match must be nearer than this share of the second nearest; 1 keeps all.
        cross_check
            Keep only features that are each other's nearest.
        tolerance
            How far an inlier may be from where the transform puts it (pixels).
        min_inliers
            Trust no transform on which fewer places agree.
        seed
            For RANSAC's samples.
        device
            The device, by its number or a part of its name in `beambench devices`.
        memory
            Host memory for transfers, decoding and decoded frames (MiB).
        force
            Replace outputs that exist.
        """
        return self._run("match", locals())

    def align(
        self,
        input: ArraysOrFiles,
        *,
        out: File | None = None,
        transforms: File | None = None,
        model: Literal["shift", "rigid", "similarity", "affine", "homography"] = "shift",
        reference: int | None = None,
        frame_to_frame: bool = False,
        frames: Pair | None = None,
        interpolation: Literal["cubic", "linear", "nearest"] = "cubic",
        float: bool = False,
        fill: float | None = None,
        method: Literal["sift", "orb"] = "sift",
        max_features: int | None = None,
        mask: ArrayOrFile | None = None,
        window: Pair | None = None,
        bin: int = 1,
        double: bool = True,
        contrast: float = 0.04,
        edge: float = 10,
        fast_threshold: int = 20,
        ratio: float = 0.8,
        cross_check: bool = False,
        tolerance: float = 3,
        min_inliers: int = 8,
        seed: int = 0,
        device: Text | None = None,
        memory: int = 2048,
        force: bool = False,
    ) -> Result:
        """Take the drift out of a stack of images.

        Parameters
        ----------
        input
            A stack in any of the formats, or image files or a folder of them, in order; or an
            array.
        out
            The aligned stack: .tif, .h5, .ome.zarr, or a folder ending in /; by default nothing is
            written, and the result has the arrays.
        transforms
            Also write each frame's transform, inliers and residual as CSV.
        model
            The kind of transform.
        reference
            The frame that the others are brought to; by default the first.
        frame_to_frame
            Match each frame with the one before, for a specimen that changes.
        frames
            The frames to take, counted from 0 through all inputs, B left out; as text, A:B.
        interpolation
            How frames are read between their pixels.
        float
            Write float32, and not the type of the input.
        fill
            The value of pixels from outside a frame; by default 0 for integers and NaN for floats.
        method
            SIFT is the more exact, and ORB the faster.
        max_features
            Keep the strongest this many of an image; by default 2000.
        mask
            An image that is not 0 where no feature is to be taken; or an array.
        window
            The values that count as black and white; by default 0:255 for 8 bits, and otherwise
            auto, each image's percentiles 0.1 and 99.9; as text, auto|LOW:HIGH.
        bin
            Look for features in means of N x N pixels; positions stay in the full image.
        double
            If False: SIFT: do not double the image first, which is faster and finds fewer.
        contrast
            SIFT: the least contrast of a feature, as in OpenCV.
        edge
            SIFT: the largest ratio of a feature's two curvatures.
        fast_threshold
            ORB: a corner's least contrast, in 255ths of white.
        ratio
            A match must be nearer than this share of the second nearest; 1 keeps all.
        cross_check
            Keep only features that are each other's nearest.
        tolerance
            How far an inlier may be from where the transform puts it (pixels).
        min_inliers
            Trust no transform on which fewer places agree.
        seed
            For RANSAC's samples.
        device
            The device, by its number or a part of its name in `beambench devices`.
        memory
            Host memory for transfers, decoding and decoded frames (MiB).
        force
            Replace outputs that exist.
        """
        return self._run("align", locals())

    def slime(
        self,
        *,
        size: Text,
        seed: Text | None = None,
        seed_text: Text | None = None,
        seeds: int = 1,
        x0: int | None = None,
        z0: int | None = None,
        width: int | None = None,
        height: int | None = None,
        world: bool = False,
        out: File | None = None,
        order: Literal["seed", "nearest"] = "seed",
        near_x: int = 0,
        near_z: int = 0,
        limit: int | None = None,
        variant: Text | None = None,
        device: Text | None = None,
        force: bool = False,
        resume: bool | None = None,
        devices: Items | None = None,
        slurm: int | None = None,
        partition: Text | None = None,
        gres: Items | None = None,
        gpus: Text | None = None,
        time: Text | None = None,
        account: Text | None = None,
        sbatch: Text | None = None,
    ) -> Result:
        """Find solid squares of Minecraft slime chunks, over an area and a range of seeds.

        Parameters
        ----------
        size
            The side of the square of slime chunks, or a width along x and a height along z
            (chunks).
        seed
            The world's seed: a signed 64-bit number, or text as typed in the game.
        seed_text
            In place of `seed`: like the game, take even a number that is too long as text.
        seeds
            How many seeds to search, counting up from the first.
        x0
            The lowest x to try (chunks).
        z0
            The lowest z to try (chunks).
        width
            How many values of x to try (chunks).
        height
            How many values of z to try (chunks).
        world
            Search the whole world in place of a rectangle.
        out
            A CSV file with a line for each square, by its corner of lowest x and z; by default
            nothing is written, and the result has the arrays.
        order
            By seed, x and z, or the nearest first.
        near_x
            With `order` nearest: the x to measure from (chunks).
        near_z
            With `order` nearest: the z to measure from (chunks).
        limit
            List only so many hits, the first in that order; all are still counted.
        variant
            A variant of the kernel `slime`, in place of the one that suits the search.
        device
            The device, by its number or a part of its name in `beambench devices`.
        force
            Replace outputs that exist.
        resume
            Go on from the parts that a cancelled or crashed run has finished.
        devices
            Share the work among these devices, such as 0,1; all is every card like the first; as
            text, LIST|all.
        slurm
            Share the work among this many tasks of a Slurm job array.
        partition
            With `slurm`: the partition.
        gres
            With `slurm`: the resources of each task, such as gpu:1; as text, LIST.
        gpus
            With `slurm`: the GPUs of each task, such as 1 or h100:1.
        time
            With `slurm`: the time limit of each task, such as 30 or 2:00:00.
        account
            With `slurm`: the account to charge.
        sbatch
            With `slurm`: more options for sbatch, such as \"--mem=8G --cpus-per-task=8\".
        """
        return self._run("slime", locals())

    def slime_seeds(
        self,
        *,
        size: Text,
        x: int,
        z: int,
        out: File | None = None,
        device: Text | None = None,
        force: bool = False,
        resume: bool | None = None,
        devices: Items | None = None,
        slurm: int | None = None,
        partition: Text | None = None,
        gres: Items | None = None,
        gpus: Text | None = None,
        time: Text | None = None,
        account: Text | None = None,
        sbatch: Text | None = None,
    ) -> Result:
        """Find all seeds that give a solid square of slime chunks at one place.

        Parameters
        ----------
        size
            The side of the square of slime chunks, or a width along x and a height along z
            (chunks).
        x
            The square's lowest x (chunks).
        z
            The square's lowest z (chunks).
        out
            A CSV file with a line for each seed; by default nothing is written, and the result has
            the arrays.
        device
            The device, by its number or a part of its name in `beambench devices`.
        force
            Replace outputs that exist.
        resume
            Go on from the parts that a cancelled or crashed run has finished.
        devices
            Share the work among these devices, such as 0,1; all is every card like the first; as
            text, LIST|all.
        slurm
            Share the work among this many tasks of a Slurm job array.
        partition
            With `slurm`: the partition.
        gres
            With `slurm`: the resources of each task, such as gpu:1; as text, LIST.
        gpus
            With `slurm`: the GPUs of each task, such as 1 or h100:1.
        time
            With `slurm`: the time limit of each task, such as 30 or 2:00:00.
        account
            With `slurm`: the account to charge.
        sbatch
            With `slurm`: more options for sbatch, such as \"--mem=8G --cpus-per-task=8\".
        """
        return self._run("slime-seeds", locals())

    def slime_afk(
        self,
        *,
        seed: Text | None = None,
        seed_text: Text | None = None,
        seeds: int = 1,
        x0: int | None = None,
        z0: int | None = None,
        width: int | None = None,
        height: int | None = None,
        world: bool = False,
        threshold: int | None = None,
        out: File | None = None,
        order: Literal["seed", "count", "nearest"] = "seed",
        near_x: int = 0,
        near_z: int = 0,
        limit: int | None = None,
        device: Text | None = None,
        force: bool = False,
        resume: bool | None = None,
        devices: Items | None = None,
        slurm: int | None = None,
        partition: Text | None = None,
        gres: Items | None = None,
        gpus: Text | None = None,
        time: Text | None = None,
        account: Text | None = None,
        sbatch: Text | None = None,
    ) -> Result:
        """Find the standing places with the most slime chunks around the player.

        Parameters
        ----------
        seed
            The world's seed: a signed 64-bit number, or text as typed in the game.
        seed_text
            In place of `seed`: like the game, take even a number that is too long as text.
        seeds
            How many seeds to search, counting up from the first.
        x0
            The lowest x to try (chunks).
        z0
            The lowest z to try (chunks).
        width
            How many values of x to try (chunks).
        height
            How many values of z to try (chunks).
        world
            Search the whole world in place of a rectangle.
        threshold
            The fewest slime chunks in the ring; by default what a hundred places or more should
            reach.
        out
            A CSV file with a line for each place; by default nothing is written, and the result has
            the arrays.
        order
            Each seed's best first, the best of all seeds first, or the nearest first.
        near_x
            With `order` nearest: the x to measure from (chunks).
        near_z
            With `order` nearest: the z to measure from (chunks).
        limit
            List only so many hits, the first in that order; all are still counted.
        device
            The device, by its number or a part of its name in `beambench devices`.
        force
            Replace outputs that exist.
        resume
            Go on from the parts that a cancelled or crashed run has finished.
        devices
            Share the work among these devices, such as 0,1; all is every card like the first; as
            text, LIST|all.
        slurm
            Share the work among this many tasks of a Slurm job array.
        partition
            With `slurm`: the partition.
        gres
            With `slurm`: the resources of each task, such as gpu:1; as text, LIST.
        gpus
            With `slurm`: the GPUs of each task, such as 1 or h100:1.
        time
            With `slurm`: the time limit of each task, such as 30 or 2:00:00.
        account
            With `slurm`: the account to charge.
        sbatch
            With `slurm`: more options for sbatch, such as \"--mem=8G --cpus-per-task=8\".
        """
        return self._run("slime-afk", locals())

    def inspect(
        self,
        input: ArrayOrFile,
        *,
        angles: ArrayOrFile | None = None,
        flats: ArrayOrFile | None = None,
        darks: ArrayOrFile | None = None,
        flat_mode: Literal["interpolate", "mean"] = "interpolate",
        log: bool = True,
        half_acquisition: bool = False,
        axis_shifts: ArrayOrFile | None = None,
        projections: Pair | None = None,
        exclude: Items | None = None,
        keep: Items | None = None,
        as_flats: Items | None = None,
        as_darks: Items | None = None,
        columns: Pair | None = None,
        layout: Literal["projections", "sinograms"] | None = None,
        axis: Literal["vertical", "horizontal"] | None = None,
        flip: Literal["none", "x", "y", "xy"] | None = None,
        search: Pair | None = None,
        tilt: Literal["auto"] | float | None = None,
        source_distance: Literal["auto"] | Literal["none"] | float | None = None,
        lamino_angle: float | None = None,
        middle_row: float | None = None,
        sense: Literal["listed", "reversed"] | None = None,
        jitter: Literal["correct", "reproject", "ignore"] | None = None,
        normalize: Literal["none", "monitor", "exposure", "air"] | None = None,
        air: Pair | None = None,
        monitor: ArrayOrFile | None = None,
        turn: Literal["each"] | Literal["all"] | int | None = None,
        turn_angle: float | None = None,
        ignore_translation: bool | None = None,
        data_path: Text | None = None,
        key_path: Text | None = None,
        flats_path: Text | None = None,
        darks_path: Text | None = None,
        angles_path: Text | None = None,
        pixel_size: float | None = None,
        poni: Geometry | None = None,
        wavelength: float | None = None,
        flip_rows: bool = False,
        fixed_geometry: bool | None = None,
        mask: ArrayOrFile | None = None,
        flip_mask: bool = False,
        keep_gaps: bool | None = None,
        saturation: float | None = None,
        lowest: float | None = None,
        gain: Literal["auto"] | float | None = None,
        dark: ArrayOrFile | None = None,
        flat: ArrayOrFile | None = None,
        frames: Pair | None = None,
        channel: int | None = None,
        mesh: bool | None = None,
        scan: bool | None = None,
        memory: int = 2048,
    ) -> Result:
        """Say what a file or folder holds, and how that is known, without a GPU.

        Parameters
        ----------
        input
            Images of any format or a folder of them, NeXus profiles, a .poni or .geom file, or a
            list of numbers; or an array.
        angles
            Evenly spaced angles, LAST included, or a list; by default the scan's, else inferred; or
            an array (degrees).
        flats
            Flat fields in place of the scan's own: images, another scan, or one value for all
            pixels; or an array.
        darks
            Dark fields in place of the scan's own: images, another scan, or one value for all
            pixels; or an array.
        flat_mode
            How flats taken at several times are combined.
        log
            If False: the input is attenuation already: take no logarithm.
        half_acquisition
            A full turn with the axis near the detector's edge.
        axis_shifts
            A list of columns to add to the centre, one for each projection; or an array.
        projections
            The projections to use, counted from 0, B left out; as text, A:B.
        exclude
            Frames to leave out, such as 70:73,90; f0:3 are flats and d1 is a dark; as text, LIST.
        keep
            Frames to use although they look faulty, or all; as text, LIST.
        as_flats
            Projections that are really flats; as text, LIST.
        as_darks
            Projections that are really darks; as text, LIST.
        columns
            The detector columns to use, B left out; the centre still counts from the detector's
            edge; as text, A:B (unbinned pixels).
        layout
            What each stored image is; by default inferred.
        axis
            How the rotation axis lies in the stored projections; by default inferred.
        flip
            Mirror the images left to right (x) or top to bottom (y); by default as the file says.
        search
            The columns between which the centre is looked for, both included; as text, FIRST:LAST
            (unbinned pixels).
        tilt
            The axis's lean, above 0 if the centre rises with the row; by default corrected if it
            matters (degrees).
        source_distance
            From the source to the axis, which makes the beam a cone; auto takes the file's, as a
            lab scanner's files do by default (mm).
        lamino_angle
            For laminography: how far the axis leans towards the beam (degrees).
        middle_row
            The detector row at the source's height, or of a leaning volume's middle; by default the
            file's, or the middle one (unbinned pixels).
        sense
            For a cone beam or laminography: whether the stage turns as its angles say; by default
            inferred.
        jitter
            Take out the sample's sideways jumps, by its centre of mass or by reprojection; by
            default where the first shows them.
        normalize
            How to make up for a changing beam; by default by what the scan records, or else by air.
        air
            Normalise by these columns, which the sample never covers, in place of both edges; as
            text, A:B (unbinned pixels).
        monitor
            Normalise by this list of the beam's intensity, in place of the file's; or an array.
        turn
            Of several turns: one, counted from 0; each as a volume of its own; or all in one.
        turn_angle
            What one of those turns covers; by default 180 or 360, as the data suggest (degrees).
        ignore_translation
            Reconstruct although the file says that the sample moves, as in a helical scan.
        data_path
            The HDF5 dataset that holds the images.
        key_path
            The HDF5 dataset that holds their image keys.
        flats_path
            The HDF5 dataset that holds the flats.
        darks_path
            The HDF5 dataset that holds the darks.
        angles_path
            The HDF5 dataset that holds the angles.
        pixel_size
            An unbinned pixel at the sample, in place of the file's (micrometres).
        poni
            pyFAI's calibration, or a CrystFEL .geom file; by default the geometry in the first
            file's header; or a pyFAI integrator.
        wavelength
            In place of the geometry's (Å).
        flip_rows
            The geometry is for the frames with their rows reversed, as in old Dioptas files.
        fixed_geometry
            Take the calibration, or the first header, exactly as it is and for every frame.
        mask
            An image that is not 0 where pixels are left out; or an array.
        flip_mask
            Reverse the mask's rows.
        keep_gaps
            Count the pixels between modules, if they hold valid values.
        saturation
            The highest valid value; by default the header's (counts).
        lowest
            The lowest valid value; by default 0 for counts, and any for floats and for noise about
            0 (counts).
        gain
            What one photon adds to a pixel; by default measured where the values are not counts.
        dark
            Frames whose mean is subtracted; or an array.
        flat
            Frames whose mean is each pixel's relative response; or an array.
        frames
            The frames to take, counted from 0 through all inputs, B left out; as text, A:B.
        channel
            Which threshold to take from frames that have several; by default 0.
        mesh
            Take four axes as lines and points of a map, and not as frames and channels.
        scan
            Check it as a tomography scan, whatever it seems to be; any option for scans implies
            this.
        memory
            Host memory for transfers, decoding and decoded frames (MiB).
        """
        return self._run("inspect", locals())

    def sample(
        self,
        kind: Literal["tomo", "powder", "crystal", "drift"],
        *,
        out: File,
        size: int | None = None,
        rows: int | None = None,
        frames: int | None = None,
        turn: float | None = None,
        center: float | None = None,
        source_distance: float | None = None,
        pixel_size: float | None = None,
        lamino_angle: float | None = None,
        flux: float | None = None,
        device: Text | None = None,
        force: bool = False,
    ) -> Result:
        """Simulate a measurement.

        Parameters
        ----------
        kind
            What to simulate: tomo, powder, crystal, or a drifting stack of images.
        out
            Ending in .h5: Data Exchange, or for diffraction NXmx with a .poni file beside it; a
            drifting stack is NeXus, or TIFF if it ends in .tif.
        size
            The detector's width; by default 256, 1024 for diffraction, or 512 for drift (pixels).
        rows
            The detector's height; by default its width (pixels).
        frames
            By default as many as the detector's width, 8 for diffraction, or 16 for drift.
        turn
            Tomo: the range of the angles, its end left out; by default 180, or 360 for a cone beam
            or laminography (degrees).
        center
            Tomo: the rotation axis; by default the detector's middle.
        source_distance
            Tomo: from the source to the axis, which makes the beam a cone (mm).
        pixel_size
            Tomo: a pixel at the axis; by default 1 (micrometres).
        lamino_angle
            Tomo: how far the axis leans towards the beam, with a flat sample (degrees).
        flux
            In the open beam, the background or a white pixel, which sets the noise; by default
            20000, 20 for powder, 2 for crystal and 1000 for drift (counts).
        device
            The device, by its number or a part of its name in `beambench devices`.
        force
            Replace outputs that exist.
        """
        return self._run("sample", locals())

    def demo(
        self,
        *,
        out: File = "beambench-demo",
        device: Text | None = None,
        force: bool = False,
    ) -> Result:
        """Simulate a tomography scan and a powder sweep, analyse both, and compare with the truth.

        Parameters
        ----------
        out
            The folder for the simulated measurements and their results.
        device
            The device, by its number or a part of its name in `beambench devices`.
        force
            Replace outputs that exist.
        """
        return self._run("demo", locals())

    def ab(
        self,
        kernel: File,
        a: File,
        b: File,
        *,
        size: int | None = None,
        sizes: Items | None = None,
        data: File | None = None,
        poni: Geometry | None = None,
        run: int | None = None,
        against: int | None = None,
        fail_on_regression: bool = False,
        out: File | None = None,
        difference: File | None = None,
        cache: Literal["hot", "flushed"] = "hot",
        clock: Literal["timestamps", "wall"] | None = None,
        precision: float = 0.5,
        time_limit: float = 5,
        warm_up: float = 0.5,
        margin: float = 1,
        timeout: float = 15,
        device: Text | None = None,
        force: bool = False,
    ) -> Result:
        """Check two versions of a kernel, and time them against each other.

        Parameters
        ----------
        kernel
            A name from `beambench kernels`, or the .json manifest of a kernel of your own.
        a
            A variant or a .wgsl file, perhaps followed by :NAME=VALUE,... for other constants.
        b
            A variant or a .wgsl file, perhaps followed by :NAME=VALUE,... for other constants.
        size
            Of the generated input: a detector's width; by default 2048, or 64 on a software device.
        sizes
            Run a session at each of these, to see where the sides cross; as text, N,N,....
        data
            Take the input from a scan, sweep or image of your own.
        poni
            The geometry of that sweep, if its header has none; or a pyFAI integrator.
        run
            Take the input from a job in the history, with all its options.
        against
            Also compare B with the B of an earlier session.
        fail_on_regression
            End with status 1 if B is slower than A, or than in that session.
        out
            Also write the session as .json, .csv, .md or .html.
        difference
            Also write B less A as a TIFF image, around an output where they differ.
        cache
            Whether a launch finds in the caches what the one before left there.
        clock
            By default the device's timestamps, if it has them.
        precision
            Stop when the interval reaches no further than this to each side (percent).
        time_limit
            Or after this long (seconds).
        warm_up
            Run both sides this long first (seconds).
        margin
            A difference up to this counts as the same (percent).
        timeout
            Stop a kernel that keeps the device this long without finishing (seconds).
        device
            The device, by its number or a part of its name in `beambench devices`.
        force
            Replace outputs that exist.
        """
        return self._run("ab", locals())

    def grid(
        self,
        kernel: File,
        a: File,
        b: Files,
        *,
        constants: Items | None = None,
        keep: bool = False,
        size: int | None = None,
        data: File | None = None,
        poni: Geometry | None = None,
        run: int | None = None,
        out: File | None = None,
        cache: Literal["hot", "flushed"] = "hot",
        clock: Literal["timestamps", "wall"] | None = None,
        precision: float = 0.5,
        time_limit: float = 5,
        warm_up: float = 0.5,
        margin: float = 1,
        timeout: float = 15,
        device: Text | None = None,
        force: bool = False,
    ) -> Result:
        """Race many versions of a kernel, over a grid of constants, against a baseline A.

        Parameters
        ----------
        kernel
            A name from `beambench kernels`, or the .json manifest of a kernel of your own.
        a
            A variant or a .wgsl file, perhaps followed by :NAME=VALUE,... for other constants.
        b
            The contenders: variants or .wgsl files, each perhaps with :NAME=VALUE,....
        constants
            Enter each contender with every combination of these; as text, NAME=N,N,....
        keep
            Let later jobs use the winner, if it is faster than what they use now.
        size
            Of the generated input: a detector's width; by default 2048, or 64 on a software device.
        data
            Take the input from a scan, sweep or image of your own.
        poni
            The geometry of that sweep, if its header has none; or a pyFAI integrator.
        run
            Take the input from a job in the history, with all its options.
        out
            Also write the table as .json or .csv, or with its heat map as .html.
        cache
            Whether a launch finds in the caches what the one before left there.
        clock
            By default the device's timestamps, if it has them.
        precision
            Stop when the interval reaches no further than this to each side (percent).
        time_limit
            Or after this long (seconds).
        warm_up
            Run both sides this long first (seconds).
        margin
            A difference up to this counts as the same (percent).
        timeout
            Stop a kernel that keeps the device this long without finishing (seconds).
        device
            The device, by its number or a part of its name in `beambench devices`.
        force
            Replace outputs that exist.
        """
        return self._run("grid", locals())

    def compile(
        self,
        kernel: File,
        side: File,
        *,
        size: int | None = None,
        text_only: bool = False,
        out: File | None = None,
        device: Text | None = None,
        force: bool = False,
    ) -> Result:
        """List the compiler's messages on a shader, or write the code that it generates.

        Parameters
        ----------
        kernel
            A name from `beambench kernels`, or the .json manifest of a kernel of your own.
        side
            A variant or a .wgsl file, perhaps followed by :NAME=VALUE,... for other constants.
        size
            Of the generated input: a detector's width; by default 2048, or 64 on a software device.
        text_only
            Leave out what depends on the kernel: its entry points, its constants and the device's
            limits.
        out
            Write the code that Dawn generates for the driver: SPIR-V, HLSL or MSL.
        device
            The device, by its number or a part of its name in `beambench devices`.
        force
            Replace outputs that exist.
        """
        return self._run("compile", locals())

    def bench(
        self,
        *,
        kernel: Items | None = None,
        size: int | None = None,
        device: Text | None = None,
    ) -> Result:
        """Check and time every kernel variant.

        Parameters
        ----------
        kernel
            Only these kernels; as text, NAME,....
        size
            The detector's width and the number of angles; by default 2048, or 64 on a software
            device.
        device
            The device, by its number or a part of its name in `beambench devices`.
        """
        return self._run("bench", locals())

    def tune(
        self,
        *,
        kernel: Items | None = None,
        variant: Text | None = None,
        size: int | None = None,
        reset: bool = False,
        cache: Literal["hot", "flushed"] = "hot",
        clock: Literal["timestamps", "wall"] | None = None,
        precision: float = 0.5,
        time_limit: float = 5,
        warm_up: float = 0.5,
        margin: float = 1,
        timeout: float = 15,
        device: Text | None = None,
    ) -> Result:
        """Find the fastest correct variants for this device and size, for later jobs to use.

        Parameters
        ----------
        kernel
            Only these kernels; as text, NAME,....
        variant
            Try only this one of one kernel, perhaps with :NAME=VALUE,..., against what jobs use
            now.
        size
            The detector's width; by default 2048, or 64 on a software device.
        reset
            Forget this device's tunings instead.
        cache
            Whether a launch finds in the caches what the one before left there.
        clock
            By default the device's timestamps, if it has them.
        precision
            Stop when the interval reaches no further than this to each side (percent).
        time_limit
            Or after this long (seconds).
        warm_up
            Run both sides this long first (seconds).
        margin
            A difference up to this counts as the same (percent).
        timeout
            Stop a kernel that keeps the device this long without finishing (seconds).
        device
            The device, by its number or a part of its name in `beambench devices`.
        """
        return self._run("tune", locals())

    def devices(
        self,
    ) -> Result:
        """List the GPUs that can be used.
        """
        return self._run("devices", locals())

    def doctor(
        self,
        *,
        device: Text | None = None,
        engine: Text | None = None,
        report: File | None = None,
        force: bool = False,
    ) -> Result:
        """Check the installation, the GPU and each engine, and say how to mend what is wrong.

        Parameters
        ----------
        device
            The device, by its number or a part of its name in `beambench devices`.
        engine
            Self-check only this engine, such as tomography; by default all.
        report
            Also try every variant, and write the findings without personal paths, to send with a
            bug report.
        force
            Replace outputs that exist.
        """
        return self._run("doctor", locals())
