import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workbenchFolder } from '../../../main/system/home.js';
import { SavedQueue } from '../../../main/workbench/saved-queue.js';

const JOBS = [{ kind: 'spots', params: { out: '/a.csv' }, hadStarted: false }];

function adopted() {
  const queue = new SavedQueue();
  const found = [];
  queue.takeOver((jobs) => found.push(...jobs) && queue.save(jobs));
  return found;
}

test('the jobs of a workbench are taken over once, and only when it has ended on this host', () => {
  new SavedQueue().save(JOBS);
  const file = join(workbenchFolder(), readdirSync(workbenchFolder())[0]);
  const saved = JSON.parse(readFileSync(file, 'utf8'));
  const ownedBy = (changes) =>
    writeFileSync(file, JSON.stringify({ ...saved, owner: { ...saved.owner, ...changes } }));
  expect(adopted()).toEqual([]);
  ownedBy({ host: 'another', pid: 2 ** 30 });
  expect(adopted()).toEqual([]);
  ownedBy({ pid: 2 ** 30 });
  expect([adopted(), adopted()]).toEqual([JOBS, []]);
});
