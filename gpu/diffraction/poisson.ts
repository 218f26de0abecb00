/** From here on the normal distribution, corrected for skew, is as good and much quicker. */
const LARGE_MEAN = 30;

/** Draws counts with a given mean, from a stream of uniform numbers. */
export function poissonSampler(random: () => number): (mean: number) => number {
  return (mean): number => {
    if (mean >= LARGE_MEAN) {
      const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
      return Math.max(Math.round(mean + Math.sqrt(mean) * normal + (normal ** 2 - 1) / 6), 0);
    }
    let count = 0;
    let chance = Math.exp(-mean);
    for (let left = random() - chance; left > 0 && chance > 0; left -= chance) {
      chance *= mean / ++count;
    }
    return count;
  };
}
