import { writeFileSync } from 'node:fs';
// What is said and written for other systems than this one.
import { homedir, hostname } from 'node:os';
import { expect, test } from 'vitest';
import { windowsWord } from '../../main/common/text.js';
import { commandFor } from '../../main/jobs/command-line.js';
import { JOB_KINDS } from '../../main/jobs/kinds.js';
import { checkSystem, dawnRemedy } from '../../main/jobs/tools/doctor/libraries.js';
import { checkWindowsName, expandWildcards } from '../../main/system/windows-names.js';
import { newFolder } from '../support/files.js';
import { sharedReport } from '../../main/jobs/tools/doctor/anonymous.js';

test.each([
  ['C:\\data\\scan.h5', 'C:\\data\\scan.h5'],
  ['C:\\my data\\', '"C:\\my data\\\\"'],
  ["it's & more", `"it's & more"`],
  ['0:9,0:9', '"0:9,0:9"'],
  ['\\\\host\\d$\\a b', '"\\\\host\\d$\\a b"'],
  ["$(calc) it's", "'$(calc) it''s'"],
  ['', '""'],
])('on Windows %s is typed as %s', (word, typed) => {
  expect(windowsWord(word)).toBe(typed);
});

test("a copied command has its system's quotes", () => {
  const copied = (platform) =>
    commandFor('inspect', JOB_KINDS.inspect, { input: 'a b.h5' }, platform);
  expect([copied('win32'), copied('linux')]).toEqual([
    'beambench inspect "a b.h5"',
    "beambench inspect 'a b.h5'",
  ]);
});

test('doctor knows the macOS that Dawn needs, and the runtime that it needs on Windows', () => {
  const statuses = ['22.6.0', '24.1.0', '25.0.0'].map(
    (kernel) => checkSystem('darwin', kernel)[0].status,
  );
  expect(statuses).toEqual(['failed', 'warning', 'ok']);
  expect(checkSystem('linux', '6.1')).toEqual([]);
  expect(
    dawnRemedy('dlopen: Symbol not found: _OBJC_CLASS_$_MTLLogStateDescriptor', 'darwin'),
  ).toMatch(/macOS 15/);
  expect(dawnRemedy('The specified module could not be found.', 'win32')).toMatch(/Visual C\+\+/);
});

test('a report names no folder of a person, and no machine', () => {
  const findings = [
    `Cannot write ${homedir()}/x: permission denied.`,
    `Cannot write ${homedir()}/Smith/icd.json, or ${homedir()}\\Jo Smith: it is no folder.`,
    'Cannot write /data/Jo Smith: it is no folder.',
    'Cannot write /data/Jo Smith/cache/a.bin: the disk is full.',
    'VK_ICD_FILENAMES hides every driver but D:\\Users\\Jo Smith\\icd.json, /usr/share/vulkan/lvp.json',
    `It is in use on ${hostname()} in \\\\server\\Smith\\history.sqlite`,
  ];
  const checks = findings.map((finding) => ({ name: 'a', status: 'failed', finding }));
  const report = sharedReport({ paths: { cache: '/data/Smith' }, devices: [], checks });
  expect(report).not.toMatch(new RegExp(`Smith|${homedir()}/|on ${hostname()}`));
  expect(report).toContain('/usr/share/vulkan/lvp.json');
  expect(report).toContain('the disk is full');
});

test('wildcards are expanded in the order of their numbers, and stay if nothing fits', () => {
  const folder = newFolder();
  for (const name of ['s (10).H5', 's (2).h5', 's (2)xh5', '.s (3).h5'])
    writeFileSync(`${folder}/${name}`, '');
  expect(expandWildcards(`${folder}/*(*).h5`)).toEqual([
    `${folder}/s (2).h5`,
    `${folder}/s (10).H5`,
  ]);
  for (const word of [`${folder}/t?.h5`, `${folder}/absent/*`])
    expect(expandWildcards(word)).toEqual([word]);
});

test.each([
  ['C:\\d\\12:30.csv', '":"'],
  ['C:\\d\\NUL.csv', '"NUL.csv"'],
  ['C:\\my slices" --force', 'End a quoted folder in /'],
])('Windows would not write %s as it is meant', (path, words) => {
  expect(() => checkWindowsName(path)).toThrow(words);
  for (const fine of ['\\\\?\\C:\\null.csv', '\\\\host\\d$\\cone.tif']) checkWindowsName(fine);
});
