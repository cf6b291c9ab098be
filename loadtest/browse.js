// People who open the app, read a few notices and search, each from an address of their own.
//
//   k6 run loadtest/browse.js
//   k6 run -e URL=http://127.0.0.1:8080 -e VUS=200 -e DURATION=5m loadtest/browse.js
//
// It needs some published notices, and it adds to their views and to the popular searches.

import { expectedOptions, get, phraseOf, pick, think } from './client.js';

export const options = expectedOptions(['list', 'notice', 'categories', 'search', 'popular']);

export default function browse() {
  get('categories', '/categories', (body) => Array.isArray(body.items));
  get('popular', '/search/popular', (body) => body.items.every((item, i) => item.rank === i + 1));
  const front = get('list', '/notices', (body) => body.items.length > 0);
  if (!front) return;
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
