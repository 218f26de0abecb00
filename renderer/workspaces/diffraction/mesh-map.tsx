// A mesh scan as a map of the intensity in one radial range.
import type { JSX } from 'preact';
import type { Profiles } from '../../../main/bridge/replies.js';
import { call } from '../../bridge.js';
import { useKept } from '../../documents/kept.js';
import { shortNumber } from '../../format.js';
import { NumberInput } from '../../widgets/draft-input.js';
import { useLoad } from '../../widgets/hooks.js';
import type { ImageAxis } from '../../widgets/image-axes.js';
import { ImageView } from '../../widgets/image-view.js';
import type { Point } from '../../widgets/paint-image.js';

interface MeshMapProps {
  readonly path: string;
  readonly profiles: Profiles;
  readonly onFrame: (frame: number) => void;
}

function axisOf({ name, values, units }: NonNullable<Profiles['mesh']>[number]): ImageAxis {
  return { label: units ? `${name} (${units})` : name, values };
}

export function MeshMap({ path, profiles, onFrame }: MeshMapProps): JSX.Element {
  const { radial, label, mesh = [] } = profiles;
  const [slow, fast] = mesh;
  const half = (radial[1] - radial[0]) / 2 || 1;
  const [range, setRange] = useKept(`map of ${label}`, {
    // Rounded down, since an edge at 0 comes out as a rounding error that does not fit its field.
    low: Math.max(Math.floor(1000 * (radial[0] - half)) / 1000, 0),
    high: radial[radial.length - 1] + half,
  });
  const map = useLoad(range, () => call('profileMap', { path, ...range }));
  const frameAt = ({ x, y }: Point): number => Math.floor(y) * fast.values.length + Math.floor(x);
  const describe = (place: Point): string => {
    const positions = mesh.map(({ name, values, units = '' }, axis) =>
      `${name} ${shortNumber(values[Math.floor(axis === 0 ? place.y : place.x)])} ${units}`.trim(),
    );
    return [`frame ${frameAt(place)}`, ...positions].join(' · ');
  };
  const end = (key: keyof typeof range, name: string): JSX.Element => (
    <NumberInput
      label={name}
      value={range[key]}
      onCommit={(value) => setRange({ ...range, [key]: value })}
    />
  );
  const controls = (
    <div class="inputs">
      <span class="caption">Mean intensity, {label} from</span>
      {end('low', 'Map from')}
      <span class="caption">to</span>
      {end('high', 'Map to')}
    </div>
  );
  return (
    <ImageView
      title="Map"
      area="main"
      loading={map}
      look={{ map: 'viridis', isLog: false }}
      controls={controls}
      axes={{ x: axisOf(fast), y: axisOf(slow) }}
      describe={describe}
      onClick={(place) => onFrame(frameAt(place))}
    />
  );
}
