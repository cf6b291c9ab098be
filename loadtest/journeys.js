// What people do. The scenarios decide how many of them there are, and when.
//
// They need some published notices, and they add to the views and to the popular searches.

import { get, patience, phraseOf, pick, post, quick, think, tokenOf } from './client.js';

/** The share of people who sign in. Each makes an account, unless SECRET is auth.external.secret. */
const signedInShare = Number(__ENV.SIGNED_IN ?? 0.2);

/**
 * Options for a crowd on both journeys, under which nothing may fail and each request must be quick.
 * @param {number} people
 * @param {(count: number) => object} guests how a number of guests arrive, as a scenario of k6
 * @param {(count: number) => object} [members] the same for those who sign in
 */
export function crowd(people, guests, members = guests) {
  const signingIn = Math.ceil(people * signedInShare);
  const thresholds = quick(['list', 'notice', 'categories', 'search', 'popular', 'home', 'heartbeat', 'refresh', 'logout']);
  // A password takes a processor for tens of milliseconds, and they wait their turn.
  thresholds['http_req_duration{name:login}'] = [`p(95)<${20 * patience}`];
  return {
    thresholds,
    scenarios: {
      ...(signedInShare < 1 && { guests: { exec: 'browse', ...guests(Math.max(1, people - signingIn)) } }),
      ...(signedInShare > 0 && { members: { exec: 'signIn', ...members(signingIn) } }),
    },
  };
}

/** A guest opens the app, reads a few notices and searches. */
export function browse() {
  get('categories', '/categories', (body) => Array.isArray(body.items));
  get('popular', '/search/popular', (body) => body.items.every((item, i) => item.rank === i + 1));
  const front = get('list', '/notices', (body) => body.items.length > 0);
  if (!front) return think();
  think();

  // Most people stay near the front; some look further back, or at what others read.
  const pages = Math.ceil(front.total / front.per_page);
  const query = pick(['', '', 'sort=views', `page=${Math.ceil(Math.random() ** 3 * pages) || 1}`]);
  const chosen = pick((get('list', `/notices?${query}`, (body) => body.items.length > 0) ?? front).items);
  get('notice', `/notices/${chosen.id}`, (body) => body.id === chosen.id && typeof body.body_html === 'string');
  think();

  const found = get('search', `/search?q=${encodeURIComponent(phraseOf(chosen.title))}`, (body) => body.total > 0);
  if (found) {
    const hit = pick(found.items);
    get('notice', `/notices/${hit.id}`, (body) => body.title === hit.title);
  }
  think();
}

const login = { username: `k6-${crypto.randomUUID()}`, password: crypto.randomUUID() };
let registered = false;

/** @param {any} body */
const hasTokens = (body) => (body.user.username ?? body.user.subject) === login.username && body.access_token !== '';

function startSession() {
  if (__ENV.SECRET) return post('login', '/auth/exchange', hasTokens, tokenOf(login.username));
  if (registered) return post('login', '/auth/login', hasTokens, '', login);
  registered = true;
  return post('login', '/auth/register', hasTokens, '', login);
}

/** Somebody signs in, opens the home screen, searches, reads, stays a while and signs out. */
export function signIn() {
  const first = startSession();
  if (!first) return think(1);
  let token = first.access_token;

  const home = get('home', '/home', (body) => body.notices.length > 0 && Array.isArray(body.recent_searches), token);
  think();
  const phrase = phraseOf(pick(home?.notices ?? [{ title: '?' }]).title);
  const found = get('search', `/search?q=${encodeURIComponent(phrase)}`, (body) => body.total > 0, token);
  if (found) {
    const hit = pick(found.items);
    get('notice', `/notices/${hit.id}`, (body) => body.id === hit.id, token);
  }
  think(1.5);

  post('heartbeat', '/me/heartbeat', () => true, token);
  token = post('refresh', '/auth/refresh', hasTokens, '', { refresh_token: first.refresh_token })?.access_token ?? token;
  get('home', '/home', (body) => body.online > 0 && body.recent_searches[0]?.term === phrase, token);
  post('logout', '/auth/logout', () => true, token);
  think();
}
