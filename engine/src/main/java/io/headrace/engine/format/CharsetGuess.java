package io.headrace.engine.format;

import java.nio.charset.Charset;

/** Tells that text was read as Windows-1252 for not being UTF-8. */
public final class CharsetGuess {
    /** The attribute of such a record. Its value is the charset's name. */
    public static final String ATTRIBUTE = "guessedCharset";

    static final String WARNING = "Some text is not UTF-8 and was read as windows-1252, which gives wrong letters"
            + " if it is in another character set. Set charset to what the data is saved as, or save it as UTF-8.";

    public static final Charset FALLBACK = Charset.forName("windows-1252");

    private CharsetGuess() {}
}
