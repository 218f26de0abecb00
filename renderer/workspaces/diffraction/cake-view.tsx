import type { JSX } from 'preact';
import type { Placement } from '../../../main/bridge/replies.js';
import { shortNumber } from '../../format.js';
import { unitWords } from '../../forms/labels.js';
import { themeColour, type Params } from '../../state.js';
import type { Loading } from '../../widgets/hooks.js';
import { evenAxis } from '../../widgets/image-axes.js';
import type { Overlay } from '../../widgets/image-figure.js';
import { ImageView } from '../../widgets/image-view.js';
import { strokeCross, strokeLine, type Point } from '../../widgets/paint-image.js';
import type { DrawnPhase } from './phases.js';
import type { Cake } from './previews.js';
import { SavePlot } from './save-plot.js';
import { radialAxis } from './scattering.js';
import { cursor } from './state.js';

export const NO_GEOMETRY = 'The file does not say where the detector is. Choose a PONI file.';

export interface PreviewProps<Value> {
  readonly loading: Loading<Value>;
  readonly placement?: Placement;
  readonly phases?: readonly DrawnPhase[];
  /** The frame's, and the options that give the preview. */
  readonly number: number;
  readonly options: Params;
}

interface CakeProps extends PreviewProps<Cake> {
  readonly caption?: string;
  readonly empty?: string;
}

export function CakeView({
  loading,
  placement,
  phases = [],
  number,
  options,
  caption,
  empty = NO_GEOMETRY,
}: CakeProps): JSX.Element {
  const cake = loading.value;
  const common = {
    title: 'Cake',
    area: 'first',
    detail: number,
    loading,
    stretches: true,
    empty,
    look: { map: 'inferno', isLog: true } as const,
  };
  if (!cake || !placement) return <ImageView {...common} />;
  const { width, height, range, sector } = cake;
  const axis = radialAxis(cake.unit, placement);
  const [binWidth, sectorWidth] = [(range[1] - range[0]) / width, (sector[1] - sector[0]) / height];
  const at = ({ x, y }: Point): [number, number] => [
    range[0] + x * binWidth,
    sector[0] + y * sectorWidth,
  ];
  const marked = cursor.value;
  const overlay: Overlay = (context, viewport) => {
    context.save();
    context.setLineDash([6, 6]);
    for (const { glow, lines } of phases) {
      context.strokeStyle = glow;
      for (const { twoTheta, height: strength } of lines) {
        const x = (axis.of(twoTheta) - range[0]) / binWidth;
        context.globalAlpha = 0.45 + 0.55 * Math.sqrt(strength);
        if (x >= 0 && x <= width)
          strokeLine(
            context,
            viewport,
            [0, height].map((y) => ({ x, y })),
          );
      }
    }
    context.restore();
    if (!marked) return;
    const x = (axis.of(marked.twoTheta) - range[0]) / binWidth;
    const y = (((marked.azimuth ?? NaN) - sector[0] + 720) % 360) / sectorWidth;
    context.strokeStyle = themeColour('mark');
    strokeCross(context, viewport, { x, y }, cake);
  };
  return (
    <ImageView
      {...common}
      overlay={overlay}
      axes={{
        x: evenAxis(unitWords(cake.unit), range, width),
        y: evenAxis('χ (°)', sector, height),
      }}
      tools={
        <>
          <span class="caption">{caption ?? `${width} × ${height} bins`}</span>
          <SavePlot params={options} shows="cake" name={`cake-${number}`} />
        </>
      }
      describe={(place) =>
        `${axis.quantity} ${shortNumber(at(place)[0])} ${axis.unit} · χ ${at(place)[1].toFixed(1)} °`
      }
      onHover={(place) =>
        (cursor.value = place && { twoTheta: axis.twoTheta(at(place)[0]), azimuth: at(place)[1] })
      }
    />
  );
}
