// The frames of a folder as they arrive: a growing waterfall, and the hit rate.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { RADIAL_UNITS, type UnitName } from '../../../gpu/diffraction/units.js';
import type { Following } from '../../../main/bridge/live.js';
import type { Profiles } from '../../../main/bridge/replies.js';
import { counted } from '../../../main/common/text.js';
import { integrate } from '../../../main/jobs/diffraction/integrate/schema.js';
import { spots } from '../../../main/jobs/diffraction/spots/schema.js';
import type { JobKind } from '../../../main/jobs/kind.js';
import { forPreview, withoutRoles } from '../../../main/jobs/roles.js';
import { FollowStatus, FollowSwitch, useFollowing } from '../../documents/follow.js';
import { fileName, shortNumber } from '../../format.js';
import { withLabels } from '../../forms/labels.js';
import type { Params } from '../../state.js';
import { Notes } from '../../widgets/controls.js';
import { ImageView } from '../../widgets/image-view.js';
import { Plot } from '../../widgets/plot.js';
import { Views } from '../../widgets/views.js';
import { ofFrame, spotOptions } from './previews.js';
import { documents, params, spotParams } from './state.js';
import { axesOf, withGaps } from './sweep-view.js';
import { Waterfall } from './waterfall.js';

const NO_FRAMES = 'Waiting for frames.';

export const follow = new FollowSwitch(documents);

/** What was typed about the open file alone, such as its frames, holds for no other. */
function forEach(kind: JobKind, values: Params): Params {
  return withoutRoles(kind, forPreview(kind, values), ['input', 'measurement']);
}

function profilesOf({ profiles, values }: Partial<Following>): Profiles | undefined {
  if (!profiles || !values) return undefined;
  const { radial, frames, unit } = profiles;
  const { symbol, unitSymbol } = RADIAL_UNITS[unit as UnitName];
  const [width, height] = [radial.length, frames.length];
  const label = `${symbol} (${unitSymbol})`;
  return { radial, frames, unit, label, values, width, height, total: height };
}

export function FollowView({ path }: { path: string }): JSX.Element {
  const loading = useFollowing({
    path,
    jobs: {
      integrate: forEach(integrate, ofFrame(params.value, 0)),
      spots: forEach(spots, spotOptions(params.value, spotParams.value)),
    },
  });
  const { version, hits, profiles: rows, notices } = loading.value ?? {};
  const profiles = useMemo(() => profilesOf(loading.value ?? {}), [version]);
  const map = useMemo(() => profiles && withGaps(profiles), [profiles]);
  const [rate, counts] = useMemo(
    () => [
      hits && { x: hits.rate.frames, series: [{ label: 'hits', values: hits.rate.percent }] },
      hits && { x: hits.latest.frames, series: [{ label: 'spots', values: hits.latest.spots }] },
    ],
    [version],
  );
  const newest = rows?.inputs.at(-1);
  return (
    <>
      <FollowStatus kind="integrate" following={loading.value} />
      <Views name="sweep">
        <Waterfall
          path={undefined}
          loading={{ ...loading, value: profiles }}
          empty={NO_FRAMES}
          tools={newest && <span class="caption">up to {fileName(newest)}</span>}
        />
        <ImageView
          title="Profiles by frame"
          area="first"
          stretches={true}
          empty={NO_FRAMES}
          look={{ map: 'inferno', isLog: true }}
          loading={{ ...loading, value: map }}
          axes={profiles && axesOf(profiles)}
          describe={({ x, y }) => {
            const file = fileName(rows?.inputs[Math.floor(y)] ?? '');
            return `${file} · ${shortNumber(rows?.radial[Math.floor(x)] ?? NaN)}`;
          }}
          controls={<Notes notes={notices?.map((text) => withLabels('integrate', text))} />}
        />
        <Plot
          title="Hit rate"
          area="plot"
          xLabel="frame"
          yLabel={`% of ${hits?.runLength ?? 'the'} frames`}
          empty={NO_FRAMES}
          loading={{ ...loading, value: rate }}
          tools={
            hits && (
              <span class="caption">
                {counted(hits.hits, 'hit')} of {hits.frames} (
                {shortNumber((100 * hits.hits) / hits.frames, 3)}
                %)
              </span>
            )
          }
        />
        <Plot
          title="Spots a frame"
          area="second"
          xLabel="frame"
          yLabel="spots"
          style="points"
          empty={NO_FRAMES}
          loading={{ ...loading, value: counts }}
        />
      </Views>
    </>
  );
}
