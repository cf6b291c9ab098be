// The reader page. It uses only the public API, as any client would.
import { useTitle } from '../shared/hooks.js';
import { language, t } from '../shared/i18n.js';
import { followEvents } from '../shared/live.js';
import { address, followLinks, match } from '../shared/router.js';
import { lapse, resumeSession } from '../shared/session.js';
import { useStore } from '../shared/store.js';
import { OpenDialog } from '../ui/dialog.js';
import { html } from '../ui/html.js';
import { skipLink } from '../ui/preferences.js';
import { empty } from '../ui/states.js';
import { Toast, toastError } from '../ui/toast.js';
import { render } from '../vendor/preact.js';
import { DropScreen } from './drop.js';
import { DropsScreen, OpenDrops } from './drops.js';
import { Header } from './header.js';
import { Leaders, LeaderboardScreen } from './leaderboard.js';
import { NoticeScreen } from './notice.js';
import { NoticesScreen } from './notices.js';
import { Popular } from './popular.js';
import { SearchScreen } from './search.js';

const routes = [
  { path: '/', screen: NoticesScreen, section: '/' },
  { path: '/notices/:id', screen: NoticeScreen, section: '/' },
  { path: '/search', screen: SearchScreen, section: '/' },
  { path: '/drops', screen: DropsScreen, section: '/drops' },
  { path: '/drops/:id', screen: DropScreen, section: '/drops' },
  { path: '/leaderboards', screen: LeaderboardScreen, section: '/leaderboards' },
];

function Reader() {
  useStore(language);
  const { pathname } = useStore(address);
  const route = match(routes, pathname);

  return html`
    ${skipLink()}
    <${Header} section=${route?.section} />
    <div class="columns">
      <main tabindex="-1"><${route?.screen ?? NoScreen} key=${pathname} id=${route?.id} /></main>
      <aside>
        <${Popular} />
        ${route?.section !== '/drops' && html`<${OpenDrops} />`}
        ${route?.section !== '/leaderboards' && html`<${Leaders} />`}
      </aside>
    </div>
    <footer><a href="/admin/">${t('Staff console')}</a><a href="/docs">${t('API reference')}</a></footer>
    <${OpenDialog} />
    <${Toast} />`;
}

function NoScreen() {
  useTitle(undefined);
  return empty('inbox', t('There is no such page.'));
}

await resumeSession();
lapse.subscribe((reason) => reason && toastError(reason));
followLinks(routes);
followEvents();
render(html`<${Reader} />`, document.body);
