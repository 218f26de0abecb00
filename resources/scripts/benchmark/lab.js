// The rows that tell how far the lab's verdicts can be trusted on a device.
import { join } from 'node:path';

const SESSIONS = { full: 100, small: 2 };
/** `multiply-add` has 256 threads a workgroup, and one for every second pixel. */
const workgroupsAt = (size) => Math.ceil((size * size) / 2 / 256);

async function sessions(product, count, params) {
  const { Session } = await import('../../../dist/lib/main/api.js');
  const session = new Session({ history: join(product.path(''), 'lab.sqlite') });
  const results = [];
  try {
    while (results.length < count) results.push((await session.run('ab', params)).result);
  } finally {
    await session.close();
  }
  const wrong = results.find(({ verdict }) => verdict === null);
  if (wrong) throw new Error(`A side is wrong: ${wrong.a.fault ?? wrong.b.fault}`);
  return (test) => results.filter(test).length;
}

/** `paramsFor` gives a session's parameters, and `report` words the counts of its outcomes. */
function trustRow(name, work, paramsFor, report) {
  return {
    name,
    needs: [],
    async measure({ product, inputs: { sizes }, checks }) {
      // Another release is not asked.
      if (!checks) return [];
      const isSmall = sizes.frame < 4096;
      const count = SESSIONS[isSmall ? 'small' : 'full'];
      const brief = isSmall ? { timeLimit: 0.1, warmUp: 0 } : {};
      const countOf = await sessions(product, count, { ...paramsFor(sizes, isSmall), ...brief });
      return [{ work, value: count, unit: 'sessions', more: report(countOf) }];
    },
  };
}

function equalSides(sizes) {
  return { kernel: 'integrate', a: 'plain-first', b: 'plain-first', size: sizes.frame };
}

function plantedSlowdown(sizes, isSmall) {
  const size = isSmall ? 64 : sizes.frame;
  const b = `sixteen-chains:workgroups=${Math.ceil(1.02 * workgroupsAt(size))}`;
  return { kernel: 'multiply-add', a: 'sixteen-chains', b, size };
}

function falseAlarms(countOf) {
  const verdicts = countOf(({ verdict }) => verdict === 'faster' || verdict === 'slower');
  const warnings = countOf(({ drift }) => drift !== null);
  const repeated = countOf(({ unsettledBlocks }) => unsettledBlocks > 0);
  return `${verdicts} false verdicts, ${warnings} drift warnings; ${repeated} began again`;
}

function detections(countOf) {
  return `${countOf(({ verdict }) => verdict === 'slower')} found slower`;
}

export const labRows = [
  trustRow('trust', 'A/A sessions', equalSides, falseAlarms),
  trustRow('planted', 'Sessions with 2% more workgroups', plantedSlowdown, detections),
];
