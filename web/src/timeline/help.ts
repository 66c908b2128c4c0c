// What the panel shows while nothing is selected.
import { type Child, el } from '../dom';
import { column, columns } from './columns';

function keys(text: string): HTMLElement {
  return el('span', {}, ...text.split(' ').map((key) => el('kbd', {}, key)));
}

export function help(): Child[] {
  return [
    columns(
      column('Move', [
        ['zoom', keys('W S Ctrl+wheel')],
        ['pan', keys('A D Shift+drag')],
        ['fit the selection', keys('F')],
        ['fit all', keys('0')],
        ['other views', keys('1 2 3 4 5 6')],
      ]),
      column('Select', [
        ['along a lane', keys('← →')],
        ['across lanes', keys('↑ ↓')],
        ['along an arrow', keys('[ ]')],
        ['previous, next of its name', keys('P N')],
        ['totals of the event or screen', keys('M')],
      ]),
      column('Find', [
        ['search', keys('/')],
        ['next, previous match', keys('Enter Shift+Enter')],
        ['the tallest bar on screen', keys('B')],
        ['the critical path', keys('C')],
        ['clear', keys('Esc')],
      ]),
    ),
  ];
}
