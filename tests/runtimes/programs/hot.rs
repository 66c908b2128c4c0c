// Spends its time in a generic function, below a closure and a trait's method.
trait Work {
    fn work(&self) -> u64;
}

struct Mill<T>(T);

#[inline(always)]
fn stir(sum: u64) -> u64 {
    (sum ^ (sum >> 7)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

mod cold {
    #[inline(never)]
    pub fn grind<T: Into<u64>>(seed: T) -> u64 {
        let mut sum = seed.into();
        let mut round = 0;
        while round < 100_000_000 {
            sum = super::stir(sum);
            round += 1;
        }
        sum
    }
}

impl Work for Mill<u32> {
    #[inline(never)]
    fn work(&self) -> u64 {
        cold::grind(self.0) + 1
    }
}

fn main() {
    let seed = std::env::args().count() as u32;
    let run = |work: &dyn Work| work.work() + 1;
    println!("{}", run(&Mill(seed)));
}
