// Rehearses a drop: a crowd arrives at once for fewer coupons, some click twice, and the totals are checked afterwards.
//
//   k6 run -e URL=... -e TOKEN=... -e SECRET=... -e PEOPLE=5000 -e COUPONS=500 loadtest/drop.js
//
// TOKEN is an API key with the scope drops. With SECRET, which is auth.external.secret, each person
// claims with a token of their own; without it, the key claims for them as a shop's backend would.
// The drop and its people are real, so run it against a copy of production.

import { check } from 'k6';
import execution from 'k6/execution';
import http from 'k6/http';
import { Counter } from 'k6/metrics';

import { api, get, post, quick, tokenOf } from './client.js';

const people = Number(__ENV.PEOPLE || 5000);
const coupons = Math.min(people, Number(__ENV.COUPONS || 500));
const winners = new Counter('winners');

export const options = {
  scenarios: { crowd: { executor: 'shared-iterations', vus: Number(__ENV.VUS || 200), iterations: people } },
  thresholds: { ...quick(['claim'], Number(__ENV.P95_MS || 500)), winners: [`count==${coupons}`] },
};

http.setResponseCallback(http.expectedStatuses(200, 201, 409));

/** @returns {{id: number, opens_at: string}} */
export function setup() {
  const terms = { name: 'Rehearsal', kind: 'coupon', quantity: coupons, claimants: __ENV.SECRET ? 'external' : 'backend' };
  return post('create', '/admin/drops', (body) => body.remaining === coupons, __ENV.TOKEN, terms) ?? execution.test.abort('the drop could not be made; check URL and TOKEN');
}

/** @param {{id: number}} made */
export default function arrive({ id: drop }) {
  const person = execution.scenario.iterationInTest;
  const subject = `k6-${person}`;
  const [path, token, wish] = __ENV.SECRET ? ['', tokenOf(subject), {}] : ['/admin', __ENV.TOKEN, { subject }];
  const claim = () =>
    http.post(`${api}${path}/drops/${drop}/claims`, JSON.stringify(wish), { tags: { name: 'claim' }, headers: { Authorization: `Bearer ${token}` } });

  const first = claim();
  winners.add(first.status === 201 ? 1 : 0);
  check(first, { 'won, or sold out': (answer) => answer.status === 201 || answer.json('code') === 'sold_out' });
  if (person % 10 === 0) {
    check(claim(), { 'a second click changes nothing': (again) => again.body === first.body });
  }
}

/** @param {{id: number, opens_at: string}} made */
export function teardown({ id: drop, opens_at: opened }) {
  // First, so that whatever fails, nobody else can claim it.
  http.patch(`${api}/admin/drops/${drop}`, JSON.stringify({ closes_at: opened }), { headers: { Authorization: `Bearer ${__ENV.TOKEN}` } });
  const claims = [];
  for (let page = [null]; page.length > 0; claims.push(...page)) {
    page = get('winners', `/admin/drops/${drop}/claims?per_page=100&after=${claims.length}`, () => true, __ENV.TOKEN).items;
  }
  const distinct = (/** @type {string} */ field) => new Set(claims.map((claim) => claim[field])).size;
  check(claims, {
    'every coupon was granted, and no more': () => claims.length === coupons,
    'nobody has two': () => distinct('subject') === claims.length,
    'no code was given twice': () => distinct('code') === claims.length,
  });
  get('drop', `/admin/drops/${drop}`, (body) => body.status === 'closed' && body.taken === coupons, __ENV.TOKEN);
}
