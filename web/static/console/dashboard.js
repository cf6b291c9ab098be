import { api } from '../shared/api.js';
import { compact, dateTime, number, percent } from '../shared/format.js';
import { usePolling } from '../shared/hooks.js';
import { t } from '../shared/i18n.js';
import { html } from '../ui/html.js';
import { empty, loaded } from '../ui/states.js';
import { Chart } from './chart.js';
import { titleLink } from './notices.js';
import { Heading, table, tiles } from './parts.js';

/** @import { Load } from '../shared/hooks.js' */

export function DashboardScreen() {
  /** @type {Load<Api.Dashboard>} */
  const dashboard = usePolling(() => api.get('/admin/dashboard'), [], 2500);

  return html`
    <${Heading} title=${t('Dashboard')} />
    ${loaded(dashboard, ({ nodes, samples }) => html`
      ${headline(samples, nodes)}
      <div class="pair">${charts(samples)}</div>`)}
    <div class="pair">
      <${TopNotices} />
      ${dashboard.data && nodeTable(dashboard.data.nodes)}
    </div>`;
}

/** @param {Api.Sample} sample */
const readsIn = (sample) => sample.memory_hits + sample.redis_hits + sample.loads;

/** @type {(samples: Api.Sample[], nodes: Api.Node[]) => import('../ui/html.js').View} */
function headline(samples, nodes) {
  const latest = samples.at(-1);
  const reads = samples.reduce((sum, sample) => sum + readsIn(sample), 0);
  const loads = samples.reduce((sum, sample) => sum + sample.loads, 0);
  return tiles([
    [t('Requests a second'), latest ? number(latest.requests) : '–'],
    [t('Cache hit ratio'), reads ? percent(1 - loads / reads) : '–'],
    [t('Online now'), latest ? number(latest.online) : '–'],
    [t('Nodes'), number(nodes.length)],
  ]);
}

/** @param {Api.Sample[]} samples */
function charts(samples) {
  const times = samples.map(({ at }) => Date.parse(at) / 1000);

  /** @type {(label: string, color: string, value: (sample: Api.Sample) => number | null) => object} */
  const line = (label, color, value) => ({ label, color, values: samples.map(value) });
  /** @type {(tier: 'memory_hits' | 'redis_hits' | 'loads') => (sample: Api.Sample) => number | null} */
  const share = (tier) => (sample) => (readsIn(sample) ? sample[tier] / readsIn(sample) : null);
  const tiers = [line(t('Memory'), '--good', share('memory_hits')), line('Redis', '--info', share('redis_hits')), line('SQL', '--bulb', share('loads'))];

  return html`
    <${Chart} title=${t('Traffic')} times=${times} format=${compact} lines=${[line(t('Requests a second'), '--accent', (sample) => sample.requests)]} />
    <${Chart} title=${t('Where reads were answered')} times=${times} format=${percent} most=${1} lines=${tiers} />
    <${Chart} title=${t('Online')} times=${times} format=${compact} lines=${[line(t('People'), '--info', (sample) => sample.online)]} />
    <${Chart} title=${t('Stream backlog')} times=${times} format=${compact} lines=${[line(t('Batches waiting for SQL'), '--bulb', (sample) => sample.backlog)]} />`;
}

function TopNotices() {
  /** @type {Load<Api.List<Api.NoticeSummary>>} */
  const notices = usePolling(() => api.get('/notices', { sort: 'views', per_page: 50 }), [], 10_000);

  // The list has pinned notices first, however little they are read.
  /** @param {Api.NoticeSummary[]} items */
  const mostRead = (items) => items.toSorted((a, b) => b.views - a.views).slice(0, 5);

  return html`
    <section class="card top-notices">
      <header><h2>${t('Most read')}</h2></header>
      ${loaded(notices, ({ items }) => items.length
        ? table(mostRead(items), [[t('Title'), titleLink, 'main'], [t('Views'), ({ views }) => number(views), 'number']])
        : empty('file-text', t('No notices here yet.'), html`<a class="button" href="/admin/notices/new">${t('Write a notice')}</a>`))}
    </section>`;
}

/** @param {Api.Node[]} nodes */
const nodeTable = (nodes) => html`
  <section class="card">
    <header><h2>${t('Nodes')}</h2></header>
    ${table(nodes, [
      [t('Name'), ({ name }) => html`<i class="dot good" /> ${name}`, 'main'],
      [t('Started'), ({ started_at }) => dateTime(started_at)],
    ])}
  </section>`;
