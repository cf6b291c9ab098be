import { language, t } from '../shared/i18n.js';
import { useStore } from '../shared/store.js';
import { html } from '../ui/html.js';
import { theme } from '../ui/preferences.js';
import { empty } from '../ui/states.js';
import { useLayoutEffect, useRef } from '../vendor/hooks.js';
import uPlot from '../vendor/uplot.js';

const height = 170;

/**
 * @typedef {object} ChartProps
 * @property {string} title
 * @property {number[]} times in seconds
 * @property {{ label: string, color: string, values: (number | null)[] }[]} lines each color names a CSS variable
 * @property {(value: number) => string} format
 * @property {number} [most] the top of the scale, if it is fixed
 */

/** @param {ChartProps} props */
export const Chart = (props) => html`
  <section class="card chart">
    <header><h2>${props.title}</h2></header>
    ${props.times.length > 1 ? html`<${Plot} ...${props} />` : empty('chart-line', t('Gathering the first figures…'))}
  </section>`;

/** @param {ChartProps} props */
function Plot(props) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const plot = useRef(/** @type {uPlot | null} */ (null));

  /** @type {uPlot.AlignedData} */
  const data = [props.times, ...props.lines.map(({ values }) => values)];

  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const made = (plot.current = new uPlot(optionsFor(props, element), data, element));
    const resizing = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height }));
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      made.destroy();
    };
  }, [useStore(theme), language.value]);

  useLayoutEffect(() => plot.current?.setData(data), [props.times]);

  return html`<div ref=${box} role="img" aria-label=${props.title} />`;
}

/** @type {(seconds: number, withSeconds: boolean) => string} */
const clock = (seconds, withSeconds) => new Date(seconds * 1000).toTimeString().slice(0, withSeconds ? 8 : 5);

/** @type {(props: ChartProps, element: HTMLElement) => uPlot.Options} */
function optionsFor({ lines, format, most }, element) {
  // A canvas knows nothing of CSS variables, so the browser is made to work each one out.
  const resolve = (/** @type {string} */ variable, opacity = 100) => {
    element.style.outlineColor = `color-mix(in srgb, var(${variable}) ${opacity}%, transparent)`;
    return getComputedStyle(element).outlineColor;
  };
  /** @type {uPlot.Axis.Values} */
  const timeLabels = (_plot, ticks, _axis, _space, step) => ticks.map((at) => clock(at, step < 60));
  const axis = { stroke: resolve('--muted'), font: '11px system-ui, sans-serif', ticks: { show: false } };

  return {
    width: element.clientWidth,
    height,
    padding: [10, 24, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: { y: { range: (_plot, _least, highest) => [0, most ?? Math.max(4, highest * 1.1)] } },
    axes: [
      { ...axis, size: 26, space: 80, grid: { show: false }, values: timeLabels },
      { ...axis, size: 48, grid: { stroke: resolve('--line'), width: 1 }, values: (_plot, ticks) => ticks.map(format) },
    ],
    series: [
      { label: t('When'), value: (plot, at) => clock(at ?? plot.data[0][plot.data[0].length - 1], true) },
      ...lines.map(({ label, color }) => /** @type {uPlot.Series} */ ({
        label,
        width: 2,
        stroke: resolve(color),
        fill: resolve(color, 10),
        points: { show: false },
        // Away from the pointer, the legend shows the latest value.
        value(plot, pointed, line, index) {
          const value = index === null ? plot.data[line][plot.data[line].length - 1] : pointed;
          return typeof value === 'number' ? format(value) : '–';
        },
      })),
    ],
  };
}
