// Two volumes with one cursor, and the profiles of both through it.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Picture, StackInfo, Vector } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { call } from '../../bridge.js';
import { DataPath, useKept } from '../../documents/kept.js';
import { useWatch } from '../../documents/watch.js';
import { fileName, stackWords } from '../../format.js';
import { attempt } from '../../state.js';
import { ContrastBar } from '../../widgets/contrast-bar.js';
import { Choices, Notes, Panel, Toggle } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad } from '../../widgets/hooks.js';
import { joinCurves, Plot, type Curves } from '../../widgets/plot.js';
import { Views } from '../../widgets/views.js';
import { pixelAlong } from './measure.js';
import { useVolume } from './open-volume.js';
import { PLANES, sidesOf, SliceView, useSlice, type Axes, type OpenVolume } from './slices.js';
import { documents, pathsOf, volume as volumeFiles } from './state.js';

type PlaneName = keyof typeof PLANES;

const A_FILE = '…';

/** The voxel at the same share of each side. */
function linked(cursor: Vector, from: Vector, to: Vector): Vector {
  const [x, y, z] = cursor.map((index, axis) =>
    Math.floor(((index + 0.5) * to[axis]) / from[axis]),
  );
  return [x, y, z];
}

/** A slice's row through its cursor, over the lengths of the first volume. */
function rowOf(first: OpenVolume, own: OpenVolume, slice: Picture, [across, down]: Axes): Curves {
  const { size } = pixelAlong(first.info, across, down);
  const scale = first.sides[across] / slice.width;
  const start = own.cursor[down] * slice.width;
  const values = Array.from(slice.values.subarray(start, start + slice.width));
  return {
    x: values.map((_, index) => size * ((index + 0.5) * scale - 0.5)),
    series: [{ label: own === first ? 'left' : 'right', values }],
  };
}

function Chooser({
  own,
  onChoose,
}: {
  own: Source;
  onChoose: (paths: string[]) => void;
}): JSX.Element {
  const open = documents.all.value.map(({ read }) => pathsOf(read(volumeFiles)));
  const others = open.filter((paths) => paths.length > 0 && paths[0] !== own.paths[0]);
  const choose = (select: HTMLSelectElement): void => {
    const { value } = select;
    select.value = '';
    if (value !== A_FILE) return onChoose(others[Number(value)]);
    attempt(async () => {
      const paths = await pick({ title: 'The volume to compare with', mode: 'files' });
      if (paths.length > 0) onChoose(paths);
    });
  };
  return (
    <select aria-label="Other volume" onChange={(event) => choose(event.currentTarget)}>
      <option value="" hidden>
        Choose…
      </option>
      {others.map(([path], place) => (
        <option key={path} value={place}>
          {fileName(path)}
        </option>
      ))}
      <option value={A_FILE}>A file…</option>
    </select>
  );
}

interface PairProps {
  readonly first: OpenVolume;
  readonly source: Source;
  readonly info: StackInfo;
  readonly chooser: JSX.Element;
}

function Pair({ first, source, info, chooser }: PairProps): JSX.Element {
  const [name, setName] = useKept<PlaneName>('pair.plane', 'XY');
  const [sharesWindow, setSharesWindow] = useKept('pair.sharesWindow', true);
  const sides = sidesOf(info);
  const own = useVolume('other', source, info, linked(first.cursor, first.sides, sides), (cursor) =>
    first.moveCursor(linked(cursor, sides, first.sides)),
  );
  const second = sharesWindow ? { ...own, contrast: first.contrast } : own;
  const plane = PLANES[name];
  const left = useSlice(first, plane);
  const right = useSlice(second, plane, 'other');
  const isBusy = left.isBusy || right.isBusy;
  const curves = useMemo(() => {
    if (isBusy || left.error || right.error || !left.value || !right.value) return undefined;
    return joinCurves([
      rowOf(first, first, left.value, plane),
      rowOf(first, second, right.value, plane),
    ]);
  }, [left.value, right.value, isBusy, first.cursor[plane[1]], first.info]);
  return (
    <Views name="volumes">
      <SliceView
        title="Left"
        detail={`${name} ${first.cursor[plane[2]]}`}
        area="first"
        volume={first}
        plane={plane}
        loading={left}
        tools={
          <Choices
            label="Plane"
            options={{ XY: 'XY', XZ: 'XZ', YZ: 'YZ' }}
            value={name}
            onChange={setName}
          />
        }
        controls={<ContrastBar contrast={first.contrast} />}
      />
      <DataPath.Provider value={source.paths[0]}>
        <SliceView
          title="Right"
          detail={`${name} ${second.cursor[plane[2]]}`}
          area="second"
          volume={second}
          plane={plane}
          loading={right}
          tools={
            <>
              <span class="caption" title={`${source.paths[0]}\n${stackWords(info, 'slice')}`}>
                {fileName(source.paths[0])}
              </span>
              {chooser}
            </>
          }
          controls={<ContrastBar contrast={second.contrast} />}
        />
      </DataPath.Provider>
      <Plot
        title="Both profiles"
        area="plot"
        xLabel={`${name[0]} (${pixelAlong(first.info, plane[0], plane[1]).unit})`}
        yLabel="value"
        loading={{ value: curves, isBusy }}
        tools={
          <>
            {sides.join() !== first.sides.join() && (
              <span class="caption flag">
                The right one is {sides.join(' × ')}: linked by share of each side
              </span>
            )}
            <Toggle label="One window" isOn={sharesWindow} onChange={setSharesWindow} />
          </>
        }
      />
    </Views>
  );
}

export function SideBySide({ volume }: { volume: OpenVolume }): JSX.Element {
  const [paths, setPaths] = useKept<string[]>('pair.paths', []);
  useWatch(paths);
  const source: Source = { role: 'volume', paths };
  const other = useLoad(
    paths,
    paths.length === 0
      ? undefined
      : async () => ({ source, info: await call('stack', { source }) }),
  );
  const chooser = <Chooser own={volume.source} onChoose={setPaths} />;
  if (other.value)
    return (
      <>
        <Notes notes={other.value.info.notices} />
        <Pair
          key={other.value.source.paths.join()}
          first={volume}
          {...other.value}
          chooser={chooser}
        />
      </>
    );
  return (
    <div class="views">
      <Panel
        title="Right"
        loading={other}
        tools={chooser}
        empty="Choose the volume to compare with."
      />
    </div>
  );
}
