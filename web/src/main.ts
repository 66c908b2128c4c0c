// The frame of the page: its tabs, and the polling of a trace that is still being recorded.
import './styles/page.css';
import './styles/timeline.css';
import './styles/views.css';

import * as address from './address';
import type { Trace } from './answers';
import { button, el, isTyping } from './dom';
import { duration } from './format';
import { ask, isExported } from './server';
import { followSystemTheme, toggleTheme } from './theme';
import { Timeline } from './timeline/timeline';
import type { View } from './view';
import { flameView } from './views/flame';
import { memoryView } from './views/memory';
import { reportView } from './views/report';
import { requestsView } from './views/requests';
import { sqlView } from './views/sql';
import { attempt, banner } from './waiting';

interface Tab {
  name: string;
  title: string;
  open(trace: Trace): View;
  needsServer?: boolean;
}

const allTabs: Tab[] = [
  { name: 'timeline', title: 'Timeline', open: (trace) => new Timeline(trace), needsServer: true },
  { name: 'report', title: 'Report', open: reportView },
  { name: 'flame', title: 'Flame graph', open: flameView },
  { name: 'requests', title: 'Requests', open: requestsView },
  { name: 'memory', title: 'Memory', open: memoryView },
  { name: 'sql', title: 'SQL', open: sqlView, needsServer: true },
];

class Page {
  private readonly tabs = allTabs.filter((tab) => !(isExported && tab.needsServer));
  private readonly links = this.tabs.map((tab) => address.link({ view: tab.name }, tab.title));
  private readonly views = new Map<Tab, View>();
  /** Those that show a trace as it was before it grew. */
  private readonly outdated = new Set<Tab>();
  private readonly updater = button('Update', 'Update to what has been recorded since', () => {
    this.main.replaceChildren();
    this.show();
  });
  private readonly scrolls = new WeakMap<Element, number>();
  private readonly subject = el('span', { class: 'subject' });
  private readonly main = el('main');

  constructor(private trace: Trace) {
    const tabs = el('nav', { 'aria-label': 'Views' }, ...this.links);
    const theme = button('◐', 'Light or dark', toggleTheme);
    document.body.append(
      el('header', {}, el('h1', {}, 'Skein'), tabs, this.subject, this.updater, theme),
    );
    document.body.append(this.main);
    this.describe();
    address.watch(() => this.show());
    addEventListener('keydown', (event) => {
      if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
      if (/^[1-9]$/.test(event.key)) this.links[Number(event.key) - 1]?.click();
    });
  }

  /** Asking for the status is what makes the server look for new events. */
  async follow(): Promise<void> {
    for (let known = -1; this.trace.recording && !isExported;) {
      await new Promise((resolve) => setTimeout(resolve, 500));
      if (document.hidden) continue;
      const { generation } = await ask('status');
      if (generation === known) continue;
      known = generation;
      this.trace = await ask('trace');
      this.describe();
      for (const [tab, view] of this.views) {
        if (view.update) view.update(this.trace);
        else this.outdated.add(tab);
      }
      this.offerUpdate();
    }
  }

  private offerUpdate(): void {
    this.updater.hidden = ![...this.outdated].some(
      (tab) => this.views.get(tab)?.element.isConnected,
    );
  }

  private describe(): void {
    const { command, recording, findings } = this.trace;
    const title = findings.map(({ detail }) => detail).join('\n');
    const kinds = findings.map(({ kind }) => kind.replace(/_/g, ' ')).join(', ');
    document.title = `${command || 'Trace'} · Skein`;
    this.subject.replaceChildren(
      el('span', { class: 'command', title: command }, command),
      el('span', {}, duration(this.trace.duration)),
      kinds && el('span', { class: 'findings', title }, `⚠ ${kinds}`),
      recording && !isExported ? el('span', { class: 'recording' }, 'recording') : '',
    );
  }

  private show(): void {
    const chosen = Math.max(
      this.tabs.findIndex((tab) => tab.name === address.text('view')),
      0,
    );
    this.links.forEach((link, i) => link.setAttribute('aria-current', String(i === chosen)));
    const tab = this.tabs[chosen];
    if (!tab) return;
    if (!this.views.get(tab)?.element.isConnected && this.outdated.delete(tab))
      this.views.delete(tab);
    const view = this.views.get(tab) ?? tab.open(this.trace);
    this.views.set(tab, view);
    if (!view.element.isConnected) {
      for (const old of this.main.children) this.scrolls.set(old, old.scrollTop);
      this.main.replaceChildren(view.element);
      view.element.scrollTop = this.scrolls.get(view.element) ?? 0;
      view.element.tabIndex = -1;
      view.element.focus();
    }
    this.offerUpdate();
    view.show();
  }
}

followSystemTheme();
document.body.append(banner);
attempt(ask('trace').then((trace) => new Page(trace).follow()));
