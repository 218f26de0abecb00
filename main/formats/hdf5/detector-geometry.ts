// A detector's place from a NeXus file: by its chains of transformations, or else by beam centre
// and distance. Any figure may have a value for each frame.
import type { FrameShape, Geometry, Panel, Vector } from '../../../gpu/diffraction/geometry.js';
import { wavelengthOrEnergy } from '../../../gpu/diffraction/parallax.js';
import {
  alignedGeometry,
  geometryOfPanels,
  panelAt,
  scaled,
  sum,
  swapAxes,
} from '../../../gpu/diffraction/placement.js';
import { upTo } from '../../common/numbers.js';
import { inKeV, inMetres, metresIn } from '../../common/units.js';
import type { FrameFile, Setting } from '../frame-file.js';
import type { Hdf5Node } from './node.js';
import { firstQuantity } from './raw-values.js';
import { chainAt, follow } from './transformations.js';

/** Chooses a frame's among the values of a figure. */
type Chooser = (values: readonly number[]) => number;
/** Works something out for a frame, from figures that have been read once. */
type ByFrame<Value> = (pick: Chooser) => Value | undefined;

type Placed = Setting & {
  readonly geometryDoubt?: string;
  readonly settings?: FrameFile['settings'];
};

const FIRST: Chooser = (values) => values[0];

function modulesOf(detector: Hdf5Node): Hdf5Node[] {
  return detector.children().filter((node) => node.keys().includes('fast_pixel_direction'));
}

/** A lone module is the whole frame, whatever it says: writers disagree on the order of its sides. */
function moduleOf(module: Hdf5Node, shape: FrameShape, isLone: boolean): (pick: Chooser) => Panel {
  const [fast, slow] = ['fast', 'slow'].map((way) => chainAt(module, `${way}_pixel_direction`));
  const [start, size] = ['data_origin', 'data_size'].map(
    (name) => firstQuantity(module, [name])?.values.slice(-2) ?? [NaN, NaN],
  );
  const [rows, columns] = [shape.height, shape.width].map((side, axis) =>
    isLone ? upTo(side) : { start: start[axis], end: start[axis] + size[axis] },
  );
  return (pick) => {
    const [row, column] = [slow, fast].map((chain): Vector =>
      swapAxes(sum(follow(chain, 1, pick), scaled(follow(chain, 0, pick), -1))),
    );
    return panelAt({ rows, columns, origin: swapAxes(follow(fast, 0, pick)), row, column });
  };
}

function byModules(modules: readonly Hdf5Node[], shape: FrameShape): ByFrame<Geometry> {
  const readers = modules.map((module) => moduleOf(module, shape, modules.length === 1));
  return (pick) => {
    const panels = readers.map((panelOf) => panelOf(pick));
    const fits = ({ rows, columns }: Panel): boolean =>
      rows.end <= shape.height && columns.end <= shape.width;
    return panels.every(fits) ? geometryOfPanels(panels, shape) : undefined;
  };
}

function byBeamCentre(detector: Hdf5Node): ByFrame<Geometry> {
  const lengths = (...names: string[]): number[] => {
    const { values = [NaN], units = 'm' } = firstQuantity(detector, names) ?? {};
    return values.map((value) => Math.abs(value) * (metresIn(units) ?? NaN));
  };
  const [[pixel1], [pixel2]] = [lengths('y_pixel_size'), lengths('x_pixel_size')];
  const inPixels = (name: string, pixel: number): number[] => {
    const { values = [NaN], units = '' } = firstQuantity(detector, [name]) ?? {};
    return values.map((value) => value * ((metresIn(units) ?? pixel) / pixel));
  };
  const distances = lengths('distance', 'detector_distance');
  const [rows, columns] = [inPixels('beam_center_y', pixel1), inPixels('beam_center_x', pixel2)];
  return (pick) =>
    alignedGeometry({
      pixel1,
      pixel2,
      distance: pick(distances),
      beamRow: pick(rows),
      beamColumn: pick(columns),
    });
}

