// Text is written in English where it is used, and ko/ has the Korean. tsc refuses text that ko/ lacks.
import consoleText from '../ko/console.js';
import readerText from '../ko/reader.js';
import sharedText from '../ko/shared.js';
import { recall, remember } from './storage.js';
import { Store } from './store.js';

const korean = { ...sharedText, ...readerText, ...consoleText };

/** @type {Store<'ko' | 'en'>} */
export const language = new Store((recall('language') ?? navigator.language).startsWith('ko') ? 'ko' : 'en');
document.documentElement.lang = language.value;

/** @param {'ko' | 'en'} choice */
export function chooseLanguage(choice) {
  remember('language', choice);
  document.documentElement.lang = choice;
  language.set(choice);
}

/**
 * Translates. `{name}` stands for a value, and `{seat|seats}` agrees with the value `count`.
 * @param {keyof typeof korean} english
 * @param {Record<string, string | number>} values
 */
export function t(english, values = {}) {
  const text = language.value === 'ko' ? korean[english] : english;
  return text.replace(/\{(\w+)(?:\|(\w+))?\}/g, (_, word, plural) => {
    if (plural) return values.count === 1 ? word : plural;
    return values[word].toLocaleString(language.value);
  });
}
