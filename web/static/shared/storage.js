// What this browser remembers between visits. Its storage can be full, or switched off.

/** @param {string} key */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`marquee.${key}`) ?? 'null');
  } catch {
    return null;
  }
}

/**
 * Keeps a value, or forgets it if it is null, and reports whether that worked.
 * @param {string} key
 * @param {unknown} value
 */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(`marquee.${key}`);
    else localStorage.setItem(`marquee.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
