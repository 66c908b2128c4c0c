// The look and the behaviour of a flame graph. Names reach the script only as the text of elements.
#pragma once

#include <string_view>

namespace skein::flame {

constexpr std::string_view svg_style = R"css(
text { font: 12px monospace; fill: #1c1c1c; }
#title { font: 16px sans-serif; text-anchor: middle; }
#subtitle { fill: #666; text-anchor: middle; }
#search, #matched { text-anchor: end; }
#search, #reset { cursor: pointer; text-decoration: underline; }
#frames g { cursor: pointer; }
#frames text { pointer-events: none; }
#frames g:hover rect { stroke: #1c1c1c; }
#frames .above rect { opacity: 0.5; }
#frames .match rect { fill: #e060e0; }
)css";

constexpr std::string_view svg_script = R"js(
'use strict';
const element = (id) => document.getElementById(id);
const frames = [...element('frames').children].map((group) => {
  const [title, box, label] = group.children;
  const start = Number(group.dataset.start);
  const details = title.textContent;
  return {
    group, box, label, details, start,
    end: start + Number(group.dataset.weight),
    y: Number(box.getAttribute('y')),
    name: details.slice(0, details.lastIndexOf(' (')),
  };
});
const root = frames[frames.length - 1];
let focused = root;

function zoom(target) {
  focused = target;
  const span = target.end - target.start || 1;
  const characters = 0.98 * document.documentElement.getBoundingClientRect().width / 7.3;
  for (const frame of frames) {
    const left = (Math.max(frame.start, target.start) - target.start) / span;
    const width = (Math.min(frame.end, target.end) - target.start) / span - left;
    frame.group.style.display = width > 0 ? '' : 'none';
    if (width <= 0) continue;
    frame.group.classList.toggle('above', frame.y > target.y);
    frame.box.setAttribute('x', `${100 * left}%`);
    frame.box.setAttribute('width', `${100 * width}%`);
    frame.label.setAttribute('x', `${100 * left}%`);
    const room = Math.floor(width * characters - 0.5);
    const cut = room < 3 ? '' : `${frame.name.slice(0, room - 1)}…`;
    frame.label.textContent = frame.name.length <= room ? frame.name : cut;
  }
  element('reset').setAttribute('visibility', target === root ? 'hidden' : 'visible');
}

// Matches inside matches count once.
function search(words) {
  const wanted = words.toLowerCase();
  let matched = 0;
  let reached = 0;
  for (const frame of [...frames].sort((a, b) => a.start - b.start)) {
    const matches = wanted !== '' && frame !== root && frame.name.toLowerCase().includes(wanted);
    frame.group.classList.toggle('match', matches);
    if (!matches || frame.end <= reached) continue;
    matched += frame.end - Math.max(frame.start, reached);
    reached = frame.end;
  }
  const share = (100 * matched / (root.end || 1)).toFixed(2);
  element('matched').textContent = wanted === '' ? '' : `${words}: ${share}%`;
}

const ask = () => search(prompt('Highlight the names that contain') ?? '');
for (const frame of frames) {
  frame.group.onclick = () => zoom(frame);
  frame.group.onmouseover = () => { element('details').textContent = frame.details; };
}
element('reset').onclick = () => zoom(root);
element('search').onclick = ask;
onresize = () => zoom(focused);
onkeydown = (event) => {
  if (event.key === 'Escape') {
    search('');
    zoom(root);
  } else if (event.key === '/' || (event.key === 'f' && (event.ctrlKey || event.metaKey))) {
    event.preventDefault();
    ask();
  }
};
zoom(root);
search(new URLSearchParams(location.search).get('s') ?? '');
)js";

}  // namespace skein::flame
