import { expect, test } from 'vitest';
import { keptParts } from '../../main/outputs/stores.js';
import { FIRST_PART_FINISHED, withFault } from '../support/crashes.js';
import { queue } from '../support/jobs.js';
import { contentsOf, jobInParts } from '../support/parts.js';
import { openWindow } from '../support/window.js';

test('after a crash the workbench goes on with waiting jobs, and offers to resume the running one', async () => {
  const running = await jobInParts('reconstruct to TIFF', queue);
  const waiting = await jobInParts('integrate to CSV', queue);
  const first = await openWindow(withFault({ ...FIRST_PART_FINISHED, action: 'hang' }));
  const submit = first.server.url.replace('/?', '/api/submit?');
  for (const { kind, params } of [running, waiting]) {
    await fetch(submit, { method: 'POST', body: JSON.stringify({ kind, params }) });
  }
  await expect.poll(() => keptParts(running.params.out)?.finished).toBe(1);
  first.server.child.kill('SIGKILL');
  await first.server.done;

  const { page, click, panel } = await openWindow({ BEAMBENCH_HOME: first.server.home });
  const offer = page.getByRole('status').filter({ hasText: 'was interrupted' });
  expect(await offer.textContent()).toMatch(/Reconstruct scan\.h5 .*1 of 11 parts are finished/);
  await page.locator('footer .job[data-status=done]').waitFor();
  expect(contentsOf(waiting.folder)).toEqual(waiting.contents);

  await click('History');
  await panel('Runs').getByText('interrupted').click();
  await panel('Details').getByRole('button', { name: 'Resume' }).waitFor();
  await click('Resume', offer);
  await page.locator('footer .job[data-status=done]', { hasText: 'Resuming: 1 of 11' }).waitFor();
  expect([await offer.count(), contentsOf(running.folder)]).toEqual([0, running.contents]);
});
