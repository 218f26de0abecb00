import { z } from 'zod';
import type { JobKind } from '../kind.js';

const schema = z.strictObject({});

export type SlimeSeedsResult = Record<string, never>;

export const slimeSeeds: JobKind<typeof schema> = { summary: 'not built yet', schema };
