// A crowd asks for one notice at the same moment, just after every cache has dropped it, again and
// again. Each wave must cost one load from SQL.
//
// TOKEN is an API key with the scope cache. Loads are counted by the nodes, so nothing else may be
// using them, and behind a load balancer NODES must list their own URLs, with commas between.

import { sleep } from 'k6';
import execution from 'k6/execution';
import http from 'k6/http';
import { Trend } from 'k6/metrics';

import { get, patience, post, quick, url } from './client.js';

const waveSeconds = 3;
const waves = Math.ceil(Number(__ENV.SECONDS || 30) / waveSeconds);
const loads = new Trend('loads_a_wave');

const inWaves = { executor: 'per-vu-iterations', iterations: waves, maxDuration: `${(waves + 10) * waveSeconds}s` };

export const options = {
  scenarios: {
    crowd: { ...inWaves, exec: 'rush', vus: Number(__ENV.VUS || 500) },
    staff: { ...inWaves, exec: 'dropAndCount', vus: 1 },
  },
  // They all wait for the one load, and for each other.
  thresholds: { ...quick(['notice'], 5 * patience), loads_a_wave: ['min==1', 'max==1'] },
};

/** @typedef {{id: number, start: number}} Plan */

/** @returns {Plan} */
export function setup() {
  if (!(loadsSoFar() >= 0)) execution.test.abort('the loads cannot be counted; TOKEN must be a key with the scope cache');
  const front = get('list', '/notices', (body) => body.items.length > 0) ?? execution.test.abort('there is no notice to read; check URL');
  return { id: front.items[0].id, start: Date.now() + 1000 };
}

/**
 * Waits until a part of this wave's time has passed.
 * @param {Plan} plan
 * @param {number} part
 */
function until({ start }, part) {
  sleep(Math.max(0, (start - Date.now()) / 1000 + (execution.vu.iterationInScenario + part) * waveSeconds));
}

function loadsSoFar() {
  const headers = { Authorization: `Bearer ${__ENV.TOKEN}` };
  const counts = (__ENV.NODES || url).split(',').map((node) => Number(http.get(`${node}/api/v1/admin/cache/stats`, { headers }).json('loads')));
  return counts.reduce((sum, count) => sum + count);
}

/** @param {Plan} plan */
export function dropAndCount(plan) {
  until(plan, 0);
  const before = loadsSoFar();
  post('invalidate', '/admin/cache/invalidate', () => true, __ENV.TOKEN, { scope: 'notice', id: plan.id });
  until(plan, 0.95);
  loads.add(loadsSoFar() - before);
}

/** @param {Plan} plan */
export function rush(plan) {
  until(plan, 0.5);
  get('notice', `/notices/${plan.id}`, (body) => body.id === plan.id);
}
