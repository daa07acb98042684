package io.headrace.app.cli;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;

/** How things are shown to a person. */
final class Terminal {
    private static final int BAR_COLUMNS = 79;
    private static final int REDRAW_MILLIS = 200;

    private Terminal() {}

    /** Whether standard error is a terminal. The launcher finds that out, since Java cannot. */
    static boolean isStandardError() {
        return Boolean.getBoolean("headrace.terminal");
    }

    /** A bar on standard error over a number of bytes, which is -1 if it is unknown. */
    static ProgressBar progressBar(String name, long bytes) {
        boolean large = bytes < 0 || bytes > 10 << 20;
        return new ProgressBarBuilder()
                .setTaskName(name.substring(Math.max(0, name.length() - 20)))
                .setInitialMax(bytes)
                .setUnit(large ? "MiB" : "KiB", large ? 1 << 20 : 1 << 10)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(REDRAW_MILLIS)
                .setConsumer(new ConsoleProgressBarConsumer(System.err, BAR_COLUMNS))
                .build();
    }

    static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /** The rows as lines, with their cells aligned. */
    static List<String> columns(List<List<String>> rows) {
        String format = IntStream.range(0, rows.get(0).size())
                .mapToObj(i -> "%-"
                        + rows.stream()
                                .mapToInt(row -> row.get(i).length())
                                .max()
                                .orElseThrow() + "s")
                .collect(Collectors.joining("  "));
        return rows.stream()
                .map(row -> format.formatted(row.toArray()).stripTrailing())
                .toList();
    }
}
