// Staff set a front page up, and somebody uses it. URL is a server with the demo's content, and TOKEN its admin.token.

import assert from 'node:assert/strict';

import { clientOf, ok } from './client.js';

const guest = clientOf();
const staff = clientOf(process.env.TOKEN);
const byID = <T>(id: T) => ({ params: { path: { id } } });

// Staff write a notice, and a guest finds it.
const draft = await ok(staff.POST('/api/v1/admin/notices', { body: { title: '배송 지연 안내', body: '**폭설**로 늦어집니다.', status: 'draft' } }));
assert.equal((await guest.GET('/api/v1/notices/{id}', byID(draft.id))).error?.code, 'not_found');
await ok(staff.PATCH('/api/v1/admin/notices/{id}', { ...byID(draft.id), body: { version: draft.version, status: 'published', expire_at: null } }));
assert.equal((await staff.PATCH('/api/v1/admin/notices/{id}', { ...byID(draft.id), body: { version: draft.version } })).error?.code, 'version_conflict');
const found = await ok(guest.GET('/api/v1/search', { params: { query: { q: '배송지연' } } }));
assert.equal(found.items[0].id, draft.id);
const read = await guest.GET('/api/v1/notices/{id}', byID(draft.id));
assert.match(read.data!.body_html, /<strong>폭설<\/strong>/);
const again = await guest.GET('/api/v1/notices/{id}', { ...byID(draft.id), headers: { 'If-None-Match': '*' } });
assert.equal(again.response.status, 304);
assert.equal((await guest.GET('/api/v1/notices', { params: { query: { page: 0 } } })).error?.errors?.[0].field, 'page');
assert((await ok(guest.GET('/api/v1/notices', { params: { query: { sort: 'views' } } }))).total > 1);
assert.equal((await ok(guest.GET('/api/v1/search', { params: { query: { q: 'tjqj' } } }))).corrected, '서버');
for (const path of ['/api/v1/home', '/api/v1/categories', '/api/v1/search/popular', '/api/v1/presence', '/api/v1/drops', '/api/v1/leaderboards'] as const) {
  await ok(guest.GET(path));
}
await ok(guest.GET('/api/v1/search/suggest', { params: { query: { q: '배' } } }));

// Somebody signs up, and in.
const login = { username: 'reader', password: 'a long password' };
await ok(guest.POST('/api/v1/auth/register', { body: login }));
assert.equal((await guest.POST('/api/v1/auth/login', { body: { ...login, password: 'a wrong password' } })).error?.code, 'wrong_password');
const first = await ok(guest.POST('/api/v1/auth/login', { body: login }));
const grant = await ok(guest.POST('/api/v1/auth/refresh', { body: { refresh_token: first.refresh_token } }));
const reader = clientOf(grant.access_token);
assert.equal((await ok(reader.GET('/api/v1/me'))).username, 'reader');
assert.equal((await ok(reader.GET('/api/v1/me/sessions'))).total, 2);
await ok(reader.GET('/api/v1/search', { params: { query: { q: '폭설' } } }));
await ok(reader.POST('/api/v1/me/heartbeat'));
while ((await ok(reader.GET('/api/v1/home'))).recent_searches?.[0]?.term !== '폭설') await new Promise((later) => setTimeout(later, 100));

// They hold a seat, and the shop confirms it.
const drop = await ok(staff.POST('/api/v1/admin/drops', { body: { name: 'Opening night', kind: 'seats', seats: ['A1', 'A2'], hold_seconds: 300, closes_at: null } }));
assert.equal((await ok(guest.GET('/api/v1/drops/{id}/seats', byID(drop.id)))).items.length, 2);
const claim = await ok(reader.POST('/api/v1/drops/{id}/claims', { params: { path: { id: drop.id }, header: { 'Idempotency-Key': '1' } }, body: { seats: ['A1'] } }));
assert.equal(claim.status, 'held');
assert.equal((await reader.POST('/api/v1/drops/{id}/claims', { ...byID(drop.id), body: { seats: ['A2'] } })).error?.code, 'limit_reached');
assert.equal((await ok(staff.POST('/api/v1/admin/claims/{id}/confirm', byID(claim.id)))).status, 'granted');
assert.deepEqual((await ok(reader.GET('/api/v1/me/claims'))).items[0].seats, ['A1']);
await ok(staff.GET('/api/v1/admin/drops/{id}/claims', byID(drop.id)));

// The game's server scores for them.
const board = { params: { path: { name: 'laps' } } };
await ok(staff.PUT('/api/v1/admin/leaderboards/{name}', { ...board, body: { order: 'asc', reset: 'weekly' } }));
const key = await ok(staff.POST('/api/v1/admin/keys', { body: { name: 'game', scopes: ['scores'] } }));
assert.equal((await ok(clientOf(key.key).POST('/api/v1/admin/leaderboards/{name}/scores', { ...board, body: { member: 'p1', score: 58 } }))).rank, 1);
assert.equal((await ok(guest.GET('/api/v1/leaderboards/{name}', board))).items[0].score, 58);
await ok(guest.GET('/api/v1/leaderboards/{name}/members/{member}', { params: { path: { name: 'laps', member: 'p1' }, query: { around: 2 } } }));

// Everything that can be listed is as the document says.
await ok(reader.GET('/api/v1/me/searches'));
await ok(reader.GET('/api/v1/me/activity'));
for (const list of ['notices', 'users', 'presence', 'keys', 'audit', 'drops', 'leaderboards', 'dashboard', 'cache/stats', 'search/report', 'search/blocked', 'search/synonyms'] as const) {
  await ok(staff.GET(`/api/v1/admin/${list}`));
}
assert.equal((await reader.GET('/api/v1/admin/users')).error?.code, 'forbidden');

await ok(reader.POST('/api/v1/auth/logout'));
assert.equal((await reader.GET('/api/v1/me')).error?.code, 'signed_out');
console.log('the journey is as documented');
