import type { JSX } from 'preact';
import { call } from '../../bridge.js';
import { useKept } from '../../documents/kept.js';
import { ContrastBar } from '../../widgets/contrast-bar.js';
import { Slider } from '../../widgets/controls.js';
import { useLoad } from '../../widgets/hooks.js';
import { ImageView } from '../../widgets/image-view.js';
import { obliqueThrough, pixelAlong, voxelAt } from './measure.js';
import { SCRUB_PAUSE_MS, type OpenVolume } from './slices.js';

/** A plane through the cursor, at angles that the user sets. */
export function ObliqueView({ volume }: { volume: OpenVolume }): JSX.Element {
  const { source, info, cursor, contrast, moveCursor } = volume;
  const [tilt, setTilt] = useKept('oblique.tilt', 45);
  const [turn, setTurn] = useKept('oblique.turn', 0);
  const { pitch, ...wanted } = obliqueThrough(info, cursor, tilt, turn);
  const loading = useLoad(
    wanted,
    async () => ({ ...(await call('oblique', { source, ...wanted })), plane: wanted, pitch }),
    { delay: SCRUB_PAUSE_MS, overtakes: true },
  );
  const shown = loading.value ?? { plane: wanted, pitch };
  const { size, unit } = pixelAlong(info, 0, 0);
  const angle = (label: string, value: number, set: (degrees: number) => void): JSX.Element => (
    <Slider
      label={label}
      value={value + 90}
      count={181}
      text={`${value}°`}
      onChange={(next) => set(next - 90)}
    />
  );
  return (
    <ImageView
      title="Oblique"
      area="main"
      detail={`tilt ${tilt} turn ${turn}`.replaceAll('-', 'minus')}
      loading={loading}
      contrast={contrast}
      pixel={{ size: size * shown.pitch, unit }}
      tools={
        <span class="caption">
          interpolated{shown.pitch > 1 && `, ${shown.pitch} voxels to a pixel`}
        </span>
      }
      describe={(place) => voxelAt(shown.plane, place).join(', ')}
      onClick={(place) => moveCursor(voxelAt(shown.plane, place))}
      controls={
        <>
          {angle('Tilt about X', tilt, setTilt)}
          {angle('Turn about Z', turn, setTurn)}
          <ContrastBar contrast={contrast} />
        </>
      }
    />
  );
}
