import { t } from '../shared/i18n.js';
import { connected, live } from '../shared/live.js';
import { useStore } from '../shared/store.js';
import { brand, html } from '../ui/html.js';
import { Preferences } from '../ui/preferences.js';
import { Account } from './account.js';
import { SearchBox } from './search-box.js';

/** @param {{ section?: string }} props */
export function Header({ section }) {
  const links = [['/', t('Notices')], ['/drops', t('Drops')], ['/leaderboards', t('Leaderboards')]];
  return html`
    <header class="masthead">
      <div class="bar">
        ${brand('/')}
        <nav aria-label=${t('Menu')}>
          ${links.map(([href, text]) => html`<a href=${href} aria-current=${href === section && 'page'}>${text}</a>`)}
        </nav>
        <${Online} />
        <${Preferences} />
        <${Account} />
      </div>
      <${SearchBox} />
    </header>`;
}

function Online() {
  const presence = useStore(live.online);
  const isConnected = useStore(connected);
  return html`
    <p class="online">
      ${presence && html`
        <i class="dot ${isConnected ? 'good' : 'warn'}" />
        ${isConnected ? t('{count} online', { count: presence.online }) : t('Reconnecting…')}`}
    </p>`;
}
