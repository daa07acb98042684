package io.headrace.compare;

import io.headrace.bench.Run;
import java.io.IOException;
import java.util.List;
import org.HdrHistogram.Histogram;

/** Reads stored records to their end. */
@FunctionalInterface
interface TimedRead {
    BodyDigest read() throws IOException;

    /** Times some reads as one round, and checks that each gave back the records that were sent. */
    default Rounds.Round round(String name, int reads, BodyDigest sent, Results results) throws IOException {
        System.gc(); // So that the reader does not pause within the round.
        long started = System.nanoTime();
        for (int i = 0; i < reads; i++) {
            results.count(name, sent.lossesIn(read()));
        }
        double seconds = (System.nanoTime() - started) / 1e9;
        return new Rounds.Round(
                new Run.RunResult(List.of(reads * sent.count()), seconds, new Histogram(3)), 0, seconds);
    }
}
