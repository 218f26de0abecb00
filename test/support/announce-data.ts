import { DATA, hasData } from './measured-data.js';

function announce() {
  if (hasData) return;
  const rule = '!'.repeat(80);
  console.warn(
    `\n${rule}\nNO MEASURED DATA in ${DATA}:\nthe tests against real scans are SKIPPED.\n${rule}\n`,
  );
}

export const setup = announce;
export const teardown = announce;
