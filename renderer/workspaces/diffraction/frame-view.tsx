// A frame with its cake and its profile, and one cursor through all three.
import type { JSX } from 'preact';
import type { StackInfo } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { call } from '../../bridge.js';
import { stackWords } from '../../format.js';
import { withLabels } from '../../forms/labels.js';
import { useProblem } from '../../forms/problems.js';
import { AccountPanel } from '../../widgets/account-panel.js';
import { useLoad } from '../../widgets/hooks.js';
import type { Point } from '../../widgets/paint-image.js';
import { Views } from '../../widgets/views.js';
import { CakeView } from './cake-view.js';
import { FrameImage } from './frame-image.js';
import { usePhaseLines } from './phases.js';
import {
  cakeOptions,
  detectorOptions,
  ofFrame,
  previewCake,
  previewProfile,
  previewSpots,
  spotOptions,
  type Cake,
  type Profile,
} from './previews.js';
import { ProfileView } from './profile-view.js';
import { placementOf } from './scattering.js';
import { frame, params, phases, spotParams, task } from './state.js';

const PAUSE = { delay: 100 };

export function FrameView({ source, info }: { source: Source; info: StackInfo }): JSX.Element {
  const place = Math.max(info.numbers?.indexOf(frame.value) ?? 0, 0);
  const number = info.numbers?.[place] ?? 0;
  const described = detectorOptions(params.value);
  const detector = useLoad(described, () => call('detector', { params: described }), { delay: 50 });
  const { facts, notices, geometryError, geometryField } = detector.value ?? {};
  const fault = geometryError && withLabels('integrate', geometryError);
  useProblem(detector.isBusy ? undefined : geometryField, fault);
  const placement = detector.value && placementOf(detector.value, place);

  const options = ofFrame(params.value, number);
  const caking = cakeOptions(params.value, number);
  const finding = ofFrame(spotOptions(params.value, spotParams.value), number);
  const profile = useLoad(
    options,
    placement && ((): Promise<Profile> => previewProfile(options)),
    PAUSE,
  );
  const spots = useLoad(
    finding,
    task.value === 'spots' ? (): Promise<Point[]> => previewSpots(finding) : undefined,
    PAUSE,
  );
  const cake = useLoad(caking, placement && ((): Promise<Cake> => previewCake(caking)), PAUSE);
  const lines = usePhaseLines(phases.value, placement, info);
  const unplaced = { isBusy: detector.isBusy, error: detector.error ?? fault };
  return (
    <Views name="frame">
      <FrameImage
        source={source}
        info={info}
        detector={detector}
        placement={placement?.hasPanels ? undefined : placement}
        spots={spots}
        phases={lines}
      />
      <ProfileView
        loading={placement ? profile : unplaced}
        placement={placement}
        phases={lines.value}
        number={number}
        options={options}
      />
      <CakeView
        loading={placement ? cake : unplaced}
        placement={placement}
        phases={lines.value}
        number={number}
        options={caking}
      />
      <AccountPanel
        kind="integrate"
        loading={{ isBusy: detector.isBusy }}
        summary={stackWords(info, 'frame')}
        facts={facts}
        notices={notices}
      />
    </Views>
  );
}
