// Drives the page in Chromium as a user would.
import assert from 'node:assert/strict';
import { join } from 'node:path';

import { chromium } from 'playwright-core';

const flags = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'];

export class User {
  /** A test fails if its page logs a complaint, or asks for anything but its own address. */
  static async at(t, address, settings = {}) {
    const browser = await chromium.launch({
      executablePath: process.env.SKEIN_CHROMIUM,
      args: flags.map((flag) => `--disable-${flag}`),
    });
    const page = await browser.newPage({ viewport: { width: 1400, height: 860 }, ...settings });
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

  /** Selects the next match, and leaves the keyboard to the timeline. */
  async search(text) {
    await this.press('/');
    await this.page.keyboard.type(text);
    await this.press('Enter');
    await this.page.getByPlaceholder('Search names').blur();
  }

  text(selector) {
    return this.page.locator(selector).first().innerText();
  }

  texts(selector) {
    return this.page.locator(selector).allInnerTexts();
  }

  selected() {
    return this.page.locator('.details h2').first().textContent();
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