/** Whether the file has the detector turned, so that a beam centre and a distance do not place it. */
function isTurned(detector: Hdf5Node, modules: readonly Hdf5Node[]): boolean {
  const swing = firstQuantity(detector, ['goniometer/two_theta', 'goniometer/two_theta_start']);
  const steps = [
    ...chainAt(detector, detector.findIfSound('depends_on')?.text() ?? '.'),
    ...modules.flatMap((module) => chainAt(module, 'fast_pixel_direction')),
  ];
  const turns = steps.filter(({ isRotation }) => isRotation).flatMap(({ amounts }) => amounts);
  return Boolean(swing?.values[0]) || turns.some((turn) => turn !== 0);
}

function geometryReader(detector: Hdf5Node, shape: FrameShape): ByFrame<Geometry> | string {
  const modules = modulesOf(detector);
  const chained = modules.length > 0 ? byModules(modules, shape) : undefined;
  if (chained?.(FIRST)) return chained;
  if (modules.length > 1) return 'its modules cannot be placed by their transformations';
  if (!isTurned(detector, modules)) return byBeamCentre(detector);
  return 'the detector is turned, and no module is placed by a whole chain in known units';
}

function wavelengthReader(entry: Hdf5Node): ByFrame<number> {
  const beams = ['instrument/beam', 'sample/beam'];
  const figure = (name: string): ReturnType<typeof firstQuantity> =>
    firstQuantity(entry, [
      ...beams.map((beam) => `${beam}/incident_${name}`),
      `instrument/monochromator/${name}`,
    ]);
  const [wavelength, energy] = [figure('wavelength'), figure('energy')];
  // With weights, the values are the spectrum of every frame.
  const isSpectrum = (figure('wavelength_weights') ?? figure('energy_weights')) !== undefined;
  return (pick) => {
    const own = (values: readonly number[]): number[] => [(isSpectrum ? FIRST : pick)(values)];
    if (wavelength) {
      return inMetres({ values: own(wavelength.values), units: wavelength.units ?? 'angstrom' });
    }
    const keV = energy && inKeV({ ...energy, values: own(energy.values) });
    return keV && wavelengthOrEnergy(keV);
  };
}

export function geometryOf(detector: Hdf5Node, shape: FrameShape): Geometry | undefined {
  const reader = geometryReader(detector, shape);
  return typeof reader === 'string' ? undefined : reader(FIRST);
}

/** In metres. */
export function wavelengthOf(entry: Hdf5Node): number | undefined {
  return wavelengthReader(entry)(FIRST);
}

/** The first frame's value, and each frame's if any figure changes from one to the next. */
function valuesOf<Value>(read: ByFrame<Value>, frames: number): (Value | undefined)[] {
  let varies = false;
  const first = read((values) => {
    varies ||= values.length === frames && values.some((value) => value !== values[0]);
    return values[0];
  });
  if (!varies) return [first];
  return Array.from({ length: frames }, (_, frame) =>
    read((values) => values[values.length === frames ? frame : 0]),
  );
}

export function placementIn(
  entry: Hdf5Node,
  detector: Hdf5Node | undefined,
  shape: FrameShape,
  frames: number,
): Placed {
  const reader = detector && geometryReader(detector, shape);
  const geometries = typeof reader === 'function' ? valuesOf(reader, frames) : [undefined];
  const wavelengths = valuesOf(wavelengthReader(entry), frames);
  const settings = Array.from(
    { length: Math.max(geometries.length, wavelengths.length) },
    (_, frame): Setting => ({
      geometry: geometries[frame % geometries.length],
      wavelength: wavelengths[frame % wavelengths.length],
    }),
  );
  return {
    ...settings[0],
    geometryDoubt: typeof reader === 'string' ? reader : undefined,
    settings: settings.length > 1 ? settings : undefined,
  };
}
