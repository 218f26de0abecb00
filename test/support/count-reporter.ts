import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

const MOST_FAILURES_SHOWN = 10;
const MOST_MESSAGE_CHARACTERS = 600;

/** Adds earlier runs, which are kept in the file that BEAMBENCH_TEST_COUNTS names. */
function withEarlierRuns(run) {
  const file = process.env.BEAMBENCH_TEST_COUNTS;
  if (!file) return run;
  const earlier = existsSync(file)
    ? JSON.parse(readFileSync(file, 'utf8'))
    : { passed: 0, skipped: 0, failures: [] };
  const all = {
    passed: earlier.passed + run.passed,
    skipped: earlier.skipped + run.skipped,
    failures: [...earlier.failures, ...run.failures],
  };
  writeFileSync(file, JSON.stringify(all));
  return all;
}

function describeFailure(name, [error]) {
  const message = stripVTControlCharacters(String(error?.message));
  const places = String(error?.stack).match(/\btest\/\S+\.ts:\d+/g) ?? [];
  const lines = [...message.slice(0, MOST_MESSAGE_CHARACTERS).split('\n'), ...places.slice(0, 3)];
  return [`FAILED ${name}`, ...lines].join('\n  ');
}

/**
 * Ends the output with the reasons for skips, the failures and one plain line of counts, so that the tail of a long log
 * tells what went wrong. A file that fails to load counts as a failure.
 */
export default class CountReporter {
  onTestRunEnd(modules, errors) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const having = (state) => tests.filter((test) => test.result().state === state);
    const fileOf = (module) => relative('', module.moduleId);
    const { passed, skipped, failures } = withEarlierRuns({
      passed: having('passed').length,
      skipped: having('skipped').length,
      failures: [
        ...having('failed').map((test) =>
          describeFailure(`${fileOf(test.module)} > ${test.fullName}`, test.result().errors),
        ),
        ...modules
          .flatMap((module) => [module, ...module.children.allSuites()])
          .filter((suite) => suite.errors().length > 0)
          .map((suite) => describeFailure(fileOf(suite.module ?? suite), suite.errors())),
        ...errors.map((error) => describeFailure('outside the tests', [error])),
      ],
    });
    const counts = [`${passed} passed`, `${failures.length} failed`];
    if (skipped > 0) counts.push(`${skipped} skipped`);
    const skips = having('skipped')
      .filter((test) => test.meta().skipReason)
      .map(
        (test) => `SKIPPED ${fileOf(test.module)} > ${test.fullName}\n  ${test.meta().skipReason}`,
      );
    const lines = [...skips, ...failures.slice(0, MOST_FAILURES_SHOWN), counts.join(', ')];
    process.once('exit', () => console.log(lines.join('\n')));
  }
}
