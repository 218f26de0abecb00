// A job's options as a form, made from its schema.
import type { Signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { z } from 'zod';
import { flagOf } from '../../main/common/text.js';
import { choicesOf, infoOf } from '../../main/jobs/fields.js';
import type { JobName } from '../../main/jobs/kinds.js';
import { call } from '../bridge.js';
import { asTyping } from '../documents/undo.js';
import { fileName } from '../format.js';
import { allowReplacing, attempt, say, type Params } from '../state.js';
import { exists, pick } from '../widgets/file-picker.js';
import { unitWords } from './labels.js';
import { problemAt } from './problems.js';
import { edit, shapeOf } from './values.js';

const A_FILE = '…';
const SYMBOLS: Readonly<Record<string, string>> = {
  pixels: 'px',
  'unbinned pixels': 'px',
  percent: '%',
  micrometres: 'µm',
  degrees: '°',
  seconds: 's',
  'attenuation per voxel': '/voxel',
};

/** The end of a path says more than its start. */
function showEnd(input: HTMLInputElement | null): void {
  if (input && input !== document.activeElement)
    requestAnimationFrame(() => (input.scrollLeft = input.scrollWidth));
}

interface FieldProps {
  readonly kind: JobName;
  readonly name: string;
  readonly type: z.ZodType;
  readonly values: Signal<Params>;
}

/** Files in an order that matters. */
function FileList({
  label,
  files,
  set,
}: {
  label: string;
  files: readonly string[];
  set: (files: unknown) => void;
}): JSX.Element {
  const add = async (): Promise<void> => {
    const chosen = await pick({ title: label, mode: 'files', start: files.at(-1) });
    if (chosen.length > 0) set([...files, ...chosen]);
  };
  return (
    <span class="entry list">
      <button class="quiet" aria-label={`Add to ${label}`} onClick={() => attempt(add)}>
        Add…
      </button>
      {files.map((file, place) => (
        <button
          key={place}
          class="quiet"
          title={`Remove ${file}`}
          onClick={() => set(files.length > 1 ? files.toSpliced(place, 1) : undefined)}
        >
          {place + 1}. {fileName(file)} ×
        </button>
      ))}
    </span>
  );
}

function Control({ kind, name, type, values }: FieldProps): JSX.Element {
  const { label, role, value: form, unit, isPath, isList, suggestions } = infoOf(type);
  const given = values.value[name] as string | number | boolean | undefined;
  const initial = type.safeParse(undefined).data as typeof given;
  const set = (value: unknown): void =>
    edit(kind, values, name, value === '' || value === initial ? undefined : value);
  if (!form)
    return (
      <input
        type="checkbox"
        checked={Boolean(given ?? initial)}
        onChange={(event) => set(event.currentTarget.checked)}
      />
    );

  if (isList) return <FileList label={label} files={[given ?? []].flat().map(String)} set={set} />;
  const choices = choicesOf(type);
  if (choices) {
    return (
      <select
        value={String(given ?? initial ?? '')}
        onChange={(event) => set(event.currentTarget.value)}
      >
        {initial === undefined && <option value="">automatic</option>}
        {choices.map((choice) => (
          <option key={choice} value={choice}>
            {unitWords(choice)}
          </option>
        ))}
      </select>
    );
  }
  const browse = async (): Promise<void> => {
    const start = typeof given === 'string' && isPath?.(given) ? given : undefined;
    const mode = role === 'output' || role === 'sideOutput' ? 'save' : 'file';
    const [path] = await pick({ title: label, mode, start });
    if (!path) return;
    // A dialog gives the name of a file that exists only once the user has agreed to replace it.
    if (mode === 'save' && (await exists(path))) allowReplacing(path);
    set(path);
  };
  if (suggestions) {
    const choose = (select: HTMLSelectElement): void => {
      const chosen = select.value;
      select.value = String(given ?? '');
      if (chosen === A_FILE) attempt(browse);
      else set(chosen);
    };
    const own = given === undefined || suggestions.includes(String(given)) ? [] : [String(given)];
    return (
      <select value={String(given ?? '')} onChange={(event) => choose(event.currentTarget)}>
        <option value="" hidden>
          choose
        </option>
        {[...suggestions, ...own].map((choice) => (
          <option key={choice} value={choice}>
            {fileName(choice)}
          </option>
        ))}
        <option value={A_FILE}>A file…</option>
      </select>
    );
  }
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
        onInput={({ currentTarget }) => asTyping(name, () => set(currentTarget.value))}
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
  const { kind, name, type, values } = props;
  const { label, help, unit, value: form, isPath } = infoOf(type);
  const given = values.value[name];
  const slip = given === undefined ? undefined : type.safeParse(given).error?.issues[0].message;
  const problem = slip ? `This ${slip}.` : problemAt(kind, values.value, name);
  // The help of a switch that is on by default is for the flag that turns it off.
  const meaning =
    !form && type.safeParse(undefined).data === true
      ? `If off: ${help}`
      : help.replace(/^(?!pyFAI)./, (letter) => letter.toUpperCase());
  return (
    <label
      class={['field', isPath && 'path', problem && 'blamed'].filter(Boolean).join(' ')}
      data-name={name}
      title={`${meaning}${unit ? ` (${unit})` : ''}. ${flagOf(name)}`}
    >
      <span>{label}</span>
      <Control {...props} />
      {problem ? <small class="error">{problem}</small> : <small class="help">{meaning}.</small>}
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
        <Field key={name} kind={kind} name={name} type={shapeOf(kind)[name]} values={values} />
      ))}
    </div>
  );
}

/** All options but `names`, folded away. */
export function MoreFields({ kind, values, names }: FormProps): JSX.Element {
  const others = Object.keys(shapeOf(kind)).filter((name) => !names.includes(name));
  const changed = others.filter((name) => values.value[name] !== undefined).length;
  const details = useRef<HTMLDetailsElement>(null);
  const isBlamed = others.some((name) => problemAt(kind, values.value, name) !== undefined);
  useEffect(() => {
    if (isBlamed && details.current) details.current.open = true;
  }, [isBlamed]);
  return (
    <details ref={details}>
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
