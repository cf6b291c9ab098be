// The API as the screens call it. Paths are below /api/v1, and api.d.ts has the shapes.
import { send } from './http.js';
import { withSession } from './session.js';

/** @import { Options, Query } from './http.js' */

/** @type {(method: string, path: string, options?: Options) => Promise<any>} */
const call = (method, path, options) => withSession(() => send(method, path, options));

export const api = {
  /** @type {(path: string, query?: Query) => Promise<any>} */
  get: (path, query) => call('GET', path, { query }),

  /** @type {(path: string, body?: object, options?: Options) => Promise<any>} */
  post: (path, body, options) => call('POST', path, { body, ...options }),

  /** @type {(path: string, body: object) => Promise<any>} */
  put: (path, body) => call('PUT', path, { body }),

  /** @type {(path: string, body: object) => Promise<any>} */
  patch: (path, body) => call('PATCH', path, { body }),

  /** @type {(path: string, query?: Query) => Promise<void>} */
  delete: (path, query) => call('DELETE', path, { query }),
};

/** A value for Idempotency-Key. crypto.randomUUID would need HTTPS. */
export const newIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');
