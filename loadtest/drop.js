// Rehearses a drop: a crowd arrives at once for fewer coupons, some click twice, and the totals are checked afterwards.
//
//   k6 run -e TOKEN=... -e SECRET=... loadtest/drop.js
//
// TOKEN is an API key with the scope drops. With SECRET, which is auth.external.secret, each person
// claims with a token of their own; without it, the key claims for them as a shop's backend would.
// The drop and its people are real, so run it against a copy of production.

import { check } from 'k6';
import { hmac } from 'k6/crypto';
import { b64encode } from 'k6/encoding';
import execution from 'k6/execution';
import http from 'k6/http';
import { Counter } from 'k6/metrics';

import { api, get, post } from './client.js';

const people = Number(__ENV.PEOPLE || 5000);
const coupons = Number(__ENV.COUPONS || 500);
const winners = new Counter('winners');

export const options = {
  scenarios: { crowd: { executor: 'shared-iterations', vus: Number(__ENV.VUS || 200), iterations: people } },
  thresholds: {
    http_req_failed: ['rate==0'],
    checks: ['rate==1'],
    winners: [`count==${coupons}`],
    'http_req_duration{name:claim}': [`p(95)<${__ENV.P95_MS || 500}`],
  },
};

http.setResponseCallback(http.expectedStatuses(200, 201, 409));

/** @returns {number} the drop's id */
export function setup() {
  const terms = { name: 'Rehearsal', kind: 'coupon', quantity: coupons, claimants: __ENV.SECRET ? 'external' : 'backend' };
  return post('create', '/admin/drops', (body) => body.remaining === coupons, __ENV.TOKEN, terms).id;
}

/** @param {string} subject */
function tokenOf(subject) {
  const parts = [{ alg: 'HS256' }, { sub: subject, aud: __ENV.AUDIENCE || 'marquee', iss: __ENV.ISSUER, exp: Math.floor(Date.now() / 1000) + 600 }];
  const signed = parts.map((part) => b64encode(JSON.stringify(part), 'rawurl')).join('.');
  return `${signed}.${hmac('sha256', __ENV.SECRET, signed, 'base64rawurl')}`;
}

/** @param {number} drop */
export default function arrive(drop) {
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

/** @param {number} drop */
export function teardown(drop) {
  const claims = [];
  for (let page = [null]; page.length > 0; claims.push(...page)) {
    page = get('winners', `/admin/drops/${drop}/claims?per_page=100&after=${claims.length}`, () => true, __ENV.TOKEN).items;
  }
  const distinct = (/** @type {string} */ field) => new Set(claims.map((claim) => claim[field])).size;
  check(claims, {
    'every coupon was granted, and no more': () => claims.length === coupons,
    'nobody has two': () => distinct('subject') === coupons,
    'no code was given twice': () => distinct('code') === coupons,
  });
  const now = get('drop', `/admin/drops/${drop}`, (body) => body.remaining === 0 && body.taken === coupons, __ENV.TOKEN);
  const closing = { closes_at: new Date(Date.parse(now.opens_at) + 1).toISOString() };
  http.patch(`${api}/admin/drops/${drop}`, JSON.stringify(closing), { headers: { Authorization: `Bearer ${__ENV.TOKEN}` } });
}
