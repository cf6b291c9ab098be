// The staff console.
import { explain } from '../shared/explain.js';
import { nameOf } from '../shared/format.js';
import { language, t } from '../shared/i18n.js';
import { followEvents } from '../shared/live.js';
import { address, followLinks, match } from '../shared/router.js';
import { lapse, resumeSession, user } from '../shared/session.js';
import { useStore } from '../shared/store.js';
import { Dialog, OpenDialog } from '../ui/dialog.js';
import { html } from '../ui/html.js';
import { skipLink } from '../ui/preferences.js';
import { banner, empty } from '../ui/states.js';
import { Toast } from '../ui/toast.js';
import { useRef } from '../vendor/hooks.js';
import { render } from '../vendor/preact.js';
import { NotStaffScreen, SetUpScreen, signInForm, SignInScreen } from './entrance.js';
import { routes, routesFor } from './routes.js';
import { Sidebar } from './sidebar.js';

function Console() {
  useStore(language);
  const { pathname } = useStore(address);
  const signedIn = useStore(user);
  const reason = useStore(lapse);

  // When a session lapses its screen stays, behind a dialog, so that nothing typed there is lost.
  const last = useRef(signedIn);
  if (!reason) last.current = signedIn;
  const me = last.current;

  if (pathname === '/admin/setup') return html`<${SetUpScreen} />`;
  if (!me) return html`<${SignInScreen} />`;
  if (me.role === 'user') return html`<${NotStaffScreen} me=${me} />`;

  const route = match(routesFor(me), pathname);
  return html`
    ${skipLink()}
    <div class="console" key=${me.id}>
      <${Sidebar} me=${me} path=${pathname} />
      <main tabindex="-1">
        ${route
          ? html`<${route.screen} key=${pathname} id=${route.id} me=${me} />`
          : empty('inbox', match(routes, pathname) ? t('Your role does not allow this.') : t('There is no such page.'))}
      </main>
      <${OpenDialog} />
    </div>
    ${reason && html`
      <${Dialog} title=${t('Sign in to carry on')}>
        ${banner('info', `${explain(reason)} ${t('Your work is still here.')}`)}
        ${signInForm(nameOf(me))}
      <//>`}`;
}

await resumeSession();
followLinks(routes);
followEvents();
render(html`<${Console} /><${Toast} />`, document.body);
