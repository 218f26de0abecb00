import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addFlags, eachFlagged, packFlags } from '../../../main/common/flags.js';
import { forAll } from '../../support/properties.js';

const bytes = fc.array(fc.constantFrom(0, 0, 0, 1, 2, 127, 128, 255), { maxLength: 80 });

test('flags of any value, length and alignment are visited, added and packed one by one', () =>
  forAll(300, fc.tuple(bytes, fc.nat(3)), ([values, skipped]) => {
    const flags = Uint8Array.from(values).subarray(Math.min(skipped, values.length));
    const flagged = [...flags.keys()].filter((at) => flags[at] !== 0);
    const visited = [];
    eachFlagged(flags, (at) => visited.push(at));
    expect(visited).toEqual(flagged);

    const isOld = (at) => at % 3 === 0;
    const target = flags.map((_, at) => Number(isOld(at)));
    expect(addFlags(target, flags)).toBe(flagged.filter((at) => !isOld(at)).length);
    expect(target).toEqual(flags.map((flag, at) => Number(flag !== 0 || isOld(at))));

    const bits = new Uint32Array(3);
    packFlags(flags, bits);
    const set = [...new Array(96).keys()].filter((at) => (bits[at >> 5] >>> (at & 31)) & 1);
    expect(set).toEqual(flagged);
  }));
