// What can be done with a detector's frames, and the form of each.
import type { Signal } from '@preact/signals';
import type { JSX } from 'preact';
import { NOT_MERGED } from '../../../main/jobs/diffraction/integrate/schema.js';
import type { JobName } from '../../../main/jobs/kinds.js';
import type { Reader } from '../../documents/documents.js';
import { Fields, MoreFields } from '../../forms/job-form.js';
import type { Params } from '../../state.js';
import { Choices } from '../../widgets/controls.js';
import {
  calibrateOptions,
  integrateOptions,
  mergeOptions,
  PIXEL_FIELDS,
  SHARED_FIELDS,
  spotOptions,
} from './previews.js';
import { calibrateParams, mergeParams, params, spotParams, task, type Task } from './state.js';

const DETECTOR_FIELDS = ['poni', 'flipRows', 'mask', 'polarization'];
const BIN_FIELDS = ['bins', 'unit', 'range', 'split', 'sector'];
const TITLES = { calibrate: 'Calibrate', integrate: 'Profiles', spots: 'Spots', merge: 'Merge' };

interface TaskInfo {
  readonly kind: JobName;
  readonly values: Signal<Params>;
  /** Its button. */
  readonly action: string;
  /** Those of its form that are in sight, and those that are not even folded away. */
  readonly shown: readonly string[];
  readonly hidden: readonly string[];
  readonly options: (read: Reader) => Params;
}

export const TASKS: Readonly<Record<Task, TaskInfo>> = {
  calibrate: {
    kind: 'calibrate',
    values: calibrateParams,
    action: 'Calibrate the detector',
    shown: ['calibrant', 'wavelength', 'pixelSize', 'distance', 'beam', 'rings', 'fix', 'out'],
    hidden: PIXEL_FIELDS,
    options: (read) => calibrateOptions(read(params), read(calibrateParams)),
  },
  integrate: {
    kind: 'integrate',
    values: params,
    action: 'Integrate all frames',
    shown: [...BIN_FIELDS, 'sigmaClip', 'background', 'out'],
    hidden: ['input', 'merge', 'ponis', 'masks', ...DETECTOR_FIELDS],
    options: (read) => integrateOptions(read(params)),
  },
  spots: {
    kind: 'spots',
    values: spotParams,
    action: 'Find spots in all frames',
    shown: ['method', 'sigmas', 'threshold', 'minPixels', 'resolution', 'hitSpots', 'out'],
    hidden: SHARED_FIELDS,
    options: (read) => spotOptions(read(params), read(spotParams)),
  },
  merge: {
    kind: 'integrate',
    values: params,
    action: 'Merge the frames',
    shown: ['ponis', 'masks', ...BIN_FIELDS],
    hidden: [
      'input',
      'merge',
      'out',
      'sum',
      'backgroundScale',
      'sourceNames',
      ...NOT_MERGED,
      ...DETECTOR_FIELDS,
    ],
    options: (read) => mergeOptions(read(params), read(mergeParams).out),
  },
};

export function TaskForm(): JSX.Element {
  const { kind, values, shown, hidden } = TASKS[task.value];
  return (
    <div class="form">
      <Fields
        kind="integrate"
        values={params}
        names={DETECTOR_FIELDS.filter((name) => name !== 'poni' || task.value !== 'merge')}
      />
      <Choices
        label="Task"
        options={TITLES}
        value={task.value}
        onChange={(next) => (task.value = next)}
      />
      <Fields key={task.value} kind={kind} values={values} names={shown} />
      {task.value === 'merge' && <Fields kind={kind} values={mergeParams} names={['out']} />}
      <MoreFields kind={kind} values={values} names={[...shown, ...hidden]} />
    </div>
  );
}
