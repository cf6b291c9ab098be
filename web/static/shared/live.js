// What GET /events keeps current. It sends the state of each on connecting, so nothing is ever missed.
import { base } from './http.js';
import { Store } from './store.js';

/** Each is null until its first event. */
export const live = {
  /** Only a version: whatever shows notices reads them again when it changes. */
  notices: new Store(/** @type {{ version: string } | null} */ (null)),
  popular: new Store(/** @type {Api.Items<Api.PopularTerm> | null} */ (null)),
  online: new Store(/** @type {{ online: number } | null} */ (null)),
  drops: new Store(/** @type {Api.Items<Api.Drop> | null} */ (null)),
};

export const connected = new Store(false);

/** @type {EventSource | undefined} */
let stream;

function connect() {
  stream?.close();
  // A browser has six connections for a host over HTTP/1, so a tab that is out of sight gives up its own.
  if (document.hidden) return;

  const source = (stream = new EventSource(`${base}/events`));
  for (const [name, store] of Object.entries(live)) {
    source.addEventListener(name, ({ data }) => store.set(JSON.parse(data)));
  }
  source.onopen = () => connected.set(true);
  source.onerror = () => {
    connected.set(false);
    // EventSource retries a lost connection by itself, but not a refusal.
    if (source.readyState === EventSource.CLOSED) setTimeout(connect, 5000 + Math.random() * 10_000);
  };
}

export function followEvents() {
  document.addEventListener('visibilitychange', connect);
  connect();
}
