// Spends its time in a method so short that many samples find its frame half built.
public class Hot {
  static long hot(long sum) {
    return (sum ^ (sum >> 7)) * 0x9e3779b97f4a7c15L + 1;
  }

  static long middle(long sum) {
    for (int round = 0; round < 1000; round++) sum = hot(sum);
    return sum;
  }

  static long outer() {
    long sum = 1;
    for (long end = System.nanoTime() + 900_000_000; System.nanoTime() < end; ) sum = middle(sum);
    return sum;
  }

  public static void main(String[] arguments) throws InterruptedException {
    System.out.println(outer());
    // A recorder on a busy machine may be behind, and reads the VM's memory.
    Thread.sleep(300);
  }
}
