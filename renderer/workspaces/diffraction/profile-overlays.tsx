// Curves to compare the profile with: earlier ones, those of other open files, and files of patterns.
import type { JSX } from 'preact';
import { RADIAL_UNITS } from '../../../gpu/diffraction/units.js';
import type { Placement, Replies } from '../../../main/bridge/replies.js';
import { messageOf } from '../../../main/common/errors.js';
import { call } from '../../bridge.js';
import type { Reader } from '../../documents/documents.js';
import { fileName } from '../../format.js';
import { unitWords } from '../../forms/labels.js';
import { attempt } from '../../state.js';
import { DraftInput, NumberInput } from '../../widgets/draft-input.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad, type Loading } from '../../widgets/hooks.js';
import { colourOf, type Curves } from '../../widgets/plot.js';
import { detectorOptions, ofFrame, previewProfile, type Profile } from './previews.js';
import { placementOf, placesOn } from './scattering.js';
import { documents, frame, overlays, params, type ProfileOverlay } from './state.js';

const A_FILE = 'file';

type Contents = { curve?: Replies['curve']; error?: string };

/** An overlay on the profile's axis, or why it cannot be drawn. */
export interface Laid extends Contents {
  readonly overlay: ProfileOverlay;
  readonly curves?: Curves;
}

function add(id: number, name: string, path: string): void {
  documents.within(
    id,
    () => (overlays.value = [...overlays.value, { name, path, scale: 1, offset: 0 }]),
  );
}

export async function keepProfile(
  id: number,
  name: string,
  { unit, radial, intensity }: Profile,
  wavelength: number | undefined,
): Promise<void> {
  const { path } = await call('keepCurve', {
    unit,
    wavelength,
    radial: [...radial],
    intensity: [...intensity],
  });
  add(id, name, path);
}

/** The profile that another document shows, by its own options. */
async function addFrom(id: number, name: string, read: Reader): Promise<void> {
  const [values, number] = [read(params), read(frame)];
  const profile = await previewProfile(ofFrame(values, number));
  const detector = await call('detector', {
    params: { ...detectorOptions(values), frames: `${number}:${number + 1}` },
  });
  await keepProfile(
    id,
    number > 0 ? `${name}, frame ${number}` : name,
    profile,
    placementOf(detector, 0)?.wavelength,
  );
}

async function addFiles(id: number): Promise<void> {
  const paths = await pick({ title: 'Patterns such as .xye, or NeXus profiles', mode: 'files' });
  for (const path of paths) add(id, fileName(path), path);
}

export function AddOverlay(): JSX.Element {
  const id = documents.front.value;
  const others = documents.all.value.filter((other) => other.id !== id && other.paths.length > 0);
  const choose = (select: HTMLSelectElement): void => {
    const other = others.find((candidate) => String(candidate.id) === select.value);
    select.selectedIndex = 0;
    if (!other) attempt(() => addFiles(id));
    else if (other.use === 'profiles') add(id, fileName(other.paths[0]), other.paths[0]);
    else attempt(() => addFrom(id, fileName(other.paths[0]), other.read));
  };
  return (
    <select
      class="quiet"
      aria-label="Overlay from"
      onChange={(event) => choose(event.currentTarget)}
    >
      <option hidden>From</option>
      {others.map(({ id: own, paths }) => (
        <option key={own} value={own}>
          {fileName(paths[0])}
        </option>
      ))}
      <option value={A_FILE}>A file…</option>
    </select>
  );
}

function keyOf({ path, frame: number }: ProfileOverlay): string {
  return `${number} ${path}`;
}

/** The contents of the overlays' files, by `keyOf`. */
export function useOverlayFiles(): Loading<ReadonlyMap<string, Contents>> {
  const read = async (overlay: ProfileOverlay): Promise<[string, Contents]> => [
    keyOf(overlay),
    await call('curve', { path: overlay.path, frame: overlay.frame }).then(
      (curve) => ({ curve }),
      (error: unknown) => ({ error: messageOf(error) }),
    ),
  ];
  const all = overlays.value;
  return useLoad(
    all.map(keyOf),
    all.length === 0 ? undefined : async () => new Map(await Promise.all(all.map(read))),
  );
}

export function layOver(
  overlay: ProfileOverlay,
  files: ReadonlyMap<string, Contents> | undefined,
  axis: string,
  placement: Placement,
): Laid {
  const { curve, error } = files?.get(keyOf(overlay)) ?? {};
  if (!curve) return { overlay, error };
  const unit = curve.unit ?? overlay.unit;
  if (unit === undefined)
    return { overlay, curve, error: 'The file does not state its unit. Choose it.' };
  const places = placesOn(axis, placement, { ...curve, unit });
  if (!places)
    return { overlay, curve, error: `It is in ${unit}, which cannot be put on this axis.` };
  const order = [...places.keys()]
    .filter((at) => Number.isFinite(places[at]))
    .sort((a, b) => places[a] - places[b]);
  const values = order.map((at) => {
    const intensity = curve.intensity[at];
    return intensity === null ? null : overlay.scale * intensity + overlay.offset;
  });
  return {
    overlay,
    curve,
    curves: { x: order.map((at) => places[at]), series: [{ label: overlay.name, values }] },
  };
}

function OverlayRow({
  laid: { overlay, curve, error },
  colour,
}: {
  laid: Laid;
  colour?: string;
}): JSX.Element {
  const { name, scale, offset, unit = '' } = overlay;
  const set = (changes: Partial<ProfileOverlay>): void =>
    void (overlays.value = overlays.value.map((own) =>
      own === overlay ? { ...own, ...changes } : own,
    ));
  const hasFrames = overlay.frame !== undefined || (curve?.frames ?? 1) > 1;
  return (
    <div class="inputs overlay" role="group" aria-label={name}>
      <span class={colour ? `swatch ${colour}` : 'swatch none'} />
      <DraftInput
        label="Name"
        value={name}
        onCommit={(typed) => set({ name: typed.trim() || name })}
      />
      {hasFrames && (
        <label>
          frame
          <NumberInput
            label="Its frame"
            value={overlay.frame ?? curve?.frame}
            onCommit={(number) => set({ frame: Math.max(Math.round(number), 0) })}
          />
        </label>
      )}
      {curve && curve.unit === undefined && (
        <select
          aria-label="Its unit"
          value={unit}
          onChange={(event) => set({ unit: event.currentTarget.value })}
        >
          <option value="" hidden>
            unit
          </option>
          {Object.keys(RADIAL_UNITS).map((own) => (
            <option key={own} value={own}>
              {unitWords(own)}
            </option>
          ))}
        </select>
      )}
      <label>
        ×<NumberInput label="Scale" value={scale} onCommit={(value) => set({ scale: value })} />
      </label>
      <label>
        +<NumberInput label="Offset" value={offset} onCommit={(value) => set({ offset: value })} />
      </label>
      <button
        class="quiet"
        onClick={() => (overlays.value = overlays.value.filter((own) => own !== overlay))}
      >
        Remove
      </button>
      {error && <p class="note">{error}</p>}
    </div>
  );
}

export function OverlayRows({ all }: { all: readonly Laid[] }): JSX.Element {
  const drawn = all.filter(({ curves }) => curves);
  return (
    <>
      {all.map((laid, place) => (
        <OverlayRow
          key={place}
          laid={laid}
          colour={laid.curves && colourOf(1 + drawn.indexOf(laid))}
        />
      ))}
    </>
  );
}
