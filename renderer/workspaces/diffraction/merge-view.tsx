// The one profile and the one cake of frames that each have their own geometry.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { unitWords } from '../../forms/labels.js';
import type { Params } from '../../state.js';
import { AccountPanel } from '../../widgets/account-panel.js';
import { useLoad } from '../../widgets/hooks.js';
import { evenAxis } from '../../widgets/image-axes.js';
import { ImageView } from '../../widgets/image-view.js';
import { Plot } from '../../widgets/plot.js';
import { Views } from '../../widgets/views.js';
import { cakeOptions, ofFrame, previewCake, previewProfile } from './previews.js';
import { SavePlot } from './save-plot.js';

const PAUSE = { delay: 300 };

export function MergeView({ params }: { params: Params }): JSX.Element {
  const { merge, ponis, masks } = params;
  const whole = { frames: undefined, merge, ponis, masks };
  const [options, caking] = [ofFrame(params, 0), cakeOptions(params, 0)].map((own) => ({
    ...own,
    ...whole,
  }));
  const profile = useLoad(options, () => previewProfile(options), PAUSE);
  const cake = useLoad(caking, () => previewCake(caking), PAUSE);
  const shown = profile.value;
  const curves = useMemo(
    () => shown && { x: shown.radial, series: [{ label: 'merged', values: shown.intensity }] },
    [shown],
  );
  const axes = cake.value && {
    x: evenAxis(unitWords(cake.value.unit), cake.value.range, cake.value.width),
    y: evenAxis('χ (°)', cake.value.sector, cake.value.height),
  };
  return (
    <Views name="merge">
      <Plot
        title="Merged profile"
        area="main"
        xLabel={shown ? unitWords(shown.unit) : ''}
        yLabel={params.solidAngle === false ? 'intensity' : 'intensity per steradian'}
        loading={{ ...profile, value: curves }}
        tools={<SavePlot params={shown && options} shows="profile" name="merged" />}
      />
      <ImageView
        title="Merged cake"
        area="first"
        stretches={true}
        look={{ map: 'inferno', isLog: true }}
        loading={cake}
        axes={axes}
        tools={<SavePlot params={cake.value && caking} shows="cake" name="merged-cake" />}
      />
      <AccountPanel
        kind="integrate"
        loading={{ isBusy: profile.isBusy }}
        facts={shown?.facts}
        notices={shown?.notices}
      />
    </Views>
  );
}
