// A steady crowd for long enough that entries expire many times over. The last tenth must meet
// the thresholds by itself, so a slow decline cannot hide behind a good start.

import { patience } from './client.js';
import { crowd } from './journeys.js';

export const options = crowd(Number(__ENV.VUS || 100), (vus) => ({ executor: 'constant-vus', vus, duration: `${__ENV.SECONDS || 3600}s` }));
options.thresholds = { ...options.thresholds, 'http_req_duration{late:true}': [`p(95)<${patience}`], 'http_reqs{late:true}': ['count>0'] };

export { browse, signIn } from './journeys.js';
