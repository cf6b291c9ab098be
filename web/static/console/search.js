import { api } from '../shared/api.js';
import { number } from '../shared/format.js';
import { useLoad, usePolling } from '../shared/hooks.js';
import { t } from '../shared/i18n.js';
import { pageParam, param } from '../shared/router.js';
import { Form } from '../ui/form.js';
import { badge, html, icon, iconButton } from '../ui/html.js';
import { chips, pager } from '../ui/links.js';
import { empty, loaded } from '../ui/states.js';
import { report } from '../ui/toast.js';
import { Heading, table } from './parts.js';

/** @import { Load } from '../shared/hooks.js' */
/** @import { Column } from './parts.js' */

const reasonNames = () => ({
  blocked: t('Blocked'),
  personal_data: t('Personal data'),
  not_in_a_notice: t('In no notice'),
  too_few_people: t('Too few people'),
});

export function SearchScreen() {
  const [days, page] = [param('days') || '7', pageParam()];

  /** @type {Load<Api.SearchReport>} */
  const terms = usePolling(() => api.get('/admin/search/report', { days }), [days], 10_000);
  /** @type {Load<Api.List<Api.BlockedTerm>>} */
  const blocked = useLoad(() => api.get('/admin/search/blocked', { page }), [page]);

  const reload = () => [terms, blocked].forEach((load) => load.reload());
  /** @param {string} term */
  const block = (term) => api.post('/admin/search/blocked', { term }).then(reload);
  /** @param {string} term */
  const unblock = (term) => api.delete(`/admin/search/blocked/${encodeURIComponent(term)}`).then(reload);
  /** @type {import('../ui/form.js').Submit} */
  const blockTyped = ({ term }, form) => block(term).then(() => form.reset());

  /** @type {Column<Api.ReportedTerm>} */
  const blockButton = ['', ({ term, reason }) => reason !== 'blocked' && reason !== 'personal_data' && html`
    <button class="small" aria-label=${t('Block “{term}”', { term })} onClick=${() => report(block(term), t('Blocked “{term}”.', { term }))}>
      ${icon('ban')}${t('Block')}
    </button>`, 'actions'];

  /** @type {(part: 'top' | 'withheld' | 'no_results', title: string, about: string, more: Column<Api.ReportedTerm>[]) => unknown} */
  const section = (part, title, about, more) => html`
    <section class="card terms" data-part=${part}>
      <header><div><h2>${title}</h2><small>${about}</small></div></header>
      ${loaded(terms, (found) => found[part].length
        ? table(found[part], [[t('Term'), ({ term }) => term, 'main'], [t('People'), ({ searchers }) => number(searchers), 'number'], ...more])
        : empty('search', t('Nothing in this period.')))}
    </section>`;

  /** @type {Column<Api.ReportedTerm>} */
  const trend = [t('By day'), (term) => dayBars(term, terms.data?.from ?? '', Number(days))];
  /** @type {Column<Api.ReportedTerm>} */
  const why = [t('Reason'), ({ reason }) => reason && badge(reasonNames()[reason], reason === 'blocked' ? 'bad' : 'plain')];

  return html`
    <${Heading} title=${t('Search report')}>
      <div class="segmented">${chips(t('Period'), 'days', [1, 7, 30, 90].map((count) => [`${count}`, t('{count} {day|days}', { count })]), days)}</div>
    <//>
    <div class="pair">
      ${section('top', t('Top searches'), t('These can appear in the public Top-10.'), [trend, blockButton])}
      <div class="stack">
        <section class="card blocked">
          <header><div><h2>${t('Blocked terms')}</h2><small>${t('Kept out of the Top-10 and suggestions. People can still search for them.')}</small></div></header>
          <${Form} class="row" action=${t('Block')} submit=${blockTyped}>
            <input name="term" maxlength="50" placeholder=${t('Term')} aria-label=${t('Term')} autocomplete="off" required />
          <//>
          ${loaded(blocked, (list) => html`
            <ul class="tags">
              ${list.items.map(({ term }) => html`
                <li key=${term}>${term}${iconButton('x', t('Unblock “{term}”', { term }), () => report(unblock(term), t('Unblocked “{term}”.', { term })))}</li>`)}
            </ul>
            ${pager(list)}`)}
        </section>
        ${section('no_results', t('Found nothing'), t('A new notice or a synonym may help these people.'), [trend])}
        ${section('withheld', t('Withheld'), t('Searched for, but not shown to the public.'), [why, blockButton])}
      </div>
    </div>`;
}

/** @type {(term: Api.ReportedTerm, from: string, count: number) => import('../ui/html.js').View} */
function dayBars({ days }, from, count) {
  const most = Math.max(...days.map(({ searchers }) => searchers));
  return html`
    <svg class="day-bars" viewBox="0 0 ${count} 1" preserveAspectRatio="none" aria-hidden="true">
      ${days.map(({ day, searchers }) => html`
        <rect x=${(Date.parse(day) - Date.parse(from)) / 86_400_000} y=${1 - searchers / most} width="0.8" height="1">
          <title>${day}: ${number(searchers)}</title>
        </rect>`)}
    </svg>`;
}
