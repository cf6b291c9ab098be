import { t } from '../shared/i18n.js';
import { field } from './form.js';
import { html } from './html.js';

/** @param {{ isNew?: boolean, username?: string }} account */
export const credentialFields = ({ isNew = false, username = '' } = {}) => html`
  ${field(t('Username'), html`
    <input name="username" defaultValue=${username} autocomplete="username" autocapitalize="off" spellcheck=${false} required autofocus />`)}
  ${field(t('Password'), html`
    <input name="password" type="password" autocomplete=${isNew ? 'new-password' : 'current-password'} minlength=${isNew ? 8 : 1} required />`,
    isNew ? t('8 characters or more.') : '')}`;
