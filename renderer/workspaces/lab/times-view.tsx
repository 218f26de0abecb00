// A kernel's stored times, of this machine and of those whose sessions were imported.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { StoredTime } from '../../../main/bridge/runs.js';
import { median } from '../../../main/common/numbers.js';
import { call } from '../../bridge.js';
import { useKept } from '../../documents/kept.js';
import { attempt, jobs, say } from '../../state.js';
import { Choices, Panel } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { filesChanged, useLoad } from '../../widgets/hooks.js';
import { colourOf, Plot, type Curves } from '../../widgets/plot.js';
import { Views } from '../../widgets/views.js';
import { FigureTable } from './figure-table.js';
import { params } from './state.js';

const ALL_SIDES = 'all';
const GROUPINGS = { source: 'Source', device: 'Device', driver: 'Driver' };
type Grouping = keyof typeof GROUPINGS;

function groupOf(time: StoredTime, grouping: Grouping): string {
  if (grouping === 'source') return `${time.label} ${time.sourceHash.slice(0, 8)}`;
  return grouping === 'device' ? time.device : `${time.device}, ${time.driver}`;
}

function distinct(values: readonly string[]): string[] {
  return [...new Set(values)];
}

function byDate(
  times: readonly StoredTime[],
  groups: readonly string[],
  grouping: Grouping,
): Curves {
  return {
    // The sides of one run need places of their own.
    x: times.map(({ startedAt }, place) => Date.parse(startedAt) / 1000 + place / 1e4),
    series: groups.map((label) => ({
      label,
      values: times.map((time) => (groupOf(time, grouping) === label ? time.milliseconds : null)),
    })),
  };
}

/** A row for each source on each device and driver, the fastest first. */
function summaryOf(times: readonly StoredTime[]): string[][] {
  const keyOf = (time: StoredTime): string =>
    [groupOf(time, 'source'), groupOf(time, 'driver')].join();
  const groups = distinct(times.map(keyOf)).map((key) => {
    const own = times.filter((time) => keyOf(time) === key);
    const middle = median(own.map(({ milliseconds }) => milliseconds));
    return { latest: own[own.length - 1], count: own.length, middle };
  });
  const rows = groups
    .sort((one, other) => one.middle - other.middle)
    .map(({ latest, count, middle }) => [
      groupOf(latest, 'source'),
      latest.device,
      latest.driver,
      middle.toPrecision(4),
      String(count),
      String(latest.run),
    ]);
  return [['source', 'device', 'driver', 'median, ms', 'times', 'latest run'], ...rows];
}

async function importSessions(): Promise<void> {
  const reports: string[] = [];
  for (const path of await pick({ title: 'Import sessions, as .html or .json', mode: 'files' })) {
    const { run, isNew } = await call('importSession', { path });
    reports.push(isNew ? `Imported as run ${run}.` : `Run ${run} is this session already.`);
    filesChanged.value++;
    say(reports.join(' '));
  }
}

interface FilterProps {
  readonly label: string;
  readonly value: string;
  readonly options: readonly string[];
  readonly onChange: (value: string) => void;
}

function Filter({ label, value, options, onChange }: FilterProps): JSX.Element {
  return (
    <label>
      {label}
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {options.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}

export function TimesView(): JSX.Element {
  const kernel = String(params.value.kernel);
  const ended = jobs.value.findLast(({ status }) => status === 'done')?.id;
  const stored = useLoad([kernel, ended], async () => (await call('times', { kernel })).times);
  const [grouping, setGrouping] = useKept<Grouping>('lab.grouping', 'source');
  const [wantedInput, setInput] = useKept('lab.input', '');
  const [wantedSide, setSide] = useKept('lab.side', ALL_SIDES);

  const all = stored.value ?? [];
  const inputs = distinct(all.map(({ input }) => input));
  const input = inputs.includes(wantedInput) ? wantedInput : (all.at(-1)?.input ?? '');
  const sides = distinct(all.filter((time) => time.input === input).map(({ label }) => label));
  const side = sides.includes(wantedSide) ? wantedSide : ALL_SIDES;
  const times = all.filter(
    (time) => time.input === input && [ALL_SIDES, time.label].includes(side),
  );
  const groups = distinct(times.map((time) => groupOf(time, grouping)));
  const curves = useMemo(
    () => (times.length > 0 ? byDate(times, groups, grouping) : undefined),
    [stored.value, input, side, grouping],
  );
  const empty = 'No session of this kernel is stored yet.';
  return (
    <Views name="times">
      <Plot
        title="Over time"
        area="plot"
        style="dates"
        xLabel="date"
        yLabel="median time (ms)"
        empty={empty}
        hasOwnKeys
        loading={{ ...stored, value: curves }}
        tools={
          <Choices label="Colour by" options={GROUPINGS} value={grouping} onChange={setGrouping} />
        }
        footer={
          times.length > 0 && (
            <footer>
              <div class="inputs">
                <Filter label="Input" value={input} options={inputs} onChange={setInput} />
                <Filter
                  label="Side"
                  value={side}
                  options={[ALL_SIDES, ...sides]}
                  onChange={setSide}
                />
                {groups.map((group, place) => (
                  <span key={group} class={`key ${colourOf(place)}`}>
                    {group}
                  </span>
                ))}
              </div>
            </footer>
          )
        }
      />
      <Panel
        title="Stored times"
        area="table"
        empty={times.length === 0 && empty}
        tools={
          <button class="quiet" onClick={() => attempt(importSessions)}>
            Import…
          </button>
        }
      >
        <div class="page">
          <FigureTable rows={summaryOf(times)} />
        </div>
      </Panel>
    </Views>
  );
}
