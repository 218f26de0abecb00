import { z } from 'zod';
import type { JobKind } from '../kind.js';

const schema = z.strictObject({});

export type SlimeAfkResult = Record<string, never>;

export const slimeAfk: JobKind<typeof schema> = { summary: 'not built yet', schema };
