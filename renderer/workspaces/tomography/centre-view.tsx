import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Progress } from '../../../main/bridge/runs.js';
import { clamp } from '../../../main/common/numbers.js';
import type { CenterResult } from '../../../main/jobs/tomography/center/schema.js';
import { call } from '../../bridge.js';
import { useKept } from '../../documents/kept.js';
import { Fields } from '../../forms/job-form.js';
import { withLabels } from '../../forms/labels.js';
import { change, paramsFor } from '../../forms/values.js';
import { attempt } from '../../state.js';
import { Facts, Notes, Panel, Slider } from '../../widgets/controls.js';
import { useLoad } from '../../widgets/hooks.js';
import { ImageView } from '../../widgets/image-view.js';
import { pixelOf, readPlane } from '../../widgets/planes.js';
import { Views } from '../../widgets/views.js';
import type { ScanProps } from './scan-view.js';
import { sliceParams } from './slice-preview.js';
import { params, sweepParams } from './state.js';

const TYPING_PAUSE_MS = 600;
const COUNT_PAUSE_MS = 250;
/** The form's option that a sweep tries, and what it is called. */
const VARIED: Readonly<Record<string, { key: string; name: string }>> = {
  center: { key: 'center', name: 'centre' },
  'lamino-angle': { key: 'laminoAngle', name: 'angle' },
  'middle-row': { key: 'middleRow', name: 'middle row' },
  regularization: { key: 'regularization', name: 'weight' },
};

/** How far the sweep has got, while it runs. */
function SweepProgress(): JSX.Element {
  const [progress, setProgress] = useState<Progress>();
  useEffect(() => {
    const ask = (): void =>
      void call('previewProgress', { view: 'centre' }).then(
        (reply) => setProgress(reply.progress),
        () => undefined,
      );
    const timer = setInterval(ask, COUNT_PAUSE_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <div class="row">
      <span>
        {progress ? `${progress.stage}: ${progress.done} of ${progress.total}` : 'Starting'}
      </span>
      <button class="end" disabled={!progress} onClick={() => attempt(cancelSweep)}>
        Cancel
      </button>
    </div>
  );
}

function cancelSweep(): Promise<object> {
  return call('cancelPreview', { view: 'centre' });
}

export function CentreView({ info, row }: ScanProps): JSX.Element {
  // With a region, the slices do not get their centre written in a corner.
  const vary = (sweepParams.value.vary as string | undefined) ?? 'center';
  const { key, name } = VARIED[vary] ?? VARIED.center;
  const { center: typed, ...others } = sliceParams(params.value);
  const options = paramsFor('center', {
    ...others,
    ...(key !== 'center' && Number.isFinite(Number(typed)) && { center: typed }),
    roi: params.value.roi ?? ':,:',
    ...sweepParams.value,
    row,
  });
  const [tries, setTries] = useState(0);
  // Nobody waits for the sweep of other options, which would hold up this one.
  useEffect(() => () => void cancelSweep().catch(() => undefined), [JSON.stringify(options)]);
  // The slices can take gigabytes, so they go to a file, from which one is read at a time.
  const sweep = useLoad(
    [options, tries],
    () => call('preview', { kind: 'center', params: options, ending: 'tif', view: 'centre' }),
    { delay: TYPING_PAUSE_MS },
  );
  const found = sweep.value?.result as CenterResult | undefined;
  const centers = found?.sweep ?? [];
  const [chosen, setChosen] = useKept<number | undefined>(
    key === 'center' ? 'trialCentre' : `trial.${key}`,
    undefined,
  );
  const usual = key === 'center' ? found?.center : centers.at(centers.length >> 1);
  const distances = centers.map((center) => Math.abs(center - (chosen ?? usual ?? 0)));
  const trial = clamp(distances.indexOf(Math.min(...distances)), 0, centers.length);
  const path = sweep.value?.path;
  const slice = useLoad(
    [path, trial],
    path === undefined
      ? undefined
      : () => readPlane({ role: 'volume', paths: [path] }, 0, trial, 'centre'),
  );
  const current = params.value[key] as string | number | undefined;
  return (
    <Views name="centre">
      <ImageView
        title={key === 'center' ? 'Centre sweep' : `Sweep of the ${name}`}
        detail={centers[trial]}
        loading={{
          ...slice,
          isBusy: slice.isBusy || sweep.isBusy,
          error: sweep.error ?? slice.error,
        }}
        pixel={pixelOf({
          pixelMicrons: info.pixelMicrons && info.pixelMicrons * Number(params.value.bin ?? 1),
        })}
        controls={
          <Slider
            label={`Trial ${name}`}
            value={trial}
            count={centers.length}
            text={String(centers[trial] ?? '')}
            onChange={(place) => setChosen(centers[place])}
          />
        }
      />
      <Panel title="Sweep">
        <div class="page">
          <p>Scrub to the slice in which edges are sharp and points are not arcs.</p>
          <Fields kind="center" values={sweepParams} names={['vary', 'sweep', 'step']} />
          {sweep.isBusy && <SweepProgress />}
          {sweep.error && <button onClick={() => setTries(tries + 1)}>Start again</button>}
          <Facts
            rows={[
              ['Slices', found && String(centers.length)],
              [
                key === 'center' ? 'Found' : 'Centre',
                found && `${found.center}, confidence ${found.confidence}`,
              ],
              ['In use', String(current ?? 'automatic')],
            ]}
          />
          <Notes notes={sweep.value?.notices.map((notice) => withLabels('center', notice))} />
          <button
            class="primary"
            disabled={centers.length === 0 || sweep.isBusy}
            onClick={() => change(params, { [key]: centers[trial] })}
          >
            Use {name} {centers[trial]}
          </button>
        </div>
      </Panel>
    </Views>
  );
}
