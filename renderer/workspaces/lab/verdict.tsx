import type { JSX } from 'preact';
import type { DeviceInfo } from '../../../gpu/core/device-info.js';
import type { AbResult } from '../../../main/jobs/lab/ab/schema.js';
import { figureRows, sessionText } from '../../../main/jobs/lab/ab/session-text.js';
import { fileName, shortNumber } from '../../format.js';
import { withLabels } from '../../forms/labels.js';
import { Notes } from '../../widgets/controls.js';

const HEADLINES = {
  faster: 'B is faster',
  slower: 'B is slower',
  same: 'A and B are the same',
  inconclusive: 'Inconclusive',
};

/** The interval on a logarithmic axis with 1 in its middle. */
function Interval({
  ratio,
  interval,
}: {
  ratio: number;
  interval: readonly [number, number];
}): JSX.Element {
  const reach = 1.25 * Math.max(...interval.map((end) => Math.abs(Math.log(end))), 0.01);
  const place = (value: number): string => `${50 + (50 * Math.log(value)) / reach}%`;
  return (
    <svg class="interval" role="img" aria-label="Interval of the ratio">
      <line class="axis" x1="0" x2="100%" y1="9" y2="9" />
      <line class="axis" x1="50%" x2="50%" y1="1" y2="17" />
      <line class="range" x1={place(interval[0])} x2={place(interval[1])} y1="9" y2="9" />
      <circle cx={place(ratio)} cy="9" r="4" />
      <text x="0" y="29">
        B slower
      </text>
      <text x="50%" y="29" text-anchor="middle">
        1
      </text>
      <text x="100%" y="29" text-anchor="end">
        B faster
      </text>
    </svg>
  );
}

function Figures({ result }: { result: AbResult }): JSX.Element {
  const { a, b } = result;
  return (
    <table class="figures">
      <thead>
        <tr>
          <th />
          <th title={a.label}>
            <span class="key accent">A</span>
          </th>
          <th title={b.label}>
            <span class="key second">B</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {figureRows(result).map(([name, ofA, ofB]) => (
          <tr key={name}>
            <th>{name}</th>
            <td>{ofA}</td>
            <td>{ofB}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** It is overtaken by a later session that has failed, and so left no verdict of its own. */
export function Verdict({
  result,
  device,
  isOvertaken,
}: {
  result: AbResult;
  device: DeviceInfo | null | undefined;
  isOvertaken: boolean;
}): JSX.Element {
  const { kernel, a, b, verdict, ratio, interval, drift, conditions } = result;
  const faults = [a, b].filter(({ fault }) => fault !== null);
  const notes = [
    isOvertaken && 'A later comparison failed. This verdict is from before it.',
    ...faults.map(({ label, fault }) => `${label} is wrong: ${fault}.`),
    drift !== null && `Times drifted by ${shortNumber(100 * drift, 2)}% during the session.`,
    conditions.clock === 'wall' && "These are wall times, with the host's overhead.",
  ];
  const input =
    'size' in conditions ? `size ${conditions.size}` : fileName(String(conditions.data));
  return (
    <div class={isOvertaken ? 'page verdict overtaken' : 'page verdict'}>
      <p class="caption">
        {kernel}, {input}, cache {conditions.cache}. A is {a.label}, and B is {b.label}.
      </p>
      <p class={`headline ${verdict ?? 'wrong'}`}>
        {verdict ? HEADLINES[verdict] : 'Wrong result: no speed verdict'}
      </p>
      {ratio !== null && (
        <p>
          A / B = <b>{ratio.toFixed(3)}</b>
          {interval && (
            <span class="caption"> 95%: {interval.map((end) => end.toFixed(3)).join(' to ')}</span>
          )}
        </p>
      )}
      {ratio !== null && interval && <Interval ratio={ratio} interval={interval} />}
      <Notes notes={notes.filter((note) => typeof note === 'string')} />
      <Figures result={result} />
      {device && (
        <p class="caption">
          On {device.name} ({device.driver}).
        </p>
      )}
      {sessionText(result, '').findings.map((finding) => (
        <p key={finding} class="caption">
          {withLabels('ab', finding)}
        </p>
      ))}
    </div>
  );
}
