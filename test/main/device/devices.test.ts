import { expect, test } from 'vitest';
import { chooseAdapter } from '../../../main/device/devices.js';

const adapters = [
  { name: 'GeForce RTX 4090', software: false },
  { name: 'Intel UHD 770', software: false },
  { name: 'llvmpipe', software: true },
];

test.each([
  [undefined, 0],
  ['1', 1],
  ['intel', 1],
  ['4090', 0],
  ['software', 2],
])('--device %s', (wanted, index) => {
  expect(chooseAdapter(adapters, wanted)).toBe(adapters[index]);
});

test('a whole name or word counts before a part of another', () => {
  const cards = [{ name: 'NVIDIA RTX A4000' }, { name: 'NVIDIA RTX A400' }];
  const chosen = (wanted) => cards.indexOf(chooseAdapter(cards, wanted));
  expect(['NVIDIA RTX A400', 'a400', 'a4000', 'A40'].map(chosen)).toEqual([1, 1, 0, 0]);
});

test('a number past the list is not taken for part of a name', () => {
  expect(() => chooseAdapter(adapters, '7')).toThrow('1 (Intel UHD 770)');
});
