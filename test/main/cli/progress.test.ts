import { expect, test } from 'vitest';
import { ProgressView } from '../../../main/cli/progress.js';

function play(isTTY) {
  const written = [];
  let now = 0;
  const view = new ProgressView(
    { isTTY, columns: 80, write: (text) => written.push(text) },
    () => now,
  );
  for (const [seconds, done] of [
    [0, 0],
    [1, 1],
    [50, 50],
  ]) {
    now = 1000 * seconds;
    view.show({ stage: 'Working', done, total: 200 });
  }
  view.say('Note');
  return written;
}

test('a terminal gets a bar with the time left, which a message clears', () => {
  const bar = '█'.repeat(6) + '░'.repeat(18);
  expect(play(true).slice(2)).toEqual([
    `\r\x1b[KWorking ${bar} 25%, 2 min 30 s left`,
    '\r\x1b[K',
    'Note\n',
  ]);
});

test('anything else gets a few plain lines', () => {
  expect(play(false)).toEqual(['Working: 0%\n', 'Working: 25%, 2 min 30 s left\n', 'Note\n']);
});
