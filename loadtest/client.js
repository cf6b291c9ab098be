// What every script shares: their settings, their thresholds and a checked request.

import { check, sleep } from 'k6';
import { hmac } from 'k6/crypto';
import { b64encode } from 'k6/encoding';
import execution from 'k6/execution';
import http from 'k6/http';

export const url = __ENV.URL || 'http://127.0.0.1:8080';
export const api = `${url}/api/v1`;

/** The milliseconds within which 95% of the requests of each kind must be answered. */
export const patience = Number(__ENV.P95_MS || 100);

/**
 * Thresholds under which nothing may fail, and each named request must be quick.
 * @param {string[]} names
 * @param {number} [within]
 * @returns {Record<string, string[]>}
 */
export function quick(names, within = patience) {
  return {
    http_req_failed: ['rate==0'],
    checks: ['rate==1'],
    ...Object.fromEntries(names.map((name) => [`http_req_duration{name:${name}}`, [`p(95)<${within}`]])),
  };
}

/**
 * Returns a token of the app's own login, signed with SECRET.
 * @param {string} subject
 */
export function tokenOf(subject) {
  const parts = [{ alg: 'HS256' }, { sub: subject, aud: __ENV.AUDIENCE || 'marquee', iss: __ENV.ISSUER, exp: Math.floor(Date.now() / 1000) + 600 }];
  const signed = parts.map((part) => b64encode(JSON.stringify(part), 'rawurl')).join('.');
  return `${signed}.${hmac('sha256', __ENV.SECRET, signed, 'base64rawurl')}`;
}

/**
 * Sends a request, and returns its JSON if that is as expected.
 * @param {string} method
 * @param {string} name what the request is called in the results
 * @param {string} path
 * @param {(body: any) => boolean} expected
 * @param {string} [token]
 * @param {object} [json]
 */
function send(method, name, path, expected, token, json) {
  const response = http.request(method, api + path, json && JSON.stringify(json), {
    tags: { name, late: String(__VU > 0 && execution.scenario.progress > 0.9) },
    headers: {
      'Accept-Encoding': 'gzip',
      'User-Agent': `k6 visitor ${__VU}`,
      // Believed only if this machine is in http.trusted_proxies.
      'X-Forwarded-For': `198.18.${__VU >> 8}.${__VU & 255}`,
      ...(token ? { Authorization: `Bearer ${token}` } : {}),
    },
  });
  const succeeded = response.status >= 200 && response.status < 300;
  const body = succeeded && response.body ? response.json() : null;
  const passed = check(response, {
    [`${name} is as expected`]: () => succeeded && expected(body),
    [`${name} is not stale`]: () => !(response.headers['Cache-Status'] ?? '').includes('stale'),
  });
  return passed ? body : null;
}

export const get = send.bind(null, 'GET');
export const post = send.bind(null, 'POST');

/** Pauses as a reader would, for at least the given seconds. */
export function think(least = 0.2) {
  sleep(least + Math.random() * 0.6);
}

/**
 * @template T
 * @param {T[]} items
 */
export function pick(items) {
  return items[Math.floor(Math.random() * items.length)];
}

/**
 * Returns up to two neighbouring words of a title.
 * @param {string} title
 */
export function phraseOf(title) {
  const words = title.split(/[^0-9A-Za-z가-힣.,]+/).filter((word) => /[0-9A-Za-z가-힣]/.test(word));
  const start = Math.floor(Math.random() * Math.max(1, words.length - 1));
  return words.slice(start, start + 2).join(' ') || title;
}
