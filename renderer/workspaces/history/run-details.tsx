import type { JSX } from 'preact';
import type { Run } from '../../../main/bridge/runs.js';
import { duration, localTime } from '../../../main/common/text.js';
import { outcomeOf } from '../../../main/jobs/kinds.js';
import { shortNumber, wordsOf } from '../../format.js';
import { labelOf, withLabels } from '../../forms/labels.js';
import { Notes } from '../../widgets/controls.js';

const MOST_LISTED = 3;

type Entries = Readonly<Record<string, unknown>>;

function textOf(value: unknown): string {
  if (Array.isArray(value)) {
    const more = value.length > MOST_LISTED ? ` and ${value.length - MOST_LISTED} more` : '';
    return value.slice(0, MOST_LISTED).map(textOf).join(', ') + more;
  }
  if (typeof value === 'number') return shortNumber(value, 6);
  return typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? '');
}

function isFlat(value: unknown): boolean {
  return [value].flat().every((part) => typeof part !== 'object');
}

const SECTIONS: Readonly<Record<string, (run: Run) => Entries>> = {
  Run: (run) => ({
    status: outcomeOf(run).words,
    started: localTime(run.startedAt),
    took: run.seconds && duration(run.seconds),
    device: run.device?.name,
    host: run.host,
    version: run.version,
    outputs: run.outputs,
  }),
  Result: ({ result }) =>
    Object.fromEntries(Object.entries(result ?? {}).filter(([, value]) => isFlat(value))),
  Options: ({ parameters }) => parameters,
  'Kernel times': ({ kernelTimes }) =>
    Object.fromEntries(
      kernelTimes.map(({ kernel, variant, calls, milliseconds }) => [
        `${kernel}, ${variant}`,
        `${shortNumber(milliseconds ?? NaN)} ms${calls > 1 ? ` in ${calls} calls` : ''}`,
      ]),
    ),
};

function Section({
  title,
  kind,
  columns,
}: {
  title: string;
  kind: string;
  columns: readonly Entries[];
}): JSX.Element | null {
  const keys = [...new Set(columns.flatMap(Object.keys))].filter((key) =>
    columns.some((entries) => textOf(entries[key]) !== ''),
  );
  if (keys.length === 0) return null;
  const nameOf = (key: string): string => (title === 'Options' ? labelOf(kind, key) : wordsOf(key));
  return (
    <tbody>
      <tr class="section">
        <th colSpan={1 + columns.length}>{title}</th>
      </tr>
      {keys.map((key) => {
        const differs = new Set(columns.map((entries) => JSON.stringify(entries[key]))).size > 1;
        return (
          <tr key={key} class={differs ? 'differs' : ''}>
            <th>{title === 'Kernel times' ? key : nameOf(key)}</th>
            {columns.map((entries) => (
              <td>{textOf(entries[key])}</td>
            ))}
          </tr>
        );
      })}
    </tbody>
  );
}

/** One run, or two side by side with their differences marked. */
export function RunDetails({ runs }: { runs: readonly Run[] }): JSX.Element {
  return (
    <div class="page">
      {runs.map(
        ({ id, kind, error }) =>
          error && (
            <p key={id} class="note error">
              {withLabels(kind, error)}
            </p>
          ),
      )}
      <Notes
        notes={[
          ...new Set(
            runs.flatMap(({ kind, notices }) => notices.map((text) => withLabels(kind, text))),
          ),
        ]}
      />
      <table class="details">
        <thead>
          <tr>
            <th />
            {runs.map(({ id, kind }) => (
              <th key={id}>
                Run {id}, {kind}
              </th>
            ))}
          </tr>
        </thead>
        {Object.entries(SECTIONS).map(([title, entriesOf]) => (
          <Section key={title} title={title} kind={runs[0].kind} columns={runs.map(entriesOf)} />
        ))}
      </table>
    </div>
  );
}
