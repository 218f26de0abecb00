// A detector's place from a NeXus file: by its chain of transformations, or else by beam centre
// and distance.
import type { FrameShape, Geometry } from '../../../gpu/diffraction/geometry.js';
import { wavelengthOrEnergy } from '../../../gpu/diffraction/parallax.js';
import {
  alignedGeometry,
  geometryOfPlane,
  type Vector,
} from '../../../gpu/diffraction/placement.js';
import { inKeV, inMetres, metresIn } from '../../common/units.js';
import type { Hdf5Node } from './node.js';
import { firstQuantity, readList } from './raw-values.js';

const MAX_CHAIN = 32;

function scaled([x, y, z]: Vector, factor: number): Vector {
  return [factor * x, factor * y, factor * z];
}

function sum(...vectors: Vector[]): Vector {
  return vectors.reduce((a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]]);
}

function rotated(point: Vector, axis: Vector, radians: number): Vector {
  const [x, y, z] = scaled(axis, 1 / Math.hypot(...axis));
  const across: Vector = [
    y * point[2] - z * point[1],
    z * point[0] - x * point[2],
    x * point[1] - y * point[0],
  ];
  const along = x * point[0] + y * point[1] + z * point[2];
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  return sum(scaled(point, cos), scaled(across, sin), scaled([x, y, z], along * (1 - cos)));
}

function vectorAttribute(node: Hdf5Node, name: string): Vector | undefined {
  const parts = node.attribute(name)?.split(':').map(Number);
  return parts?.length === 3 ? (parts as Vector) : undefined;
}

/** Applies one transformation, `times` over. What is not known makes the result NaN. */
function transformed(point: Vector, step: Hdf5Node, times: number): Vector {
  const units = step.attribute('units') ?? '';
  const amount = times * readList(step)[0];
  const vector = vectorAttribute(step, 'vector') ?? [NaN, NaN, NaN];
  const offsetUnit = metresIn(step.attribute('offset_units') ?? units) ?? 1;
  const offset = scaled(vectorAttribute(step, 'offset') ?? [0, 0, 0], offsetUnit);
  if (step.attribute('transformation_type') === 'rotation') {
    return sum(
      rotated(point, vector, /^rad/i.test(units) ? amount : (amount * Math.PI) / 180),
      offset,
    );
  }
  return sum(point, scaled(vector, amount * (metresIn(units) ?? NaN)), offset);
}

/** Where the place `pixels` along one of a module's directions is in the laboratory. */
function placeAlong(direction: Hdf5Node, pixels: number): Vector {
  let point = transformed([0, 0, 0], direction, pixels);
  let step: Hdf5Node | undefined = direction;
  for (let links = 0; step && links < MAX_CHAIN; links++) {
    const next: string = step.attribute('depends_on') ?? '.';
    if (next === '.') return point;
    step = step.parent.findIfSound(next);
    if (step) point = transformed(point, step, 1);
  }
  return [NaN, NaN, NaN];
}

function byTransformations(detector: Hdf5Node, shape: FrameShape): Geometry | undefined {
  const modules = detector
    .children()
    .filter((node) => node.keys().includes('fast_pixel_direction'));
  const fast = modules.at(0)?.findIfSound('fast_pixel_direction');
  const slow = modules.at(0)?.findIfSound('slow_pixel_direction');
  if (modules.length !== 1 || !fast || !slow) return undefined;
  // NeXus has x to the left and y up, seen from the sample; frames begin at the top left.
  const place = (direction: Hdf5Node, pixels: number): Vector => {
    const [x, y, z] = placeAlong(direction, pixels);
    return [-y, -x, z];
  };
  const step = (direction: Hdf5Node): Vector =>
    sum(place(direction, 1), scaled(place(direction, 0), -1));
  return geometryOfPlane({ origin: place(fast, 0), row: step(slow), column: step(fast) }, shape);
}

function byBeamCentre(detector: Hdf5Node): Geometry | undefined {
  const length = (...names: string[]): number => {
    const quantity = firstQuantity(detector, names);
    return inMetres(quantity && { ...quantity, units: quantity.units ?? 'm' }) ?? NaN;
  };
  const [pixel1, pixel2] = [length('y_pixel_size'), length('x_pixel_size')];
  const inPixels = (name: string, pixel: number): number => {
    const { values = [NaN], units = '' } = firstQuantity(detector, [name]) ?? {};
    return values[0] * ((metresIn(units) ?? pixel) / pixel);
  };
  const swing = firstQuantity(detector, ['goniometer/two_theta', 'goniometer/two_theta_start']);
  if (swing?.values[0]) return undefined;
  return alignedGeometry({
    pixel1,
    pixel2,
    distance: length('distance', 'detector_distance'),
    beamRow: inPixels('beam_center_y', pixel1),
    beamColumn: inPixels('beam_center_x', pixel2),
  });
}

export function geometryOf(detector: Hdf5Node, shape: FrameShape): Geometry | undefined {
  return byTransformations(detector, shape) ?? byBeamCentre(detector);
}

/** In metres. */
export function wavelengthOf(entry: Hdf5Node): number | undefined {
  const beams = ['instrument/beam', 'sample/beam'];
  const wavelength = firstQuantity(entry, [
    ...beams.map((beam) => `${beam}/incident_wavelength`),
    'instrument/monochromator/wavelength',
  ]);
  if (wavelength) return inMetres({ ...wavelength, units: wavelength.units ?? 'angstrom' });
  const energies = [
    ...beams.map((beam) => `${beam}/incident_energy`),
    'instrument/monochromator/energy',
  ];
  const energy = inKeV(firstQuantity(entry, energies));
  return energy && wavelengthOrEnergy(energy);
}
