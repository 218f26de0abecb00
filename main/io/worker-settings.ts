/** In a worker thread: what its pool has said along with the present task. */
export const workerSettings = { readsSwmr: false };
