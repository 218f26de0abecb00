// A job's options as a form, made from its schema.
import type { Signal } from '@preact/signals';
import type { JSX } from 'preact';
import type { z } from 'zod';
import { choicesOf, flagOf, infoOf } from '../../main/jobs/fields.js';
import { JOB_KINDS, type JobName } from '../../main/jobs/kinds.js';
import { call } from '../bridge.js';
import { wordsOf } from '../format.js';
import { attempt, forAnotherRun, say, type Params } from '../state.js';
import { pick } from './file-picker.js';

const OUTPUTS = /^(out|preview|hits|profiles|difference|transforms|draw|save[A-Z]\w*)$/;

/** Where a key's own words say too little. */
const LABELS: Readonly<Record<string, string>> = {
  out: 'Output',
  poni: 'PONI file',
  center: 'Centre',
  roi: 'Region',
  log: 'Take logarithm',
  pad: 'Padding',
  snr: 'Local SNR',
  snrRadius: 'SNR radius',
  gpuMemory: 'GPU memory',
  force: 'Replace outputs',
  rings: 'Remove rings',
  bin: 'Binning',
  split: 'Pixel splitting',
  type: 'Pixel type',
  normalize: 'Normalise by',
  paganin: 'Paganin δ/β',
  maxFeatures: 'Most features',
  crossCheck: 'Cross-check',
  minInliers: 'Fewest inliers',
  double: 'Double image',
  fastThreshold: 'FAST threshold',
  draw: 'Picture',
  maskB: 'Mask of B',
  frameA: 'Frame of A',
  frameB: 'Frame of B',
  float: 'Write floats',
  x0: 'First x',
  z0: 'First z',
  seedText: 'Text seed',
  nearX: 'Near x',
  nearZ: 'Near z',
  devices: 'Share among devices',
  slurm: 'Slurm tasks',
  partition: 'Slurm partition',
  gres: 'Slurm resources',
  gpus: 'GPUs a task',
  time: 'Time limit',
  account: 'Slurm account',
  sbatch: 'sbatch options',
};

const SYMBOLS: Readonly<Record<string, string>> = {
  pixels: 'px',
  'unbinned pixels': 'px',
  percent: '%',
  micrometres: 'µm',
  degrees: '°',
  seconds: 's',
  'attenuation per voxel': '/voxel',
};

function shapeOf(kind: JobName): Readonly<Record<string, z.ZodType>> {
  return JOB_KINDS[kind].schema.shape;
}

/** Those of the values that a kind of job takes. */
export function paramsFor(kind: JobName, values: Params): Params {
  return Object.fromEntries(
    Object.entries(values).filter(([key, value]) => key in shapeOf(kind) && value !== undefined),
  );
}

/** A stored run's parameters without those that are the default, as a form would hold them. */
export function typedParams(kind: JobName, stored: Params): Params {
  const given = Object.entries(paramsFor(kind, forAnotherRun(stored)));
  return Object.fromEntries(
    given.filter(([key, value]) => value !== shapeOf(kind)[key].safeParse(undefined).data),
  );
}

export function change(values: Signal<Params>, changes: Params): void {
  values.value = { ...values.value, ...changes };
}

/** The end of a path says more than its start. */
function showEnd(input: HTMLInputElement | null): void {
  if (input && input !== document.activeElement)
    requestAnimationFrame(() => (input.scrollLeft = input.scrollWidth));
}

interface FieldProps {
  readonly name: string;
  readonly type: z.ZodType;
  readonly values: Signal<Params>;
}

function Control({ name, type, values }: FieldProps): JSX.Element {
  const { value: form, unit, isPath } = infoOf(type);
  const given = values.value[name] as string | number | boolean | undefined;
  const initial = type.safeParse(undefined).data as typeof given;
  const set = (value: unknown): void =>
    change(values, { [name]: value === '' || value === initial ? undefined : value });
  if (!form)
    return (
      <input
        type="checkbox"
        checked={Boolean(given ?? initial)}
        onChange={(event) => set(event.currentTarget.checked)}
      />
    );

  const choices = choicesOf(type);
  if (choices) {
    return (
      <select
        value={String(given ?? initial ?? '')}
        onChange={(event) => set(event.currentTarget.value)}
      >
        {initial === undefined && <option value="">automatic</option>}
        {choices.map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </select>
    );
  }
  const browse = async (): Promise<void> => {
    const start = typeof given === 'string' ? given : undefined;
    const [path] = await pick({
      title: LABELS[name] ?? wordsOf(name),
      mode: OUTPUTS.test(name) ? 'save' : 'file',
      start,
    });
    if (path) set(path);
  };
  const hint =
    initial === undefined ? (/^[A-Z]$/.test(form) ? '' : form.toLowerCase()) : String(initial);
  return (
    <span class="entry">
      <input
        ref={(input) => showEnd(input)}
        onBlur={(event) => showEnd(event.currentTarget)}
        spellcheck={false}
        value={String(given ?? '')}
        placeholder={hint}
        onInput={(event) => set(event.currentTarget.value)}
      />
      {unit && <span class="unit">{SYMBOLS[unit] ?? unit}</span>}
      {isPath && (
        <button class="quiet" aria-label={`Choose ${name}`} onClick={() => attempt(browse)}>
          …
        </button>
      )}
    </span>
  );
}

function Field(props: FieldProps): JSX.Element {
  const { name, type, values } = props;
  const { help, unit, value: form } = infoOf(type);
  const given = values.value[name];
  const problem = given === undefined ? undefined : type.safeParse(given).error?.issues[0].message;
  // The help of a switch that is on by default is for the flag that turns it off.
  const meaning =
    !form && type.safeParse(undefined).data === true
      ? `If off: ${help}`
      : help.replace(/^(?!pyFAI)./, (letter) => letter.toUpperCase());
  return (
    <label
      class="field"
      data-name={name}
      title={`${meaning}${unit ? ` (${unit})` : ''}. ${flagOf(name)}`}
    >
      <span>{LABELS[name] ?? wordsOf(name)}</span>
      <Control {...props} />
      {problem ? (
        <small class="error">This {problem}.</small>
      ) : (
        <small class="help">{meaning}.</small>
      )}
    </label>
  );
}

interface FormProps {
  readonly kind: JobName;
  readonly values: Signal<Params>;
  readonly names: readonly string[];
}

export function Fields({ kind, values, names }: FormProps): JSX.Element {
  return (
    <div class="fields">
      {names.map((name) => (
        <Field key={name} name={name} type={shapeOf(kind)[name]} values={values} />
      ))}
    </div>
  );
}

/** All options but `names`, folded away. */
export function MoreFields({ kind, values, names }: FormProps): JSX.Element {
  const others = Object.keys(shapeOf(kind)).filter((name) => !names.includes(name));
  const changed = others.filter((name) => values.value[name] !== undefined).length;
  return (
    <details>
      <summary>Advanced{changed > 0 && ` (${changed} set)`}</summary>
      <Fields kind={kind} values={values} names={others} />
    </details>
  );
}

export function CopyCommand({
  kind,
  params,
}: {
  kind: JobName;
  params: () => Params | Promise<Params>;
}): JSX.Element {
  const copy = async (): Promise<void> => {
    const { text } = await call('command', { kind, params: await params() });
    const isCopied = await navigator.clipboard.writeText(text).then(
      () => true,
      () => false,
    );
    say(isCopied ? `Copied: ${text}` : text);
  };
  return <button onClick={() => attempt(copy)}>Copy as command</button>;
}
