// What a calibration has found, and how well.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { FIGURES } from '../../../gpu/diffraction/calibrate/figures.js';
import {
  figureRows,
  RING_HEADINGS,
  ringRow,
  summaryOf,
} from '../../../main/jobs/diffraction/calibrate/report.js';
import { figuresIn } from '../../../main/jobs/diffraction/calibrate/schema.js';
import type { Finished } from '../../documents/results.js';
import { withLabels } from '../../forms/labels.js';
import { change } from '../../forms/values.js';
import { attempt } from '../../state.js';
import { Notes, Panel } from '../../widgets/controls.js';
import type { Loading } from '../../widgets/hooks.js';
import { Plot } from '../../widgets/plot.js';
import { calibrateParams, documents } from './state.js';

const NO_FIT = 'Choose the calibrant, and press “Calibrate the detector”.';

interface FitProps {
  readonly fit: Loading<Finished<'calibrate'>>;
}

export function Residuals({ fit }: FitProps): JSX.Element {
  const curves = useMemo(() => {
    const points = fit.value?.result.points.toSorted((a, b) => a[1] - b[1]);
    return (
      points && {
        x: points.map(([, azimuth]) => azimuth),
        series: [{ label: 'points', values: points.map((point) => point[2]) }],
      }
    );
  }, [fit.value?.result]);
  return (
    <Plot
      title="Residuals"
      area="second"
      style="points"
      xLabel="χ (°)"
      yLabel="residual (px)"
      empty={NO_FIT}
      loading={{ ...fit, value: curves }}
    />
  );
}

/** A length is held at the form's value, or else at that of the geometry that is shown. */
async function setFixed(
  name: string,
  isFixed: boolean,
  keepShown: () => Promise<string>,
): Promise<void> {
  const id = documents.front.value;
  const { fix = '', poni, distance } = calibrateParams.value;
  if (name === 'wavelength')
    return change(calibrateParams, { refineWavelength: !isFixed || undefined });
  const others = figuresIn(String(fix)).filter((own) => own !== undefined && own !== name);
  const lacksValue = name.startsWith('poni') || (name === 'distance' && distance === undefined);
  const start = isFixed && lacksValue ? (poni ?? (await keepShown())) : poni;
  const names = [...others, ...(isFixed ? [name] : [])];
  documents.within(id, () =>
    change(calibrateParams, { fix: names.join() || undefined, poni: start }),
  );
}

export function FitPanel({
  fit,
  keepShown,
}: FitProps & { keepShown: () => Promise<string> }): JSX.Element {
  const { result, notices } = fit.value ?? {};
  const { fix = '', refineWavelength } = calibrateParams.value;
  const fixed: unknown[] = [...figuresIn(String(fix)), !refineWavelength && 'wavelength'];
  const box = (name: string): JSX.Element => (
    <label>
      <input
        type="checkbox"
        aria-label={`Fix ${name}`}
        checked={fixed.includes(name)}
        onChange={({ currentTarget: { checked } }) =>
          attempt(() => setFixed(name, checked, keepShown))
        }
      />
      fix
    </label>
  );
  return (
    <Panel title="Fit" area="third" loading={fit} empty={!result && NO_FIT}>
      {result && (
        <div class="page fit">
          <Notes notes={notices?.map((notice) => withLabels('calibrate', notice))} />
          <p>{summaryOf(result)}</p>
          <table>
            <tbody>
              {figureRows(result).map(([name, value]) => (
                <tr key={name}>
                  <th>{name}</th>
                  <td>{value}</td>
                  <td>{FIGURES.some((figure) => figure === name) && box(name)}</td>
                </tr>
              ))}
            </tbody>
          </table>
          <table class="figures">
            <thead>
              <tr>
                {RING_HEADINGS.map((heading) => (
                  <th key={heading}>{heading}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {result.rings.map((own) => (
                <tr key={own.ring}>
                  {ringRow(own).map((cell) => (
                    <td>{cell}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Panel>
  );
}
