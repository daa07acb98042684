package io.headrace.app.oracle;

import java.util.List;
import java.util.SplittableRandom;

/** Seeded choices. */
final class Dice {
    private final SplittableRandom random;

    /** Each purpose has its own sequence, so that switching a kind off disturbs few of the seed's other choices. */
    Dice(int seed, String purpose) {
        random = new SplittableRandom(((long) seed << Integer.SIZE) + purpose.hashCode());
    }

    /** Both bounds are included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    String pick(String... choices) {
        return pick(List.of(choices));
    }

    /** @throws NoCandidate if there is no choice */
    <T> T pick(List<T> choices) {
        if (choices.isEmpty()) {
            throw new NoCandidate();
        }
        return choices.get(random.nextInt(choices.size()));
    }

    /** The schema has nothing that the step could work on. */
    static final class NoCandidate extends RuntimeException {}
}
