// One guest and one member, once each: does the installation work at all?

import { crowd } from './journeys.js';

export { browse, signIn } from './journeys.js';

export const options = crowd(1, () => ({ executor: 'per-vu-iterations', vus: 1, iterations: 1 }));
