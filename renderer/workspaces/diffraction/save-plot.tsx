// Saves what a plot shows in any format of `integrate`, by running that.
import type { JSX } from 'preact';
import { beside } from '../../../main/common/file-names.js';
import { integrate } from '../../../main/jobs/diffraction/integrate/schema.js';
import { forPreview } from '../../../main/jobs/roles.js';
import { call } from '../../bridge.js';
import { fileName } from '../../format.js';
import { inputsOf } from '../../forms/values.js';
import { attempt, type Params } from '../../state.js';
import { pick } from '../../widgets/file-picker.js';
import { exports } from './state.js';

interface Format {
  readonly label: string;
  readonly ending: string;
  readonly form?: string;
  /** Set if a file can hold more than one profile. */
  readonly holdsMany?: boolean;
}

const FORMATS: readonly Format[] = [
  { label: 'NeXus .h5', ending: 'h5', holdsMany: true },
  { label: '.csv', ending: 'csv', holdsMany: true },
  { label: 'pyFAI .dat', ending: 'dat', holdsMany: true },
  { label: '.xy', ending: 'xy' },
  { label: '.xye', ending: 'xye' },
  { label: 'Fit2D .chi', ending: 'chi' },
  { label: 'GSAS .fxye', ending: 'fxye' },
  { label: 'FullProf .dat', ending: 'dat', form: 'fullprof' },
  { label: 'TOPAS .xy', ending: 'xy', form: 'topas' },
  { label: 'TOPAS .xye', ending: 'xye', form: 'topas' },
];

interface SaveProps {
  /** The options that give what the plot shows. */
  readonly params: Params | undefined;
  /** The frames of a sweep go to a file each in the formats that hold one profile. */
  readonly shows: 'profile' | 'cake' | 'sweep';
  /** What follows the input's name in the file's. */
  readonly name: string;
  /** The run that the plot shows, if it is no preview. */
  readonly run?: number;
}

async function save(
  given: Params,
  { shows, name, run }: SaveProps,
  { ending, form, holdsMany }: Format,
): Promise<void> {
  const standing =
    run === undefined
      ? undefined
      : await call('standing', { kind: 'integrate', run, params: given });
  if (standing?.inputs.length) {
    throw new Error(
      `${fileName(standing.inputs[0])} has changed since run ${run}, so saving would give other profiles than these. ` +
        'Integrate again, or take CSV for what is shown.',
    );
  }
  const start = beside(inputsOf(given)[0], `_${name}.${ending}`);
  const [chosen] = await pick({ title: `Save the ${shows}`, mode: 'save', start });
  if (!chosen) return;
  const out = /\.\w+$/.test(chosen) ? chosen : `${chosen}.${ending}`;
  const perFrame = shows === 'sweep' && !holdsMany && !given.sum;
  const params = {
    ...forPreview(integrate, given),
    out,
    form,
    perFrame,
    sourceNames: perFrame || undefined,
  };
  exports.add(out);
  // The dialog has asked before it gave the name of a file that exists.
  await call('submit', { kind: 'integrate', params, replaces: [chosen] });
}

export function SavePlot(props: SaveProps): JSX.Element {
  const { params, shows } = props;
  const formats = FORMATS.filter(({ holdsMany }) => holdsMany ?? shows !== 'cake');
  const choose = (select: HTMLSelectElement): void => {
    const format = formats[select.selectedIndex - 1];
    select.selectedIndex = 0;
    if (params) attempt(() => save(params, props, format));
  };
  return (
    <select
      class="quiet"
      aria-label="Save as"
      disabled={!params}
      onChange={(event) => choose(event.currentTarget)}
    >
      <option hidden>Save</option>
      {formats.map(({ label }) => (
        <option key={label}>{label}</option>
      ))}
    </select>
  );
}
