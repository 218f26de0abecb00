import { z } from 'zod';
import type { JobKind } from '../kind.js';

const schema = z.strictObject({});

export type SlimeResult = Record<string, never>;

export const slime: JobKind<typeof schema> = { summary: 'not built yet', schema };
