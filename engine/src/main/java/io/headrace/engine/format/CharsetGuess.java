package io.headrace.engine.format;

import java.nio.charset.Charset;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells that text was read as Windows-1252 for not being UTF-8. An instance keeps one source's log, for one thread. */
public final class CharsetGuess {
    /** The attribute of such a record. Its value is the charset's name. */
    public static final String ATTRIBUTE = "guessedCharset";

    public static final String WARNING =
            "Some text is not UTF-8 and was read as windows-1252, which gives wrong letters"
                    + " if it is in another character set. Set charset to what the data is saved as, or save it as UTF-8.";

    static final Charset FALLBACK = Charset.forName("windows-1252");

    /** Every message of a queue is a place of its own, and would otherwise get a line in the log. */
    private static final int MAX_LINES_PER_MINUTE = 20;

    private static final Logger LOG = LoggerFactory.getLogger(CharsetGuess.class);

    private String lastPlace = "";
    private long minute;
    private int lines;

    /** Logs the warning, once for a run of records from one file or other place. */
    public void log(String source, String place, long nowMillis) {
        lines = minute == nowMillis / 60_000 ? lines : 0;
        minute = nowMillis / 60_000;
        if (!place.equals(lastPlace) && lines < MAX_LINES_PER_MINUTE) {
            lastPlace = place;
            lines++;
            LOG.warn("Source '{}': {}: {}", source, place, WARNING);
        }
    }
}
