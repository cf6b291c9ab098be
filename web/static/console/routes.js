import { t } from '../shared/i18n.js';
import { AuditScreen } from './audit.js';
import { CacheScreen } from './cache.js';
import { DashboardScreen } from './dashboard.js';
import { DropScreen } from './drop.js';
import { DropsScreen } from './drops.js';
import { EditorScreen } from './editor.js';
import { FilesScreen } from './files.js';
import { KeysScreen } from './keys.js';
import { LeaderboardsScreen } from './leaderboards.js';
import { NoticesScreen } from './notices.js';
import { SearchScreen } from './search.js';
import { SynonymsScreen } from './synonyms.js';
import { UsersScreen } from './users.js';

/**
 * @typedef {import('../shared/router.js').Route & {
 *   menu?: [icon: import('../ui/html.js').Icon, label: () => string],
 *   editors?: boolean,
 * }} Route
 */

/** @type {Route[]} A route is for admins, and for editors too if it says so. */
export const routes = [
  { path: '/admin/', screen: DashboardScreen, menu: ['chart-line', () => t('Dashboard')], editors: true },
  { path: '/admin/notices', screen: NoticesScreen, menu: ['file-text', () => t('Notices')], editors: true },
  { path: '/admin/notices/new', screen: EditorScreen, editors: true },
  { path: '/admin/notices/:id', screen: EditorScreen, editors: true },
  { path: '/admin/files', screen: FilesScreen, menu: ['upload', () => t('Import and export')], editors: true },
  { path: '/admin/search', screen: SearchScreen, menu: ['search', () => t('Search report')], editors: true },
  { path: '/admin/synonyms', screen: SynonymsScreen, menu: ['link', () => t('Synonyms')] },
  { path: '/admin/drops', screen: DropsScreen, menu: ['ticket', () => t('Drops')] },
  { path: '/admin/drops/:id', screen: DropScreen },
  { path: '/admin/leaderboards', screen: LeaderboardsScreen, menu: ['trophy', () => t('Leaderboards')] },
  { path: '/admin/cache', screen: CacheScreen, menu: ['database', () => t('Cache')] },
  { path: '/admin/users', screen: UsersScreen, menu: ['users', () => t('Users')] },
  { path: '/admin/keys', screen: KeysScreen, menu: ['key-round', () => t('API keys')] },
  { path: '/admin/audit', screen: AuditScreen, menu: ['scroll-text', () => t('Audit log')] },
];

/** @param {Api.User} me */
export const routesFor = (me) => routes.filter(({ editors }) => editors || me.role === 'admin');
