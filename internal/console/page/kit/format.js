// Spells figures for people. Each gives a dash for a figure that is not known.

/** @typedef {number | null | undefined} Figure */

export const unknown = "–";

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/**
 * @param {(n: number) => string} spell
 * @returns {(n: Figure) => string}
 */
const orUnknown = (spell) => (n) => (n === null || n === undefined || !Number.isFinite(n) ? unknown : spell(n));

/**
 * Spells a figure in the largest unit that it reaches.
 * @param {[number, string][]} units from the largest down
 */
const inUnits = (units) =>
  orUnknown((n) => {
    if (n === 0) return "0";
    const [size, name] = units.find(([size]) => n >= size * 0.9995) ?? units[units.length - 1];
    return `${threeDigits.format(n / size)}\u00a0${name}`;
  });

export const count = orUnknown(whole.format);
export const brief = orUnknown((n) => (n < 10 ? String(Number(n.toFixed(2))) : n < 1e4 ? whole.format(n) : compact.format(n)));
export const percent = orUnknown((share) => (share > 0 && share < 1e-4 ? "<0.01%" : `${Number((share * 100).toFixed(share < 0.01 ? 2 : 1))}%`));
export const duration = inUnits([[86400, "d"], [3600, "h"], [60, "min"], [1, "s"], [1e-3, "ms"], [1e-6, "µs"]]);
export const bytes = inUnits([[2 ** 40, "TiB"], [2 ** 30, "GiB"], [2 ** 20, "MiB"], [2 ** 10, "KiB"], [1, "B"]]);
export const distance = orUnknown((n) => (n === 0 ? "0\u00a0m" : inUnits([[1000, "km"], [1, "m"]])(n)));

/**
 * @param {number} n
 * @param {string} noun one whose plural ends in s
 */
export const several = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Returns the function that spells an amount of a currency's minor unit.
 * @param {string} currency
 * @param {number} decimals
 */
export function money(currency, decimals) {
  const style = new Intl.NumberFormat("en", { style: "currency", currency, minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  return orUnknown((minor) => style.format(minor / 10 ** decimals));
}

/** @param {string | number} time */
export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");

/**
 * Spells a moment in the browser's time zone.
 * @param {string | number | undefined} time
 */
export const moment = (time) => (time ? new Date(time).toLocaleString("sv") : unknown); // whose form is ISO 8601's

/**
 * Lays JSON out on lines without parsing it, which would round long numbers.
 * @param {string} json
 */
export function indent(json) {
  let depth = 0;
  const line = () => "\n" + "  ".repeat(Math.min(Math.max(depth, 0), 20));
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|\{\}|\[\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return depth++, token + line();
    if (token === "}" || token === "]") return depth--, line() + token;
    return token === "," ? token + line() : token === ":" ? ": " : token.trim();
  });
}
