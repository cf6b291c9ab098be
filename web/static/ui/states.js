// What stands in for content that is loading, has failed or is empty.
import { explain } from '../shared/explain.js';
import { t } from '../shared/i18n.js';
import { html, icon } from './html.js';

/** @import { Load } from '../shared/hooks.js' */
/** @import { Icon, View } from './html.js' */

/**
 * @template T
 * @param {Load<T>} load
 * @param {(data: T) => View} show
 */
export function loaded({ data, error, reload }, show) {
  if (error) {
    return html`
      <div class="state" role="alert">
        ${icon('circle-alert')}
        <p>${explain(error)}</p>
        <button type="button" onClick=${reload}>${t('Try again')}</button>
      </div>`;
  }
  if (data === undefined) return html`<div class="skeleton" role="status" aria-label=${t('Loading')}><i /><i /><i /></div>`;
  return show(data);
}

/**
 * @param {Icon} picture
 * @param {string} text
 * @param {View} [next] what to do about it
 */
export const empty = (picture, text, next) => html`<div class="state">${icon(picture)}<p>${text}</p>${next}</div>`;

/**
 * @param {'good' | 'warn' | 'bad' | 'info'} tone
 * @param {View} text
 * @param {View} [actions]
 */
export const banner = (tone, text, actions) => html`
  <div class="banner ${tone}" role=${tone === 'bad' || tone === 'warn' ? 'alert' : 'status'}>
    ${icon(tone === 'good' ? 'check' : 'circle-alert')}
    <div>${text}</div>
    ${actions}
  </div>`;
