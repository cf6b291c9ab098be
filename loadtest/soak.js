// A steady crowd for long enough that entries expire many times over. The last tenth must be as
// quick as the whole, so a slow decline cannot hide behind a good start.

import execution from 'k6/execution';

import { quick } from './client.js';
import * as journeys from './journeys.js';

export const options = journeys.crowd(Number(__ENV.VUS || 100), (vus) => ({ executor: 'constant-vus', vus, duration: `${__ENV.SECONDS || 3600}s` }));
options.thresholds = { ...options.thresholds, ...quick(['notice,late:true', 'search,late:true']) };

/** @param {() => void} journey */
const marked = (journey) => () => {
  execution.vu.metrics.tags.late = execution.scenario.progress > 0.9;
  journey();
};

export const browse = marked(journeys.browse);
export const signIn = marked(journeys.signIn);
