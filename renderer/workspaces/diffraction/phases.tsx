// Phases, whose lines are drawn on the frame, on the cake and under the profile.
import type { JSX } from 'preact';
import type { Placement } from '../../../main/bridge/replies.js';
import { CALIBRANT_NAMES } from '../../../main/common/calibrant-names.js';
import { messageOf } from '../../../main/common/errors.js';
import type { LinesResult } from '../../../main/jobs/diffraction/lines/schema.js';
import { call } from '../../bridge.js';
import { fileName, shortNumber } from '../../format.js';
import { withLabels } from '../../forms/labels.js';
import { attempt, type Params } from '../../state.js';
import { NumberInput } from '../../widgets/draft-input.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad, type Loading, type Size } from '../../widgets/hooks.js';
import { widestAngle } from './scattering.js';
import { documents, phases } from './state.js';

const A_FILE = 'file';
/** The theme's on a plot, and one like it that shows on a dark picture. */
const COLOURS = [
  { colour: 'third', glow: '#5dffb0' },
  { colour: 'fifth', glow: '#ff8fc8' },
  { colour: 'fourth', glow: '#d3a6ff' },
  { colour: 'sixth', glow: '#e3f06b' },
  { colour: 'accent', glow: '#8cc4ff' },
];
/** More would hide the data. Those that are left out are the weakest. */
const MOST_LINES = 150;
const CONDITIONS = [
  { name: 'pressure', label: 'Pressure', unit: 'GPa' },
  { name: 'temperature', label: 'Temperature', unit: 'K' },
];
/** These are asked for where a file lacks them. */
const CONSTANTS = [
  { name: 'bulkModulus', label: 'Bulk modulus', unit: 'K0', flag: '--bulk-modulus' },
  { name: 'modulusSlope', label: 'Modulus slope', unit: 'K0′', flag: '--bulk-modulus' },
  { name: 'expansion', label: 'Expansion', unit: 'α', flag: '--expansion' },
];

export interface DrawnLine {
  /** In radians. */
  readonly twoTheta: number;
  readonly label: string;
  /** The strongest has 1, as all have whose intensities are not known. */
  readonly height: number;
}

export interface DrawnPhase {
  /** The options of `lines`. */
  readonly params: Params;
  readonly colour: string;
  readonly glow: string;
  readonly lines: readonly DrawnLine[];
  readonly result?: LinesResult;
  readonly error?: string;
}

function drawnLines({ lines }: LinesResult): DrawnLine[] {
  const all = lines.map(({ twoTheta = NaN, indices, intensity = 100 }) => ({
    twoTheta: (twoTheta * Math.PI) / 180,
    label: indices?.join(indices.every((index) => index >= 0 && index < 10) ? '' : ' ') ?? '',
    height: intensity / 100,
  }));
  return all.sort((a, b) => b.height - a.height).slice(0, MOST_LINES);
}

/** The lines that reach the detector, strongest first. */
export function usePhaseLines(
  all: readonly Params[],
  placement: Placement | undefined,
  size: Size,
): Loading<readonly DrawnPhase[]> {
  const wavelength = placement?.wavelength && 1e10 * placement.wavelength;
  const least =
    placement && wavelength && wavelength / (2 * Math.sin(widestAngle(placement, size) / 2));
  // Rounded down, so that a geometry that is being dragged does not ask at every step.
  const dMin = least && Math.max(2 ** (Math.floor(8 * Math.log2(least)) / 8), 0.1);
  const load = async (params: Params, place: number): Promise<DrawnPhase> => {
    const own = { params, ...COLOURS[place % COLOURS.length], lines: [] };
    if (!wavelength) return { ...own, error: 'Lines need a geometry with a wavelength.' };
    return (
      call('lines', { params: { ...params, wavelength, dMin } }) as Promise<LinesResult>
    ).then(
      (result) => ({ ...own, result, lines: drawnLines(result) }),
      (error: unknown) => ({ ...own, error: messageOf(error) }),
    );
  };
  return useLoad(
    [all, wavelength, dMin],
    all.length === 0 ? undefined : () => Promise.all(all.map(load)),
  );
}

export function AddPhase(): JSX.Element {
  const id = documents.front.value;
  const add = (names: readonly string[]): void =>
    documents.within(
      id,
      () => (phases.value = [...phases.value, ...names.map((phase) => ({ phase }))]),
    );
  const choose = (select: HTMLSelectElement): void => {
    const { value } = select;
    select.selectedIndex = 0;
    if (value !== A_FILE) add([value]);
    else attempt(async () => add(await pick({ title: 'CIF, JCPDS or .D files', mode: 'files' })));
  };
  return (
    <select
      class="quiet"
      aria-label="Add a phase"
      onChange={(event) => choose(event.currentTarget)}
    >
      <option hidden>Phase</option>
      {CALIBRANT_NAMES.map((name) => (
        <option key={name}>{name}</option>
      ))}
      <option value={A_FILE}>A file…</option>
    </select>
  );
}

function PhaseRow({ place, drawn }: { place: number; drawn: DrawnPhase | undefined }): JSX.Element {
  const params = phases.value[place];
  const { colour = 'none', result, error } = drawn ?? {};
  const name = fileName(String(params.phase));
  const set = (key: string, value: number | undefined): void =>
    void (phases.value = phases.value.with(place, { ...params, [key]: value }));
  const isAsked = (flag: string): boolean =>
    error?.includes(withLabels('lines', flag)) === true ||
    CONSTANTS.some((own) => own.flag === flag && params[own.name] !== undefined);
  const entry = (key: string, label: string): JSX.Element => (
    <NumberInput
      label={label}
      value={params[key] as number | undefined}
      onCommit={(value) => set(key, value)}
      onClear={() => set(key, undefined)}
    />
  );
  const isThinned = result !== undefined && result.lines.length > MOST_LINES;
  return (
    <div class="inputs overlay" role="group" aria-label={name}>
      <span class={`swatch ${colour}`} />
      <span class="name" title={String(params.phase)}>
        {name}
        {result && result.volume !== 1 && `, V/V0 ${shortNumber(result.volume, 4)}`}
        {isThinned && `, the ${MOST_LINES} strongest`}
        {result?.reach !== undefined && `, down to ${shortNumber(result.reach, 3)} Å`}
      </span>
      {CONDITIONS.map(({ name: key, label, unit }) => (
        <label key={key}>
          {entry(key, label)}
          {unit}
        </label>
      ))}
      {CONSTANTS.filter(({ flag }) => isAsked(flag)).map(({ name: key, label, unit }) => (
        <label key={key} class="wide">
          {unit}
          {entry(key, label)}
        </label>
      ))}
      <button class="quiet" onClick={() => (phases.value = phases.value.toSpliced(place, 1))}>
        Remove
      </button>
      {error && <p class="note">{error}</p>}
    </div>
  );
}

export function PhaseRows({ drawn }: { drawn: readonly DrawnPhase[] }): JSX.Element {
  return (
    <>
      {phases.value.map((_, place) => (
        <PhaseRow key={place} place={place} drawn={drawn.at(place)} />
      ))}
    </>
  );
}
