import type { JSX } from 'preact';
import type { StackInfo, Vector } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { call } from '../../bridge.js';
import { DataPath, useKept } from '../../documents/kept.js';
import { stackWords, typedNumber } from '../../format.js';
import { say } from '../../state.js';
import { Choices, Notes, Panel } from '../../widgets/controls.js';
import { DraftInput } from '../../widgets/draft-input.js';
import { useLoad } from '../../widgets/hooks.js';
import { CutsView } from './cuts-view.js';
import { useVolume } from './open-volume.js';
import { SideBySide } from './side-by-side.js';
import { mark, marks } from './state.js';

const LAYOUTS = { rendered: '3-D', oblique: 'Oblique', pair: 'Side by side' };

/** One size for all axes, or those of X, Y and Z. */
function setVoxelSize(typed: string): void {
  const sizes = (typed.match(/[^\s×x;]+/gi) ?? []).map((word) =>
    typedNumber(word.replace(/,$/, '')),
  );
  const [x, y = x, z = x] = sizes;
  if (sizes.length === 0) mark({ voxelSize: undefined });
  else if ([1, 3].includes(sizes.length) && sizes.every((size) => size > 0 && size < Infinity))
    mark({ voxelSize: [z, y, x] });
  else
    say(
      '“Voxel size” must be one length in µm, or three for X, Y and Z, as in 0.65 × 0.65 × 2.',
      true,
    );
}

function Volume({ source, stated }: { source: Source; stated: StackInfo }): JSX.Element {
  const [layout, setLayout] = useKept<keyof typeof LAYOUTS>('layout', 'rendered');
  const [cursor, setCursor] = useKept<Vector | undefined>('cursor', undefined);
  const { voxelSize } = marks.value;
  const info = voxelSize ? { ...stated, voxelSize } : stated;
  const volume = useVolume('volume', source, info, cursor, setCursor);
  const typedSizes = new Set(voxelSize).size > 1 ? voxelSize?.toReversed() : voxelSize?.slice(0, 1);
  return (
    <DataPath.Provider value={source.paths[0]}>
      <div class="bar minor">
        <Choices label="Layout" options={LAYOUTS} value={layout} onChange={setLayout} />
        <span class="caption end">{stackWords(info, 'slice')}</span>
        <label class="row">
          Voxel size
          <DraftInput
            label="Voxel size"
            placeholder={stated.voxelSize?.some(Boolean) ? "the file's" : 'unknown'}
            value={typedSizes?.join(' × ') ?? ''}
            onCommit={setVoxelSize}
          />
          <span class="unit">µm</span>
        </label>
      </div>
      <Notes notes={stated.notices} />
      {layout === 'pair' ? (
        <SideBySide volume={volume} />
      ) : (
        <CutsView volume={volume} isOblique={layout === 'oblique'} />
      )}
    </DataPath.Provider>
  );
}

export function VolumeView({ paths }: { paths: string[] }): JSX.Element {
  const source: Source = { role: 'volume', paths };
  const info = useLoad(paths, paths.length === 0 ? undefined : () => call('stack', { source }));
  // A file that is replaced may come to have another shape.
  if (info.value)
    return <Volume key={JSON.stringify(info.value)} source={source} stated={info.value} />;
  return (
    <div class="views">
      <Panel title="Volume" loading={info} empty="Reconstruct the scan, or open a volume." />
    </div>
  );
}
