import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DATA } from './measured-data.js';

/** The rows of a CSV file as text, since seeds do not fit a double. */
export function readRecords(path) {
  const [names, ...rows] = readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => line.split(',').map((cell) => cell.replace(/^"(.*)"$/, '$1')));
  return rows.map((row) => Object.fromEntries(names.map((name, column) => [name, row[column]])));
}

/** One of the files of vectors that were computed with Java. */
export function vectors(name) {
  return readRecords(join(DATA, 'slime', `${name}.csv`));
}

/** Some columns of each row, joined. */
export function cells(rows, columns = 'seed,x,z') {
  return rows.map((row) =>
    columns
      .split(',')
      .map((name) => row[name])
      .join(),
  );
}

/** The reference searches, each with its job's parameters and its hits. */
export function referenceSearches() {
  const hits = vectors('hits');
  return vectors('searches').map(({ name, n, candidates, hits: count, ...params }) => ({
    name,
    candidates: Number(candidates),
    params: { size: n, ...params },
    expected: cells(hits.filter((hit) => hit.name === name)),
  }));
}

/** The places of the records, each with its job's parameters and all its seeds. */
export function referenceRecords() {
  const rows = vectors('records');
  return [...new Set(cells(rows, 'x,z,width,height'))].map((place) => {
    const [x, z, width, height] = place.split(',');
    const seeds = rows.filter((row) => row.x === x && row.z === z);
    return { place, params: { x, z, size: `${width}x${height}` }, expected: cells(seeds) };
  });
}

/** The rule as Java states it, in BigInt. It shares nothing with the product's. */
export function javaIsSlime(seed, x, z) {
  const int = (value) => BigInt.asIntN(32, value);
  [seed, x, z] = [seed, x, z].map(BigInt);
  const term = int(4987142n * x * x) + int(5947611n * x) + 4392871n * int(z * z) + int(389711n * z);
  let state = (seed + term) ^ 987234911n ^ 0x5deece66dn;
  do state = BigInt.asUintN(48, state * 0x5deece66dn + 11n);
  while (state >> 17n >= 2147483640n);
  return (state >> 17n) % 10n === 0n;
}
