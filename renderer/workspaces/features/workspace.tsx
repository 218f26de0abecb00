import type { JSX } from 'preact';
import type { Source } from '../../../main/bridge/requests.js';
import { align } from '../../../main/jobs/features/align/schema.js';
import { DEFAULT_FEATURES } from '../../../main/jobs/features/fields.js';
import { call } from '../../bridge.js';
import { CopyCommand, Fields, MoreFields } from '../../forms/job-form.js';
import { Subject } from '../../forms/subject.js';
import { inputsOf } from '../../forms/values.js';
import { attempt, starting, submitForm } from '../../state.js';
import { Choices, Panel, Slider } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad, type Loading } from '../../widgets/hooks.js';
import { PairView } from './pair-view.js';
import { StackView } from './stack-view.js';
import {
  aligned,
  frame,
  framePairParams,
  openImages,
  pairParams,
  stackParams,
  step,
  task,
} from './state.js';

const FIELDS = {
  align: ['method', 'model', 'reference', 'frameToFrame', 'mask', 'out', 'transforms'],
  match: ['a', 'b', 'method', 'model', 'maxFeatures', 'ratio', 'crossCheck', 'mask', 'out', 'draw'],
};

async function chooseImages(): Promise<void> {
  const paths = await pick({ title: 'Open a stack, or two images', mode: 'files' });
  if (paths.length > 0) await openImages(paths);
}

function Empty({ text, loading }: { text: string; loading?: Loading<unknown> }): JSX.Element {
  return (
    <div class="views">
      <Panel title="Images" loading={loading} empty={text} />
    </div>
  );
}

/** One frame of the stack, matched with the one that it would be aligned to. */
function FramePair(): JSX.Element {
  const options = stackParams.value;
  const source: Source = { role: 'frames', paths: inputsOf(options) };
  const stack = useLoad(
    source,
    source.paths.length === 0 ? undefined : () => call('stack', { source }),
  );
  const numbers = stack.value?.numbers;
  if (!numbers) return <Empty loading={stack} text="Open a stack of images, or drop it here." />;
  if (source.paths.length > 1 && numbers.length !== source.paths.length) {
    return <Empty text="Several stacks are aligned as one, but have no preview." />;
  }
  const place = Math.max(numbers.indexOf(frame.value), 0);
  const fixed = Number(options.reference ?? numbers[0]);
  const anchor = options.frameToFrame ? numbers[Math.max(place - 1, 0)] : fixed;
  const params = {
    model: align.schema.shape.model.parse(undefined),
    maxFeatures: DEFAULT_FEATURES.align,
    ...framePairParams(options, anchor, numbers[place]),
  };
  const slider = (
    <Slider
      label={`Frame ${anchor} and frame`}
      value={place}
      count={numbers.length}
      text={String(numbers[place])}
      onChange={(next) => (frame.value = numbers[next])}
    />
  );
  return <PairView params={params} controls={slider} />;
}

function Views(): JSX.Element {
  if (task.value === 'match') {
    const params = pairParams.value;
    return params.a ? (
      <PairView params={params} />
    ) : (
      <Empty text="Open two images, or drop them here." />
    );
  }
  if (step.value === 'matches') return <FramePair key={inputsOf(stackParams.value).join()} />;
  const stack = aligned.value;
  return stack ? <StackView {...stack} /> : <Empty text="Align the stack to see its drift." />;
}

export function Features(): JSX.Element {
  const kind = task.value;
  const values = kind === 'align' ? stackParams : pairParams;
  const { a, b } = pairParams.value;
  const pair = [a, b].filter((path) => typeof path === 'string');
  const paths = kind === 'align' ? inputsOf(stackParams.value) : pair;
  return (
    <>
      <aside>
        <Subject
          name={paths.at(0)}
          others={paths.length - 1}
          empty="No images"
          onOpen={() => attempt(chooseImages)}
        />
        <div class="form">
          <Choices
            label="Task"
            options={{ align: 'Stack', match: 'Pair' }}
            value={kind}
            onChange={(next) => (task.value = next)}
          />
          <Fields key={kind} kind={kind} values={values} names={FIELDS[kind]} />
          <MoreFields kind={kind} values={values} names={['input', ...FIELDS[kind]]} />
        </div>
        <div class="actions">
          <button
            class="primary"
            disabled={paths.length < (kind === 'align' ? 1 : 2)}
            onClick={starting(() => submitForm(kind, values.value, values))}
          >
            {kind === 'align' ? 'Align all frames' : 'Write the matches'}
          </button>
          <CopyCommand kind={kind} params={() => values.value} />
        </div>
      </aside>
      <main>
        {kind === 'align' && (
          <div class="bar">
            <Choices
              label="View"
              options={{ matches: 'Matches', stack: 'Before and after' }}
              value={step.value}
              onChange={(next) => (step.value = next)}
            />
          </div>
        )}
        <Views />
      </main>
    </>
  );
}
