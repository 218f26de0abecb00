import type { JSX } from 'preact';
import type { Source } from '../../../main/bridge/requests.js';
import { integrate } from '../../../main/jobs/diffraction/integrate/schema.js';
import { keysWith } from '../../../main/jobs/roles.js';
import { call } from '../../bridge.js';
import { fileName } from '../../format.js';
import { CopyCommand, Fields, MoreFields } from '../../forms/job-form.js';
import { Subject } from '../../forms/subject.js';
import { inputsOf } from '../../forms/values.js';
import { attempt, starting, submitForm, type Params } from '../../state.js';
import { Choices, Panel } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad } from '../../widgets/hooks.js';
import { FrameView } from './frame-view.js';
import { spotOptions } from './previews.js';
import { openFrames, params, profiles, spotParams, step, task } from './state.js';
import { SweepView } from './sweep-view.js';

const DETECTOR_FIELDS = ['poni', 'flipRows', 'mask', 'polarization'];
const INTEGRATE_FIELDS = ['bins', 'unit', 'range', 'split', 'sector', 'sigmaClip', 'out'];
const SPOT_FIELDS = ['method', 'sigmas', 'threshold', 'minPixels', 'resolution', 'hitSpots', 'out'];
/** Options of `spots` that are set in the other form. */
const SHARED = Object.keys(integrate.schema.shape).filter(
  (name) => !['bins', 'unit', ...keysWith(integrate, ['run'])].includes(name),
);

function jobParams(): Params {
  if (task.value === 'spots') return spotOptions(params.value, spotParams.value);
  const { perFrame, sourceNames = true } = params.value;
  return { ...params.value, sourceNames: perFrame ? sourceNames : undefined };
}

async function chooseFrames(): Promise<void> {
  const paths = await pick({ title: 'Open frames', mode: 'files' });
  if (paths.length > 0) openFrames(paths, (await call('identify', { path: paths[0] })).poni);
}

function Frames({ source }: { source: Source }): JSX.Element {
  const stack = useLoad(
    source,
    source.paths.length === 0 ? undefined : () => call('stack', { source }),
  );
  if (stack.value) return <FrameView source={source} info={stack.value} />;
  return (
    <div class="views">
      <Panel title="Frame" loading={stack} empty="Open a detector's frames, or drop them here." />
    </div>
  );
}

export function Diffraction(): JSX.Element {
  const paths = inputsOf(params.value);
  const { dark, flat, mask, background, mesh } = params.value;
  const liesAmongFrames = (file: unknown): file is string =>
    typeof file === 'string' && paths.some((path) => file.startsWith(path) && file !== path);
  const source: Source = {
    role: 'frames',
    paths,
    channel: params.value.channel === undefined ? undefined : Number(params.value.channel) || 0,
    mesh: mesh === true || undefined,
    apart: [dark, flat, mask].filter(liesAmongFrames),
    apartIfOdd: liesAmongFrames(background) ? background : undefined,
  };
  const kind = task.value;
  const shownProfiles = profiles.value.path;
  const [values, names] = kind === 'spots' ? [spotParams, SPOT_FIELDS] : [params, INTEGRATE_FIELDS];
  return (
    <>
      <aside>
        <Subject
          name={paths.at(0)}
          others={paths.length - 1}
          empty="No frames"
          onOpen={() => attempt(chooseFrames)}
        />
        <div class="form">
          <Fields kind="integrate" values={params} names={DETECTOR_FIELDS} />
          <Choices
            label="Task"
            options={{ integrate: 'Profiles', spots: 'Spots' }}
            value={kind}
            onChange={(next) => (task.value = next)}
          />
          <Fields key={kind} kind={kind} values={values} names={names} />
          <MoreFields
            kind={kind}
            values={values}
            names={[...names, ...(kind === 'spots' ? SHARED : ['input', ...DETECTOR_FIELDS])]}
          />
        </div>
        <div class="actions">
          <button
            class="primary"
            disabled={paths.length === 0}
            onClick={starting(() => submitForm(kind, jobParams(), values))}
          >
            {kind === 'spots' ? 'Find spots in all frames' : 'Integrate all frames'}
          </button>
          <CopyCommand kind={kind} params={jobParams} />
        </div>
      </aside>
      <main>
        <div class="bar">
          <Choices
            label="View"
            options={{ frame: 'Frame', sweep: 'Sweep' }}
            value={step.value}
            onChange={(next) => (step.value = next)}
          />
          {step.value === 'sweep' && shownProfiles !== undefined && (
            <span class="caption" title={shownProfiles}>
              {fileName(shownProfiles)}
            </span>
          )}
        </div>
        {step.value === 'sweep' ? (
          <SweepView />
        ) : (
          <Frames key={JSON.stringify(source)} source={source} />
        )}
      </main>
    </>
  );
}
