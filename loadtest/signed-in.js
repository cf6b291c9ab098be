// People who sign in, open the home screen, search, read, stay a while and sign out.
//
//   k6 run loadtest/signed-in.js
//
// It needs some published notices and open registration. Each virtual user makes an account.

import { expectedOptions, get, phraseOf, pick, post, think } from './client.js';

export const options = expectedOptions(['home', 'search', 'notice', 'heartbeat', 'refresh', 'logout']);
// A password takes a processor for tens of milliseconds, and they wait their turn.
options.thresholds['http_req_duration{name:login}'] = [`p(95)<${20 * (__ENV.P95_MS || 100)}`];

const login = { username: `k6-${crypto.randomUUID()}`, password: crypto.randomUUID() };

export default function signedIn() {
  const hasTokens = (/** @type {any} */ body) => body.user.username === login.username && body.access_token !== '';
  const first = __ITER === 0 ? post('register', '/auth/register', hasTokens, '', login) : post('login', '/auth/login', hasTokens, '', login);
  if (!first) return;
  let token = first.access_token;

  const home = get('home', '/home', (body) => body.notices.length > 0 && Array.isArray(body.recent_searches), token);
  think();
  const phrase = phraseOf(pick(home?.notices ?? [{ title: '?' }]).title);
  const found = get('search', `/search?q=${encodeURIComponent(phrase)}`, (body) => body.total > 0, token);
  if (found) {
    const hit = pick(found.items);
    get('notice', `/notices/${hit.id}`, (body) => body.id === hit.id, token);
  }
  think(1);

  post('heartbeat', '/me/heartbeat', () => true, token);
  token = post('refresh', '/auth/refresh', hasTokens, '', { refresh_token: first.refresh_token })?.access_token ?? token;
  get('home', '/home', (body) => body.online > 0 && body.recent_searches[0]?.term === phrase, token);
  post('logout', '/auth/logout', () => true, token);
  think();
}
