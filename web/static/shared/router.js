// The address is the state of a screen, so that every screen can be shared, reloaded and gone back to.
import { withQuery } from './http.js';
import { Store } from './store.js';

/** @import { Query } from './http.js' */
/** @typedef {{ path: string, screen: import('../vendor/preact.js').FunctionComponent<any> }} Route */

export const address = new Store(new URL(location.href));

/** @param {string} name */
export const param = (name) => address.value.searchParams.get(name) ?? '';

export const pageParam = () => Number(param('page')) || 1;

/**
 * This screen's address with some parameters changed. Any change starts again from the first page.
 * @param {Query} changes
 */
export const here = (changes) =>
  withQuery(address.value.pathname, { ...Object.fromEntries(address.value.searchParams), page: '', ...changes });

/** @param {string} to */
export function navigate(to, { replace = false } = {}) {
  const url = new URL(to, location.href);
  const moved = url.pathname !== location.pathname || (url.searchParams.get('page') ?? '') !== param('page');
  history[replace || url.href === location.href ? 'replaceState' : 'pushState'](null, '', url);
  address.set(url);
  if (moved && !replace) {
    scrollTo(0, 0);
    document.querySelector('main')?.focus({ preventScroll: true });
  }
}

/**
 * Finds the route of a path. `:id` in a route stands for a number.
 * @template {Route} R
 * @param {R[]} routes
 * @param {string} path
 */
export function match(routes, path) {
  for (const route of routes) {
    const found = new RegExp(`^${route.path.replace(':id', '(\\d+)')}$`).exec(path);
    if (found) return { ...route, id: found[1] };
  }
  return undefined;
}

/**
 * Lets plain links lead to these routes without loading the page again.
 * @param {Route[]} routes
 */
export function followLinks(routes) {
  addEventListener('popstate', () => address.set(new URL(location.href)));
  addEventListener('click', (event) => {
    const link = event.target instanceof Element && event.target.closest('a');
    const modified = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
    if (!link || modified || link.target || link.hash || link.origin !== location.origin) return;
    if (match(routes, link.pathname)) {
      event.preventDefault();
      navigate(link.href);
    }
  });
}
