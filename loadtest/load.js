// An ordinary busy hour: people arrive, stay and leave.

import { crowd } from './journeys.js';

export { browse, signIn } from './journeys.js';

const seconds = Number(__ENV.SECONDS || 120);

export const options = crowd(Number(__ENV.VUS || 200), (target) => ({
  executor: 'ramping-vus',
  stages: [
    { duration: `${seconds / 4}s`, target },
    { duration: `${seconds / 2}s`, target },
    { duration: `${seconds / 4}s`, target: 0 },
  ],
}));
