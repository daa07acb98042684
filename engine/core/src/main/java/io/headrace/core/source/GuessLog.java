package io.headrace.core.source;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what one source's decoders have guessed. For one thread. */
final class GuessLog {
    /** Each message from a queue counts as a new place, so without a limit each would get a line in the log. */
    private static final int MAX_LINES_PER_MINUTE = 20;

    private static final Logger LOG = LoggerFactory.getLogger(GuessLog.class);

    private String lastPlace = "";
    private String lastWarning = "";
    private long minute;
    private int lines;

    /** Logs a warning once for a run of records from one file or other place. */
    void log(String source, String place, String warning, long nowMillis) {
        lines = minute == nowMillis / 60_000 ? lines : 0;
        minute = nowMillis / 60_000;
        if (!(place.equals(lastPlace) && lastWarning.contains(warning)) && lines < MAX_LINES_PER_MINUTE) {
            lastPlace = place;
            lastWarning = warning;
            lines++;
            LOG.warn("Source '{}': {}: {}", source, place, warning);
        }
    }
}
