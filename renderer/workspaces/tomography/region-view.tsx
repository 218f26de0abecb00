// The histogram and the statistics of a box in a volume.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { RegionStatistics } from '../../../main/bridge/replies.js';
import { parseSpan } from '../../../main/common/numbers.js';
import { isSpan } from '../../../main/jobs/fields.js';
import { call } from '../../bridge.js';
import { shortNumber, unbroken } from '../../format.js';
import { say } from '../../state.js';
import { DraftInput } from '../../widgets/draft-input.js';
import { useLoad } from '../../widgets/hooks.js';
import { Plot, type Curves } from '../../widgets/plot.js';
import type { Region } from './measure.js';
import type { OpenVolume } from './slices.js';
import { mark } from './state.js';

const SPANS = ['Columns', 'Rows', 'Slices'];

/** A count stands at its bin's lower edge, and the last edge has none. */
function curvesOf({ histogram: { edges, counts } }: RegionStatistics): Curves {
  return { x: edges, series: [{ label: 'region', values: [...counts, 0] }] };
}

function summaryOf({ count, invalid, mean, deviation, least, most }: RegionStatistics): string {
  const figures = Object.entries({ mean, SD: deviation, min: least, max: most });
  return [
    `${count} voxels${invalid > 0 ? `, without ${invalid} that are not finite` : ''}`,
    ...figures.map(([name, value]) => unbroken(`${name} ${shortNumber(value, 5)}`)),
  ].join(' · ');
}

export function RegionView({
  volume: { source, sides },
  region,
}: {
  volume: OpenVolume;
  region: Region | undefined;
}): JSX.Element {
  const loading = useLoad(
    region,
    region && ((): Promise<RegionStatistics> => call('region', { source, box: region })),
    { overtakes: true },
  );
  const curves = useMemo(() => loading.value && curvesOf(loading.value), [loading.value]);
  const setSpan = (before: Region, axis: number, typed: string): void => {
    if (!isSpan(typed)) return say(`“${SPANS[axis]}” must be A:B, with B left out.`, true);
    mark({ region: before.with(axis, parseSpan(typed, sides[axis])) as Region });
  };
  const footer = region && (
    <footer>
      <div class="inputs">
        {region.map(({ start, end }, axis) => (
          <label key={axis}>
            {'XYZ'[axis]}
            <DraftInput
              label={SPANS[axis]}
              value={`${start}:${end}`}
              onCommit={(typed) => setSpan(region, axis, typed.trim())}
            />
          </label>
        ))}
      </div>
      <output>{loading.value && !loading.isBusy ? summaryOf(loading.value) : '…'}</output>
    </footer>
  );
  return (
    <Plot
      title="Region"
      area="plot"
      style="steps"
      xLabel="value"
      yLabel="voxels"
      empty="Drag a box over the XY slice."
      loading={{ ...loading, value: curves }}
      footer={footer}
    />
  );
}
