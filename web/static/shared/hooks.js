import { useEffect, useState } from '../vendor/hooks.js';
import { user } from './session.js';

/**
 * @template T
 * @typedef {{ data?: T, error?: unknown, reload: () => void }} Load
 */

/**
 * Loads now, and again when an input changes. The last data stays up until the next has come, and an
 * answer that has been overtaken is dropped.
 * @template T
 * @param {() => Promise<T>} load
 * @param {unknown[]} inputs
 * @returns {Load<T>}
 */
export function useLoad(load, inputs) {
  const [result, setResult] = useState(/** @type {{ data?: T, error?: unknown }} */ ({}));
  const [attempt, setAttempt] = useState(0);
  const reload = () => setAttempt((n) => n + 1);

  useEffect(() => {
    let current = true;
    load().then(
      (data) => current && setResult({ data }),
      (error) => current && setResult(({ data }) => ({ data, error })),
    );
    return () => (current = false);
  }, [...inputs, attempt]);

  // Signing in may be all that a failed load was waiting for.
  useEffect(() => (result.error ? user.subscribe((who) => who && reload()) : undefined), [result.error]);

  return { ...result, reload };
}

/**
 * useLoad for what has no event. It waits for each answer before it counts down to the next request.
 * @template T
 * @param {() => Promise<T>} load
 * @param {unknown[]} inputs
 * @param {number} everyMs
 */
export function usePolling(load, inputs, everyMs) {
  const result = useLoad(load, inputs);
  useEffect(() => {
    if (!result.data && !result.error) return;
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      result.reload();
    }, everyMs);
    return () => clearInterval(timer);
  }, [result.data, result.error]);
  return result;
}

/**
 * Follows a value once it has stopped changing.
 * @template T
 * @param {T} value
 * @param {number} afterMs
 */
export function useSettled(value, afterMs) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), afterMs);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** The time, each second. */
export function useNow() {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

/** @param {string | undefined} title */
export function useTitle(title) {
  useEffect(() => {
    document.title = title ? `${title} · Marquee` : 'Marquee';
  }, [title]);
}
