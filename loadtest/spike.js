// A push notification goes out: ten times the guests within seconds, while the members carry on.

import { crowd } from './journeys.js';

export { browse, signIn } from './journeys.js';

const seconds = Number(__ENV.SECONDS || 60);

export const options = crowd(
  Number(__ENV.VUS || 100),
  (usual) => ({
    executor: 'ramping-vus',
    startVUs: usual,
    stages: [
      { duration: `${seconds / 4}s`, target: usual },
      { duration: `${seconds / 20}s`, target: 10 * usual },
      { duration: `${seconds / 4}s`, target: 10 * usual },
      { duration: `${seconds / 5}s`, target: usual },
      { duration: `${seconds / 4}s`, target: usual },
    ],
  }),
  (vus) => ({ executor: 'constant-vus', vus, duration: `${seconds}s` }),
);
