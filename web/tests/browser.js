// Drives the page in a browser as a user would.
import assert from 'node:assert/strict';
import { join } from 'node:path';

import { chromium, firefox } from 'playwright-core';

const flags = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'];

/** This channel drives an ordinary Firefox. From 1.65 on, Playwright needs a newer one than Debian's. */
function launch(browser) {
  return browser === 'firefox'
    ? firefox.launch({ channel: 'moz-firefox', executablePath: process.env.SKEIN_FIREFOX })
    : chromium.launch({
        executablePath: process.env.SKEIN_CHROMIUM,
        args: flags.map((flag) => `--disable-${flag}`),
      });
}

export class User {
  /** A test fails if its page logs a complaint, or asks for anything but its own address. */
  static async at(t, address, { browser: name, ...settings } = {}) {
    const browser = await launch(name);
    t.after(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...settings });
    page.setDefaultTimeout(90_000);
    const complaints = [];
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('dialog', (dialog) => complaints.push(dialog.message()));
    page.on('request', (request) => {
      if (!request.url().startsWith(address.split('#')[0])) complaints.push(request.url());
    });
    const user = new User(page, complaints, browser, t.name);
    await page.goto(address);
    await page.waitForSelector('main > section');
    await user.settle();
    return user;
  }

  constructor(page, complaints, browser, name) {
    Object.assign(this, { page, complaints, browser, name });
  }

  async leave() {
    const folder = process.env.SKEIN_SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: join(folder, `${this.name}.png`) });
    const banners = await this.page.locator('.banner:visible').allInnerTexts();
    await this.browser.close();
    assert.deepEqual([...this.complaints, ...banners], []);
  }

  /** Until all answers have come and are drawn. */
  async settle() {
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
    await this.page.waitForFunction(() => !document.querySelector('[aria-busy]'));
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  async click(selector) {
    await this.page.locator(selector).first().click();
    await this.settle();
  }

  openTab(title) {
    return this.click(`header nav a:text-is("${title}")`);
  }

  async choose(label, option) {
    await this.page.getByLabel(label, { exact: true }).selectOption(option);
    await this.settle();
  }

  async fill(placeholder, text) {
    await this.page.getByPlaceholder(placeholder, { exact: true }).first().fill(text);
    await this.settle();
  }

  async clickAt(spot) {
    await this.page.mouse.click(...spot);
    await this.settle();
  }

  async goBack() {
    await this.page.evaluate(
      () =>
        new Promise((resolve) => {
          addEventListener('popstate', () => resolve(), { once: true });
          history.back();
        }),
    );
    await this.settle();
  }

  /** Once the address has that key. */
  async reloadWith(key) {
    await this.page.waitForFunction((wanted) => location.hash.includes(wanted), `${key}=`);
    await this.page.reload();
    await this.page.waitForSelector('main > section');
    await this.settle();
  }

  /** Presses Tab until that has the focus. */
  async tabTo(selector) {
    for (let presses = 0; presses < 200; ++presses) {
      if ((await this.page.locator(`${selector}:focus`).count()) > 0) return;
      await this.page.keyboard.press('Tab');
    }
    assert.fail(`the keyboard does not reach ${selector}`);
  }

  /** Selects the next match. */
  async search(text) {
    await this.press('/');
    await this.page.keyboard.type(text);
    await this.press('Enter');
  }

  text(selector) {
    return this.page.locator(selector).first().innerText();
  }

  texts(selector) {
    return this.page.locator(selector).allInnerTexts();
  }

  /** All of its name, even if the heading is shortened. */
  selected() {
    return this.page.locator('.details h2').first().getAttribute('title');
  }

  /** The terms and values in one column of the selection. */
  async facts(title) {
    const column = `.details [aria-label="${title}"]`;
    const values = await this.texts(`${column} dd`);
    return Object.fromEntries((await this.texts(`${column} dt`)).map((t, i) => [t, values[i]]));
  }

  /** With '|' between cells. */
  async rows(selector) {
    return (await this.texts(`${selector} tbody tr`)).map((row) => row.replaceAll('\t', '|'));
  }

  /** The boxes of the flame graph as its tooltips describe them, such as "main: 2 ms, 50.0%". */
  flames() {
    return this.page.locator('.flames button').evaluateAll((all) => all.map(({ title }) => title));
  }

  /** In nanoseconds, to three digits. */
  async timeOnScreen() {
    const [figure, unit] = (await this.text('output.length')).split(' ');
    return figure * 1000 ** ['ns', 'us', 'ms', 's'].indexOf(unit);
  }

  /** The point of a track that is this share of the way across, and so many pixels down. */
  async spot(track, share, down = 12) {
    const label = await this.page.locator(`.label:has(.name:text-is("${track}"))`).boundingBox();
    const rows = await this.page.locator('canvas.rows').boundingBox();
    return [rows.x + share * rows.width, label.y + down];
  }

  /** As red, green, blue and opacity. */
  colourAt(spot) {
    return this.page.locator('canvas.rows').evaluate((canvas, [x, y]) => {
      const { left, top } = canvas.getBoundingClientRect();
      const copy = new OffscreenCanvas(1, 1).getContext('2d');
      copy.drawImage(canvas, Math.round(left - x), Math.round(top - y));
      return [...copy.getImageData(0, 0, 1, 1).data];
    }, spot);
  }

  /** How far across a canvas it is red, as shares of its width. */
  redPlacesIn(selector) {
    return this.page.locator(selector).evaluate((canvas) => {
      const { width, height } = canvas;
      const copy = new OffscreenCanvas(width, height).getContext('2d');
      copy.drawImage(canvas, 0, 0);
      const { data } = copy.getImageData(0, 0, width, height);
      const places = new Set();
      for (let i = 0; i < data.length; i += 4) {
        if (data[i + 3] > 200 && data[i] > 1.6 * Math.max(data[i + 1], data[i + 2]))
          places.add(((i / 4) % width) / width);
      }
      return [...places];
    });
  }

  async drag(from, to) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 4 });
    await this.page.mouse.up();
    await this.settle();
  }
}

/** Calls back with a user, who leaves afterwards whatever happens. */
export async function visit(t, address, act, settings) {
  const user = await User.at(t, address, settings);
  try {
    await act(user, user.page);
  } finally {
    await user.leave();
  }
}
