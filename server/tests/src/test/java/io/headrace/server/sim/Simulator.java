package io.headrace.server.sim;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;

/** What {@code bin/simulate} runs. The arguments are how many seeds, and the first. */
public final class Simulator {
    private Simulator() {}

    public static void main(String[] args) {
        long count = Long.parseLong(args[0]);
        long first = Long.parseLong(args[1]);
        Map<String, Integer> tally = new ConcurrentSkipListMap<>();
        LongAdder failed = new LongAdder();
        LongStream.range(first, first + count).parallel().forEach(seed -> {
            try {
                Simulation.run(seed, Flaw.NONE).forEach((fault, times) -> tally.merge(fault, times, Integer::sum));
            } catch (AssertionError | IOException e) {
                failed.increment();
                System.out.println(count == 1 ? stackOf(e) : e.getMessage());
            }
        });
        tally.remove(Simulation.OUTPUT);
        System.out.println((count - failed.sum()) + " of " + count + " seeds pass, through " + tally);
        System.exit(failed.sum() == 0 ? 0 : 1);
    }

    private static String stackOf(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
