// A mask crosses the bridge as the lengths of its pixels that are kept and left out in turn.

export function runsOf(mask: Uint8Array): number[] {
  const runs = [0];
  for (const flag of mask) {
    if (flag === runs.length % 2) runs.push(0);
    runs[runs.length - 1]++;
  }
  return runs;
}

export function maskOf(
  runs: readonly number[],
  { width, height }: { readonly width: number; readonly height: number },
): Uint8Array {
  const mask = new Uint8Array(width * height);
  let start = 0;
  runs.forEach((length, run) => mask.fill(run % 2, start, (start += length)));
  return mask;
}
