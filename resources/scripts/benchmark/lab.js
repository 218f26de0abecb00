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

async function measureTrust({ product, inputs, checks }) {
  // Another release is not asked.
  if (!checks) return [];
  const isSmall = inputs.sizes.frame < 4096;
  const count = SESSIONS[isSmall ? 'small' : 'full'];
  const brief = isSmall ? { timeLimit: 0.1, warmUp: 0 } : {};
  const twice = { kernel: 'integrate', a: 'plain-first', b: 'plain-first' };
  const equal = await sessions(product, count, { ...twice, size: inputs.sizes.frame, ...brief });

  const size = isSmall ? 64 : 8192;
  const b = `sixteen-chains:workgroups=${Math.ceil(1.02 * workgroupsAt(size))}`;
  const planted = await sessions(product, count, {
    kernel: 'multiply-add',
    a: 'sixteen-chains',
    b,
    size,
    ...brief,
  });
  const differs = ({ verdict }) => verdict === 'faster' || verdict === 'slower';
  const outcomes = [
    [
      'A/A sessions',
      `${equal(differs)} false verdicts, ${equal(({ drift }) => drift !== null)} drift warnings; ` +
        `${equal(({ unsettledBlocks }) => unsettledBlocks > 0)} began again`,
    ],
    [
      'Sessions with 2% more workgroups',
      `${planted(({ verdict }) => verdict === 'slower')} found slower`,
    ],
  ];
  return outcomes.map(([work, more]) => ({ work, value: count, unit: 'sessions', more }));
}

export const labRows = [{ name: 'trust', needs: [], measure: measureTrust }];
