import type { Run } from '../../main/bridge/replies.js';

export const SLIME_REOPENERS: Readonly<Record<string, (run: Run) => void>> = {};
