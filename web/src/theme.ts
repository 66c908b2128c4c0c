// Light or dark: as the system is, until the user says otherwise.

const system = matchMedia('(prefers-color-scheme: dark)');
const root = document.documentElement;

function setDark(isDark: boolean): void {
  root.dataset.theme = isDark ? 'dark' : 'light';
  dispatchEvent(new Event('themechange'));
}

export function followSystemTheme(): void {
  setDark(system.matches);
  system.onchange = () => setDark(system.matches);
}

export function toggleTheme(): void {
  setDark(root.dataset.theme !== 'dark');
}
