// One request to the API. The browser adds the cookies, and revalidates public reads by their ETag.

export const base = '/api/v1';

/** @typedef {Record<string, string | number | boolean | undefined>} Query */
/** @typedef {{ query?: Query, body?: object, headers?: Record<string, string>, keepalive?: boolean }} Options */

/** A refusal by the server, or with status 0 a failure to reach it. Test `code`, which is stable. */
export class Problem extends Error {
  /** @param {Api.Problem} problem */
  constructor({ status, code, detail, errors = [], rows = [] }) {
    super(detail);
    this.status = status;
    this.code = code;
    this.errors = errors;
    this.rows = rows;
  }
}

/**
 * A problem that a form finds for itself, in words that are already the person's own.
 * @param {string} detail
 */
export const mistake = (detail) => new Problem({ status: 422, code: 'mistake', detail });

/**
 * @param {unknown} error
 * @param {string} code
 */
export const refusedAs = (error, code) => error instanceof Problem && error.code === code;

/**
 * Adds to a path the parameters that have a value.
 * @param {string} path
 * @param {Query} query
 */
export function withQuery(path, query = {}) {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== '') params.set(name, String(value));
  }
  return params.size ? `${path}?${params}` : path;
}

/**
 * Returns the JSON of the answer, or throws a Problem. A body is sent as JSON unless it is a file.
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 */
export async function send(method, path, { query, body, headers, keepalive } = {}) {
  const isJSON = body && !(body instanceof Blob);
  const response = await fetch(withQuery(base + path, query), {
    method,
    headers: isJSON ? { 'Content-Type': 'application/json', ...headers } : headers,
    body: isJSON ? JSON.stringify(body) : body,
    keepalive,
  }).catch((error) => {
    throw new Problem({ status: 0, code: 'offline', detail: error.message });
  });
  if (response.ok) return response.status === 204 ? undefined : response.json();

  // A proxy in between has error pages of its own.
  const { status, statusText: detail } = response;
  const isOurs = response.headers.get('Content-Type')?.startsWith('application/problem+json');
  throw new Problem(isOurs ? await response.json() : { status, detail, code: status === 413 ? 'too_large' : 'unavailable' });
}
