import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { takeDevice } from '../../../main/device/device-lock.js';
import { lockFolder } from '../../../main/system/home.js';

async function mustWait(address, alone = false) {
  const giveUp = new AbortController();
  const turn = {
    device: 'card',
    address,
    alone,
    signal: giveUp.signal,
    onWait: () => giveUp.abort(),
  };
  return takeDevice(turn).then(
    (release) => (release(), false),
    () => true,
  );
}

test('timing on one of two identical cards keeps others off that one only', async () => {
  await takeDevice({ device: 'card', address: '0000:01:00.0', alone: true });
  const [file] = readdirSync(lockFolder());
  renameSync(
    join(lockFolder(), file),
    join(lockFolder(), file.replace(`-${process.pid}`, `-${process.ppid}`)),
  );
  expect(await mustWait('0000:02:00.0', true)).toBe(false);
  expect(await mustWait('0000:01:00.0')).toBe(true);
  expect(await mustWait(undefined)).toBe(true);
});
