// What the journeys share: their settings, their thresholds and a checked request.

import { check } from 'k6';
import http from 'k6/http';

const api = `${__ENV.URL || 'http://127.0.0.1:8080'}/api/v1`;

/**
 * Options under which nothing may fail, and each named request must be quick.
 * @param {string[]} names
 */
export function expectedOptions(names) {
  const quick = [`p(95)<${__ENV.P95_MS || 100}`];
  return {
    vus: Number(__ENV.VUS || 50),
    duration: __ENV.DURATION || '30s',
    thresholds: {
      http_req_failed: ['rate==0'],
      checks: ['rate==1'],
      ...Object.fromEntries(names.map((name) => [`http_req_duration{name:${name}}`, quick])),
    },
  };
}

/**
 * Sends a GET, and returns its JSON if that is as expected.
 * @param {string} name what the request is called in the results
 * @param {string} path
 * @param {(body: any) => boolean} expected
 */
export function get(name, path, expected) {
  const response = http.get(api + path, {
    tags: { name },
    headers: {
      'Accept-Encoding': 'gzip',
      'User-Agent': `k6 visitor ${__VU}`,
      // Believed only if this machine is in http.trusted_proxies.
      'X-Forwarded-For': `198.18.${__VU >> 8}.${__VU & 255}`,
    },
  });
  const body = response.status === 200 ? response.json() : null;
  const passed = check(response, {
    [`${name} is as expected`]: () => body !== null && expected(body),
    [`${name} is not stale`]: () => !(response.headers['Cache-Status'] ?? '').includes('stale'),
  });
  return passed ? body : null;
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
