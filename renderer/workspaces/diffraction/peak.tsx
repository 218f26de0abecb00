// One peak, fitted in the profile that is shown and through the sweep.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { fitPeak, NO_PEAK, type NoPeak, type Peak } from '../../../gpu/diffraction/peak.js';
import { beside } from '../../../main/common/file-names.js';
import { withError } from '../../../main/common/text.js';
import { call } from '../../bridge.js';
import { useKept } from '../../documents/kept.js';
import { unbroken } from '../../format.js';
import { unitWords, withLabels } from '../../forms/labels.js';
import { attempt, say } from '../../state.js';
import { Choices, Notes } from '../../widgets/controls.js';
import { DraftInput } from '../../widgets/draft-input.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad } from '../../widgets/hooks.js';
import { colourOf, Plot, type Curves } from '../../widgets/plot.js';
import { preview } from '../../widgets/preview.js';
import { isInterval, parseInterval } from '../../../main/jobs/fields.js';
import type { Profile } from './previews.js';
import { peakRange, profiles } from './state.js';

const FIGURES = { position: 'Position', width: 'Width', area: 'Area' };
const STEPS_A_BIN = 4;

export interface Fitted {
  readonly peak: Peak | NoPeak;
  readonly curves?: Curves;
}

/** A range that was chosen in another unit does not count. */
function rangeIn(unit: string | undefined): string | undefined {
  const { range, unit: own } = peakRange.value;
  return own === unit ? range : undefined;
}

export function choosePeak(unit: string | undefined, low: number, high: number): void {
  peakRange.value = { unit, range: [low, high].map((end) => Number(end.toPrecision(6))).join(':') };
}

export function useFit(profile: Profile | undefined): Fitted | undefined {
  const range = profile && rangeIn(profile.unit);
  return useMemo(() => {
    if (!profile || range === undefined) return undefined;
    const [low, high] = parseInterval(range);
    const points = profile.radial.flatMap((place, bin) => {
      const intensity = profile.intensity[bin];
      return intensity !== null && place >= low && place <= high
        ? [{ place, intensity, sigma: profile.sigma[bin] }]
        : [];
    });
    const peak = fitPeak(points);
    if (typeof peak === 'string') return { peak };
    const steps = STEPS_A_BIN * points.length;
    const x = Array.from({ length: steps + 1 }, (_, step) => low + ((high - low) * step) / steps);
    return {
      peak,
      curves: { x, series: [{ label: 'fit', values: x.map((place) => peak.at(place)) }] },
    };
  }, [profile, range]);
}

function RangeInput({ unit }: { unit: string | undefined }): JSX.Element {
  const commit = (typed: string): void => {
    const range = typed.replace(/\s/g, '');
    const [low, high] = parseInterval(range);
    if (range === '') peakRange.value = {};
    else if (isInterval(range) && low < high) peakRange.value = { unit, range };
    else say('“Peak range” must be LOW:HIGH with LOW below HIGH.', true);
  };
  return (
    <DraftInput
      label="Peak range"
      placeholder="low:high"
      value={rangeIn(unit) ?? ''}
      onCommit={commit}
    />
  );
}

/** `series` is the fit's place among the plot's curves. */
export function PeakRow({
  unit,
  fitted,
  series,
}: {
  unit: string;
  fitted?: Fitted;
  series: number;
}): JSX.Element {
  const peak = fitted?.peak;
  const words = (found: Peak): string =>
    (['position', 'width', 'area'] as const)
      .map((name) => unbroken(`${name} ${withError(found[name].value, found[name].error)}`))
      .join(' · ');
  return (
    <div class="inputs overlay peak" role="group" aria-label="Peak">
      <span class={`swatch ${fitted?.curves ? colourOf(series) : 'none'}`} />
      <RangeInput unit={unit} />
      <output class="name">
        {typeof peak === 'object' ? words(peak) : !peak && 'Drag across a peak.'}
      </output>
      {typeof peak === 'string' && (
        <p class="note">{withLabels('integrate', `The range ${NO_PEAK[peak]}.`)}</p>
      )}
      {typeof peak === 'object' && peak.isMisfit && (
        <p class="note">One peak fits badly, as with a second one in the range.</p>
      )}
    </div>
  );
}

export function PeakByFrame({
  unit,
  onFrame,
}: {
  unit: string | undefined;
  onFrame: (frame: number) => void;
}): JSX.Element {
  const [figure, setFigure] = useKept<keyof typeof FIGURES>('peak.figure', 'position');
  const { path } = profiles.value;
  const range = unit && rangeIn(unit);
  const params = { input: [path], range };
  const fits = useLoad(
    [profiles.value, range],
    path && range ? () => preview('peak', params, 'peak') : undefined,
    { hasOwnOptions: true },
  );
  const curves = useMemo(() => {
    const arrays = fits.value?.arrays;
    return (
      arrays && {
        x: Array.from(arrays.frame),
        series: [
          {
            label: 'peak',
            values: Array.from(arrays[figure]),
            errors: Array.from(arrays[`${figure}_error`]),
          },
        ],
      }
    );
  }, [fits.value, figure]);
  const save = async (): Promise<void> => {
    const [out] = await pick({
      title: "Save the peak's figures",
      mode: 'save',
      start: beside(path ?? '', '_peak.csv'),
    });
    // The dialog has asked before it gave the name of a file that exists.
    if (out) await call('submit', { kind: 'peak', params: { ...params, out }, replaces: [out] });
  };
  return (
    <Plot
      title="Peak by frame"
      area="plot"
      detail={figure}
      xLabel="frame"
      yLabel={figure === 'area' ? 'area' : `${figure}, ${unitWords(unit ?? '')}`}
      style="points"
      loading={{ ...fits, value: curves }}
      empty="Type the range of a peak below, or choose one with Peak on a frame's profile."
      onClick={onFrame}
      tools={
        <button class="quiet" disabled={!curves || fits.isBusy} onClick={() => attempt(save)}>
          Save…
        </button>
      }
      footer={
        <footer class="overlays">
          <div class="inputs peak">
            <span>Range</span>
            <RangeInput unit={unit} />
            <Choices label="Figure" options={FIGURES} value={figure} onChange={setFigure} />
          </div>
          <Notes notes={fits.value?.notices} />
        </footer>
      }
    />
  );
}
