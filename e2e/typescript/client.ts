// A client whose types are generated from the server's OpenAPI document. Types are gone by the time
// it runs, so it also holds every answer against that document.

import assert from 'node:assert/strict';

import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import createClient, { type Middleware } from 'openapi-fetch';

import type { paths } from './marquee.js';

type Document = { paths: Record<string, Record<string, { responses: Record<string, { content?: Record<string, object> }> }>> };

const baseUrl = process.env.URL;
const document = (await (await fetch(`${baseUrl}/openapi.json`)).json()) as Document;
const schemas = formats.default(new Ajv2020({ strict: false })).addSchema(document, 'api');

const asDocumented: Middleware = {
  async onResponse({ request, response, schemaPath }) {
    const method = request.method.toLowerCase();
    const what = `${request.method} ${schemaPath}, ${response.status}`;
    const documented = document.paths[schemaPath][method].responses[response.status];
    assert(documented, `${what}: the status is not in the document`);
    const mediaType = response.headers.get('Content-Type');
    if (mediaType === null) return assert.equal(documented.content, undefined, `${what}: it has no body`);
    assert(documented.content?.[mediaType], `${what}: ${mediaType} is not in the document`);
    const steps = ['paths', schemaPath, method, 'responses', String(response.status), 'content', mediaType, 'schema'];
    const schema = `api#/${steps.map((step) => encodeURIComponent(step.replaceAll('/', '~1'))).join('/')}`;
    assert(schemas.validate(schema, await response.clone().json()), `${what}: ${schemas.errorsText()}`);
  },
};

export function clientOf(token?: string) {
  const client = createClient<paths>({ baseUrl, headers: token ? { Authorization: `Bearer ${token}` } : {} });
  client.use(asDocumented);
  return client;
}

/** Returns the body of an answer that must be a success. */
export async function ok<T>(sent: Promise<{ data?: T; error?: unknown }>): Promise<T> {
  const { data, error } = await sent;
  assert.equal(error, undefined);
  return data as T;
}
