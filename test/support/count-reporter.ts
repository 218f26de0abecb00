import { existsSync, readFileSync, writeFileSync } from 'node:fs';

/** Adds the counts of earlier runs, which are kept in the file that BEAMBENCH_TEST_COUNTS names. */
function withEarlierRuns(counts) {
  const file = process.env.BEAMBENCH_TEST_COUNTS;
  if (!file) return counts;
  const earlier = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : [0, 0, 0];
  const totals = counts.map((count, index) => count + earlier[index]);
  writeFileSync(file, JSON.stringify(totals));
  return totals;
}

/** Ends the output with one plain line of counts. A file that fails to load counts as a failure. */
export default class CountReporter {
  onTestRunEnd(modules, errors) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const count = (state) => tests.filter((test) => test.result().state === state).length;
    const broken = modules.filter((module) => module.errors().length > 0).length + errors.length;
    const [passed, failed, skipped] = withEarlierRuns([
      count('passed'),
      count('failed') + broken,
      count('skipped'),
    ]);
    const line = `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`;
    process.once('exit', () => console.log(line));
  }
}
