import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { beambench } from '../../support/command.js';
import { writeText } from '../../support/diffraction.js';
import { FIXTURES } from '../../support/files.js';
import { refusal, succeed, toCsv } from '../../support/jobs.js';

const fixture = (name) => join(FIXTURES, 'powder', name);
const expected = JSON.parse(readFileSync(fixture('expected.json'), 'utf8'));
const linesOf = async (phase, more = {}) => (await succeed('lines', { phase, ...more })).result;
const refused = (phase, more = {}) => refusal({ phase, ...more }, 'lines', 'lines.csv');
const KEYWORDS = `VERSION: 4
COMMENT: a cubic metal
K0: 160
K0P: 5
SYMMETRY: CUBIC
A: 4.0
ALPHAT: 4e-5
DIHKL: 2.31 100 1 1 1
DIHKL: 2.0 50 2 0 0
`;
const BY_LINES = `3
a cubic metal
1 160 5
4.0
4e-5
d (A) I/I0 h k l
2.31 100 1 1 1
2.0 50 2 0 0
`;

test.each(Object.keys(expected.calibrants))("the lines of %s are pyFAI's", async (name) => {
  const { lines } = await linesOf(name.toLowerCase(), { dMin: 0.4 });
  expected.calibrants[name].forEach((spacing, at) =>
    expect(lines[at].spacing / spacing).toBeCloseTo(1, 6),
  );
});

test.each(Object.keys(expected.phases))("the lines of a %s cell are pymatgen's", async (name) => {
  const { lines } = await linesOf(fixture(`${name}.cif`), { dMin: 1.3, wavelength: 0.7 });
  const { spacing, intensity } = expected.phases[name];
  const found = lines.filter((line) => line.intensity > 0.001);
  expect(found).toHaveLength(spacing.length);
  found.forEach((line, at) => {
    expect(line.spacing).toBeCloseTo(spacing[at], 6);
    expect(Math.abs(line.intensity - intensity[at])).toBeLessThan(0.5 + 0.04 * intensity[at]);
  });
});

test('a file gives the same lines as editors and databases save it', async () => {
  const clean = readFileSync(fixture('monoclinic.cif'), 'utf8');
  const { lines } = await linesOf(fixture('monoclinic.cif'));
  const saved = [
    `\ufeff# a comment\r\n${clean.replaceAll('\n', '\r\n')}`,
    clean.replace('5.15', '5.15(3)').replace("'P 1 21/c 1'", '"P21/c"'),
    clean
      .replace('_atom_site_type_symbol\n', '')
      .replace(/^(\w+) (Zr|O) /gm, '$1 ')
      .replace('O1 ', 'OS1 ') + "_chemical_formula_sum 'Zr O2'\n",
    Buffer.from(`\ufeff${clean}`, 'utf16le'),
  ];
  for (const text of saved)
    expect((await linesOf(writeText('phase.cif', text))).lines).toEqual(lines);
});

test.each([KEYWORDS, BY_LINES])(
  'pressure and heat move the lines of a JCPDS file (%#)',
  async (text) => {
    const phase = writeText('metal.jcpds', text);
    // Third-order Birch-Murnaghan at V / V0 = 0.8.
    const pressure = 240 * (0.8 ** (-7 / 3) - 0.8 ** (-5 / 3)) * (1 + 0.75 * (0.8 ** (-2 / 3) - 1));
    const pressed = await linesOf(phase, { pressure });
    expect(pressed.volume).toBeCloseTo(0.8, 9);
    expect(pressed.lines[0]).toMatchObject({ indices: [1, 1, 1], intensity: 100 });
    expect(pressed.lines[0].spacing).toBeCloseTo((4 * Math.cbrt(0.8)) / Math.sqrt(3), 8);
    expect((await linesOf(phase, { temperature: 1298 })).volume).toBeCloseTo(1.04, 9);
    expect(
      (await linesOf(phase, { temperature: 1298, pressure: pressure + 6.4 })).volume,
    ).toBeCloseTo(0.8, 9);
  },
);

test('a CIF moves only with constants that are given, and the table has each unit', async () => {
  const phase = fixture('cubic.cif');
  expect(await refused(phase, { pressure: 5 })).toMatch(/no bulk modulus.*--bulk-modulus/);
  expect(await refused(phase, { temperature: 500 })).toMatch(/no thermal expansion.*--expansion/);
  const table = await toCsv('lines', { phase, pressure: 5, bulkModulus: 24, wavelength: 1 });
  expect(table.d_A[1]).toBeCloseTo(2.82 * Math.cbrt(table.result.volume), 6);
  expect(table['q_nm^-1'][1] * table.d_A[1]).toBeCloseTo(20 * Math.PI, 4);
  expect(2 * table.d_A[1] * Math.sin((table['2th_deg'][1] * Math.PI) / 360)).toBeCloseTo(1, 6);
  expect([table.h[1], table.k[1], table.l[1], table.intensity[1]]).toEqual([2, 0, 0, 100]);
  expect((await beambench('lines', 'Si', '--wavelength', '1')).stdout).toMatch(
    /1 1 1 +3\.13570 +18\.35/,
  );
});

test('what is no phase is refused', async () => {
  expect(await refused('CeO3')).toMatch(/none of the calibrants/);
  expect(await refused(writeText('a.cif', 'data_a\n_cell_length_a 4\n'))).toMatch(/a\.cif/);
  expect(await refused(writeText('a.jcpds', KEYWORDS.replace('A: 4.0', '')))).toMatch(/gives no A/);
  expect(await refused('Si', { wavelength: 12.4 })).toMatch(/no line .* --wavelength/);
});
