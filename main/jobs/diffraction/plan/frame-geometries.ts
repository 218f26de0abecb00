// Each frame's own geometry, in a sweep during which the wavelength or the detector's place changes.
import type { Geometry } from '../../../../gpu/diffraction/geometry.js';
import { movedBy } from '../../../../gpu/diffraction/placement.js';
import { InputError } from '../../../common/errors.js';
import type { Setting } from '../../../formats/frame-file.js';
import type { PlanParams } from '../fields.js';
import type { Measurement } from '../open-measurement.js';
import { rough, type Account } from './account.js';
import { ANGSTROM, inMetres, type Calibration } from './calibration.js';

/** Changes below these are a motor's or an encoder's noise: as a share, in pixels, and in radians. */
const SAME = { share: 1e-4, pixels: 0.1, radians: 2e-5 };
/** A calibration was made at a header's wavelength if it is within this share of it. */
const CALIBRATED_WITHIN = 0.01;
/** In pixels: with a calibration, the headers' beam centre may wander this far. */
const MOST_WANDERING = 1;

export interface FrameGeometries {
  /** No two are alike. */
  readonly all: readonly Geometry[];
  /** For each frame, its place in `all`. Undefined if there is only one. */
  readonly places?: readonly number[];
}

export function geometryOf({ all, places }: FrameGeometries, frame: number): Geometry {
  return all[places?.[frame] ?? 0];
}

interface Range {
  readonly low: number;
  readonly high: number;
  readonly values: readonly number[];
}

function rangeOf(figures: readonly (number | undefined)[]): Range {
  const values = [...new Set(figures)].filter((value) => value !== undefined).sort((a, b) => a - b);
  return { low: values[0], high: values[values.length - 1], values };
}

function changes({ low, high }: Range): boolean {
  return high / low - 1 > SAME.share;
}

function nearest({ values }: Range, wanted: number): number {
  return values.reduce((best, value) =>
    Math.abs(value - wanted) < Math.abs(best - wanted) ? value : best,
  );
}

/** Whether the headers have the detector turn, or move sideways by more than some pixels. */
function movesSideways(settings: readonly Setting[], pixels: number): boolean {
  const [first, ...rest] = settings.flatMap(({ geometry }) => geometry ?? []);
  if (rest.length > 0 && rest.length + 1 < settings.length) return true;
  return rest.some((own) => {
    const back = movedBy(
      own,
      (first.distance - own.distance) / (Math.cos(own.rot1) * Math.cos(own.rot2)),
    );
    const turn = Math.hypot(own.rot1 - first.rot1, own.rot2 - first.rot2, own.rot3 - first.rot3);
    const shift = Math.hypot(back.poni1 - first.poni1, back.poni2 - first.poni2);
    return turn > SAME.radians || shift > pixels * first.pixel1;
  });
}

function keyOf({
  distance,
  wavelength = 1,
  poni1,
  poni2,
  pixel1,
  rot1,
  rot2,
  rot3,
}: Geometry): string {
  const figures = [
    ...[distance, wavelength].map((value) => Math.log(value) / SAME.share),
    ...[poni1, poni2].map((value) => value / pixel1 / SAME.pixels),
    ...[rot1, rot2, rot3].map((value) => value / SAME.radians),
  ];
  return figures.map(Math.round).join();
}

function grouped(geometries: readonly Geometry[]): FrameGeometries {
  const known = new Map<string, number>();
  const all: Geometry[] = [];
  const places = geometries.map((geometry) => {
    const key = keyOf(geometry);
    if (!known.has(key)) known.set(key, all.push(geometry) - 1);
    return known.get(key) as number;
  });
  return { all, places: all.length > 1 ? places : undefined };
}

/** Works out the geometries of a sweep's frames. */
class Placer {
  readonly wavelengths: Range;
  readonly distances: Range;
  readonly followsWavelength: boolean;

  constructor(
    private readonly calibration: Calibration,
    private readonly measurement: Measurement,
    private readonly params: PlanParams,
  ) {
    const { allSettings } = measurement;
    this.wavelengths = rangeOf(
      calibration.wavelengths ?? allSettings.map(({ wavelength }) => wavelength),
    );
    this.distances = rangeOf(
      calibration.distances ?? allSettings.map((own) => this.headerOf(own)?.distance),
    );
    this.followsWavelength = changes(this.wavelengths) && params.wavelength === undefined;
  }

  /** The stated distance at which the calibration holds. */
  get calibratedDistance(): number {
    return (
      this.calibration.distances?.[0] ?? nearest(this.distances, this.calibration.geometry.distance)
    );
  }

