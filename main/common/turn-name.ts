/** `volume.tif` becomes `volume_turn2.tif`, and `slices/` becomes `slices_turn2/`. */
export function turnName(name: string, turn: number, turns: number): string {
  const number = String(turn).padStart(String(turns - 1).length, '0');
  return name.replace(/(\.[a-z][a-z0-9]*|[/\\]+)?$/i, (ending) => `_turn${number}${ending}`);
}
