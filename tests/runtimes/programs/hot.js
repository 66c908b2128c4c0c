// Spends its time in two functions, of which one keeps calling a routine of V8.
function hot(sum) {
  for (let round = 0; round < 20; round++) sum = (sum * 31 + round) | 0;
  return sum;
}

const shapes = Array.from({ length: 16 }, (_, i) => ({ [`key${i}`]: 0, size: i }));

function lookUp(sum) {
  for (let i = 0; i < shapes.length; i++) sum += shapes[i].size;
  return sum | 0;
}

function middle(sum) {
  for (let round = 0; round < 1000; round++) sum = round % 2 ? hot(sum) : lookUp(sum);
  return sum;
}

function outer() {
  let sum = 1;
  for (const start = process.cpuUsage(); process.cpuUsage(start).user < 700_000; ) sum = middle(sum);
  return sum;
}

console.log(String(process.pid));
outer();
