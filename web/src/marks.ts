// Lets the keyboard reach the marks of a chart that has too many for Tab to visit each.

export interface Mark {
  shape: SVGElement;
  title: string;
  choose(): void;
}

export class Marks {
  private current: Mark | undefined;

  /** `caption` shows the title of the one that is highlighted. */
  constructor(
    private readonly caption: Element,
    private readonly all: Mark[],
  ) {
    caption.setAttribute('aria-live', 'polite');
  }

  /** The arrow keys go through the marks in their order, and Enter chooses one. */
  followKeys(chart: SVGElement, first = this.all[0]): void {
    chart.tabIndex = 0;
    chart.onfocus = () => {
      if (chart.matches(':focus-visible')) this.highlight(first);
    };
    chart.onblur = () => this.highlight(undefined);
    chart.onkeydown = (event) => {
      if (event.key === 'Enter') return this.current?.choose();
      const next = this.reachedBy(event.key, this.current ?? first);
      if (!next) return;
      event.preventDefault();
      this.highlight(next);
    };
  }

  highlight(mark: Mark | undefined): void {
    this.current?.shape.classList.remove('near');
    this.current = mark;
    mark?.shape.classList.add('near');
    this.caption.textContent = mark?.title ?? '';
  }

  private reachedBy(key: string, from: Mark | undefined): Mark | undefined {
    const here = this.all.findIndex((mark) => mark === from);
    const places: Record<string, number | undefined> = {
      ArrowLeft: here - 1,
      ArrowRight: here + 1,
      Home: 0,
      End: this.all.length - 1,
    };
    return this.all[places[key] ?? -1];
  }
}
