import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { clamp } from '../../main/common/numbers.js';
import type { Loading } from './hooks.js';

interface PanelProps {
  readonly title: string;
  readonly tools?: ComponentChildren;
  readonly footer?: ComponentChildren;
  readonly loading?: Loading<unknown>;
  /** Shown in place of the contents. */
  readonly empty?: string | false;
  readonly area?: string;
  readonly children?: ComponentChildren;
}

/** Escape undoes it too. */
export function Maximise({
  name,
  isOn,
  onChange,
}: {
  name: string;
  isOn: boolean;
  onChange: (isOn: boolean) => void;
}): JSX.Element {
  useEffect(() => {
    const onKey = ({ key }: KeyboardEvent): void => void (key === 'Escape' && onChange(false));
    if (isOn) addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [isOn]);
  const label = `${isOn ? 'Restore' : 'Maximise'} ${name}`;
  return (
    <button class="quiet maximise" aria-label={label} title={label} onClick={() => onChange(!isOn)}>
      <svg viewBox="0 0 12 12" aria-hidden="true">
        <path d={isOn ? 'M7 1v4h4M1 7h4v4' : 'M7 1h4v4M1 7v4h4'} />
      </svg>
    </button>
  );
}

export function Panel({
  title,
  tools,
  footer,
  loading,
  empty,
  area,
  children,
}: PanelProps): JSX.Element {
  const note = loading?.error ?? (empty && (loading?.isBusy ? 'Working…' : empty));
  const [isMaximised, setMaximised] = useState(false);
  return (
    <section
      class={isMaximised ? 'panel maximised' : 'panel'}
      aria-label={title}
      aria-busy={loading?.isBusy ?? false}
      style={{ gridArea: area }}
    >
      <header>
        <h2>{title}</h2>
        <div class="tools">{tools}</div>
        <Maximise name={title} isOn={isMaximised} onChange={setMaximised} />
      </header>
      <div class="contents">
        {children}
        {note && <p class={loading?.error ? 'placeholder error' : 'placeholder'}>{note}</p>}
      </div>
      {footer}
    </section>
  );
}

interface SliderProps {
  readonly label: string;
  readonly value: number;
  /** The values go from 0 up to one less. */
  readonly count: number;
  readonly text?: string;
  readonly onChange: (value: number) => void;
  readonly onRelease?: () => void;
}

export function Slider({
  label,
  value,
  count,
  text,
  onChange,
  onRelease,
}: SliderProps): JSX.Element {
  const shown = clamp(value, 0, count - 1);
  return (
    <label class="slider">
      <span>{label}</span>
      <input
        type="range"
        aria-label={label}
        aria-valuetext={text}
        max={count - 1}
        value={shown}
        disabled={count < 2}
        onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
        onChange={onRelease}
        onPointerUp={onRelease}
        onBlur={onRelease}
      />
      <output>{text ?? shown}</output>
    </label>
  );
}

interface ChoicesProps<Key extends string> {
  readonly label: string;
  readonly options: Readonly<Record<Key, string>>;
  /** Undefined while none of them holds. */
  readonly value: Key | undefined;
  readonly onChange: (value: Key) => void;
}

export function Choices<Key extends string>({
  label,
  options,
  value,
  onChange,
}: ChoicesProps<Key>): JSX.Element {
  return (
    <div class="choices" role="group" aria-label={label}>
      {(Object.keys(options) as Key[]).map((key) => (
        <button key={key} aria-pressed={key === value} onClick={() => onChange(key)}>
          {options[key]}
        </button>
      ))}
    </div>
  );
}

export function Toggle({
  label,
  isOn,
  onChange,
}: {
  label: string;
  isOn: boolean;
  onChange: (isOn: boolean) => void;
}): JSX.Element {
  return (
    <button class="quiet" aria-pressed={isOn} onClick={() => onChange(!isOn)}>
      {label}
    </button>
  );
}

export function Notes({ notes }: { notes: readonly string[] | undefined }): JSX.Element {
  return (
    <>
      {notes?.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
    </>
  );
}

/** Names and their values. */
export function Facts({
  rows,
}: {
  rows: readonly (readonly [string, string | undefined | false])[];
}): JSX.Element {
  return (
    <dl class="facts">
      {rows.flatMap(([name, value]) => (value ? [<dt>{name}</dt>, <dd>{value}</dd>] : []))}
    </dl>
  );
}
