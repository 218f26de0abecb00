import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { clamp } from '../../../main/common/numbers.js';
import type { CenterResult } from '../../../main/jobs/tomography/center/schema.js';
import { call } from '../../bridge.js';
import { Fields } from '../../forms/job-form.js';
import { withLabels } from '../../forms/labels.js';
import { change, paramsFor } from '../../forms/values.js';
import { remembered, type Params } from '../../state.js';
import { Facts, Notes, Panel, Slider } from '../../widgets/controls.js';
import { useLoad } from '../../widgets/hooks.js';
import { ImageView } from '../../widgets/image-view.js';
import { pixelOf, readPlane } from '../../widgets/planes.js';
import { sliceParams, type ScanProps } from './scan-view.js';
import { params } from './state.js';

const TYPING_PAUSE_MS = 600;

const sweepParams = remembered<Params>('tomography.sweep', {});

export function CentreView({ info, row }: ScanProps): JSX.Element {
  // With a region, the slices do not get their centre written in a corner.
  const options = paramsFor('center', {
    ...sliceParams(params.value),
    roi: params.value.roi ?? ':,:',
    ...sweepParams.value,
    row,
  });
  // The slices can take gigabytes, so they go to a file, from which one is read at a time.
  const sweep = useLoad(
    options,
    () => call('preview', { kind: 'center', params: options, ending: 'tif', view: 'centre' }),
    { delay: TYPING_PAUSE_MS },
  );
  const found = sweep.value?.result as CenterResult | undefined;
  const centers = found?.sweep ?? [];
  const [chosen, setChosen] = useState<number>();
  const distances = centers.map((center) => Math.abs(center - (chosen ?? found?.center ?? 0)));
  const trial = clamp(distances.indexOf(Math.min(...distances)), 0, centers.length);
  const path = sweep.value?.path;
  const slice = useLoad(
    [path, trial],
    path === undefined
      ? undefined
      : () => readPlane({ role: 'volume', paths: [path] }, 0, trial, 'centre'),
  );
  const current = params.value.center as string | number | undefined;
  return (
    <div class="views centre">
      <ImageView
        title="Centre sweep"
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
            label="Trial centre"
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
          <Fields kind="center" values={sweepParams} names={['sweep', 'step']} />
          <Facts
            rows={[
              ['Found', found && `${found.center}, confidence ${found.confidence}`],
              ['In use', String(current ?? 'automatic')],
            ]}
          />
          <Notes notes={sweep.value?.notices.map((notice) => withLabels('center', notice))} />
          <button
            class="primary"
            disabled={centers.length === 0}
            onClick={() => change(params, { center: centers[trial] })}
          >
            Use centre {centers[trial]}
          </button>
        </div>
      </Panel>
    </div>
  );
}