  all(): Geometry[] {
    const { calibration, measurement, params } = this;
    const { geometry: base, file } = calibration;
    const ratio =
      (base.wavelength ?? NaN) /
      (this.followsWavelength ? nearest(this.wavelengths, base.wavelength ?? 0) : NaN);
    const refinement = Math.abs(ratio - 1) < CALIBRATED_WITHIN ? ratio : 1;
    const reference = changes(this.distances) ? this.calibratedDistance : undefined;
    return measurement.settings.map((setting, frame) => {
      const number = measurement.sweep.numbers[frame];
      const header = this.headerOf(setting);
      const stated = calibration.wavelengths?.[number] ?? setting.wavelength;
      const wavelength = this.followsWavelength
        ? refinement * this.required(stated, frame, 'wavelength')
        : base.wavelength;
      if (file === undefined) {
        const own = this.required(header, frame, 'geometry');
        return { ...own, wavelength, flipRows: own.flipRows !== params.flipRows };
      }
      if (reference === undefined) return { ...base, wavelength };
      const distance = this.required(
        calibration.distances?.[number] ?? header?.distance,
        frame,
        'distance',
      );
      return { ...movedBy(base, distance - reference), wavelength };
    });
  }

  private headerOf({ geometry }: Setting): Geometry | undefined {
    return geometry && inMetres(geometry, this.params);
  }

  private required<Value>(value: Value | undefined, frame: number, what: string): Value {
    if (value !== undefined) return value;
    throw new InputError(
      `The ${what} changes during the sweep, and ${this.measurement.sweep.nameOf(frame)} gives none. ` +
        'Choose other --frames, or add --fixed-geometry.',
    );
  }
}

function span({ low, high }: Range, unit: number): string {
  return [low, high].map((value) => rough(value / unit, 6)).join(' to ');
}

function noteOtherWavelength(
  { geometry, file }: Calibration,
  { low }: Range,
  params: PlanParams,
  account: Account,
): void {
  const [own, header] = [geometry.wavelength ?? NaN, low].map((metres) =>
    rough(metres / ANGSTROM, 6),
  );
  if (params.wavelength !== undefined || !(Math.abs(own / header - 1) > CALIBRATED_WITHIN)) return;
  account.notice(
    `The wavelength is the ${own} Å of ${file}, but the frames' header has ${header}. --wavelength settles it.`,
  );
}

export function frameGeometries(
  calibration: Calibration,
  measurement: Measurement,
  params: PlanParams,
  account: Account,
): FrameGeometries {
  const { geometry, file } = calibration;
  const { name } = measurement.sweep;
  if (params.fixedGeometry) return { all: [geometry] };
  const placer = new Placer(calibration, measurement, params);
  const { wavelengths, distances, followsWavelength } = placer;
  const moves = movesSideways(
    measurement.allSettings,
    file === undefined ? SAME.pixels : MOST_WANDERING,
  );
  if (moves && file !== undefined) {
    throw new InputError(
      `The detector turns or moves sideways during ${name}, by its headers, so ${file} cannot hold for all frames. ` +
        'Take the frames of each place apart, or add --fixed-geometry.',
    );
  }
  if (!changes(wavelengths)) noteOtherWavelength(calibration, wavelengths, params, account);
  else if (!followsWavelength)
    account.notice(
      `The headers of ${name} give wavelengths of ${span(wavelengths, ANGSTROM)} Å, but --wavelength is used for all.`,
    );
  const changing = [
    followsWavelength && ['wavelength', `${span(wavelengths, ANGSTROM)} Å`],
    changes(distances) && ['distance', `${span(distances, 1e-3)} mm`],
    moves && ['beam centre or angle', 'several'],
  ].filter((change) => change !== false);
  if (changing.length === 0) return { all: [geometry] };

  for (const [what, values] of changing)
    account.fact(`${what} by frame`, values, 'read', `the headers of ${name}`);
  const isMoved = file !== undefined && changes(distances);
  account.correction(
    `The ${changing.map(([what, values]) => `${what} (${values})`).join(' and the ')} of ${name} ` +
      `${changing.length > 1 ? 'change' : 'changes'} from frame to frame, and each frame's own is used. ` +
      (isMoved
        ? `${file} is taken to hold at ${rough(1000 * placer.calibratedDistance, 6)} mm. `
        : '') +
      '--fixed-geometry overrides this.',
  );
  return grouped(placer.all());
}
