// The two measures that keep Dawn from taking the host's time. Each is tried in a process of its own.
import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { builtScript } from '../../../main/system/installation.js';

function answerOf(program) {
  const start = `const load = (path) => import('${pathToFileURL(builtScript('lib'))}/' + path + '.js');`;
  const input = `${start} console.log(JSON.stringify(await (${program})())); process.exit();`;
  const words = ['--expose-gc', '--input-type=module'];
  return JSON.parse(execFileSync(process.execPath, words, { input, stdio: 'pipe' }));
}

test("Dawn's polls go to a timer, and all other callbacks stay immediate", () => {
  const { polls, spins, order, promised } = answerOf(`async () => {
    const counts = { polls: 0, spins: 0 };
    const counting = (name, key) => {
      globalThis[name] = new Proxy(globalThis[name], {
        apply(original, _, words) {
          if (String(words[0]).includes('[native code]') && words[0].name === '') counts[key]++;
          return original(...words);
        },
      });
    };
    counting('setTimeout', 'polls');
    counting('setImmediate', 'spins');
    (await load('gpu/core/polling')).pollGently();
    const { device } = await (await load('main/device/devices')).openDevice();
    const buffer = device.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ });
    await buffer.mapAsync(GPUMapMode.READ);

    const order = [];
    clearImmediate(setImmediate(() => order.push('cleared')));
    setImmediate((word) => order.push(word), 'first');
    setImmediate(order.push.bind(order, 'bound'));
    const promised = await (await import('node:util')).promisify(setImmediate)('value');
    return { ...counts, order, promised };
  }`);
  expect(polls).toBeGreaterThan(0);
  expect([spins, order, promised]).toEqual([0, ['first', 'bound'], 'value']);
});

test("V8's count of memory falls by as much as is mapped, and comes back", () => {
  const changes = answerOf(`async () => {
    const { gcBalance } = await load('gpu/core/gc-balance');
    const mib = () => (gc(), Math.round(process.memoryUsage().external / 2 ** 20));
    const move = (sign) => [40, 24, 64].forEach((size) => gcBalance.offset(sign * size * 2 ** 20));
    // The first round makes the buffers that later ones park.
    move(1);
    move(-1);
    const before = mib();
    move(1);
    const mapped = mib();
    move(-1);
    return [mapped - before, mib() - before];
  }`);
  expect(changes).toEqual([-128, 0]);
});
