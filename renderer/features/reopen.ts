import type { Run } from '../../main/bridge/replies.js';

export const FEATURE_REOPENERS: Readonly<Record<string, (run: Run) => void>> = {};
