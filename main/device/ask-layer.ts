// Has the drivers list their cards, which is when Mesa's device-select layer prints what it sees.
import { listAdapters } from '../../gpu/core/adapters.js';

await listAdapters();
process.exit();
