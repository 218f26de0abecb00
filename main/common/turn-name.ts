import { ZARR_NAME } from './file-names.js';

/** `volume.tif` becomes `volume_turn2.tif`, and `slices/` becomes `slices_turn2/`. */
export function turnName(name: string, turn: number, turns: number): string {
  const number = String(turn).padStart(String(turns - 1).length, '0');
  const endings = ZARR_NAME.test(name) ? ZARR_NAME : /(\.[a-z][a-z0-9]*|[/\\]+)?$/i;
  return name.replace(endings, (ending) => `_turn${number}${ending}`);
}
