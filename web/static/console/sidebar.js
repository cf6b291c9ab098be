import { nameOf } from '../shared/format.js';
import { t } from '../shared/i18n.js';
import { signOut } from '../shared/session.js';
import { brand, html, icon, iconButton } from '../ui/html.js';
import { Preferences } from '../ui/preferences.js';
import { toastError } from '../ui/toast.js';
import { useState } from '../vendor/hooks.js';
import { routesFor } from './routes.js';
import { roleNames } from './users.js';

/** @param {{ me: Api.User, path: string }} props */
export function Sidebar({ me, path }) {
  const [isOpen, setOpen] = useState(false); // on a phone
  const entries = routesFor(me).filter((route) => route.menu);
  const current = entries.findLast((route) => path.startsWith(route.path));

  return html`
    <header class="sidebar">
      ${brand('/admin/')}
      <button class="icon-button menu" aria-label=${t('Menu')} aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>
        ${icon(isOpen ? 'x' : 'menu')}
      </button>
      <nav aria-label=${t('Menu')} onClick=${() => setOpen(false)}>
        ${entries.map(({ path: href, menu }) => menu && html`
          <a href=${href} aria-current=${href === current?.path && 'page'}>${icon(menu[0])}${menu[1]()}</a>`)}
        <a href="/" target="_blank">${icon('external-link')}${t('Reader page')}</a>
      </nav>
      <footer>
        <${Preferences} />
        <div class="account">
          <p><strong>${nameOf(me)}</strong><small>${roleNames()[me.role]}</small></p>
          ${iconButton('log-out', t('Sign out'), () => signOut().catch(toastError))}
        </div>
      </footer>
    </header>`;
}
