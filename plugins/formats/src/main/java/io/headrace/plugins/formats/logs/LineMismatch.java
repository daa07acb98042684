package io.headrace.plugins.formats.logs;

import io.headrace.engine.Names;

/** Says why a line is not of its format. The message ends a sentence that starts with the line's number. */
final class LineMismatch extends RuntimeException {
    private static final int SHOWN_CHARACTERS = 40;

    LineMismatch(String message) {
        super(message, null, false, false);
    }

    /** {@code at} is the index up to which the line was as expected. */
    static LineMismatch at(String line, int at, String expected) {
        String rest = line.substring(at, Math.min(line.length(), at + SHOWN_CHARACTERS));
        return new LineMismatch("does not match from column %d on, where it %s: expected %s."
                .formatted(at + 1, rest.isEmpty() ? "ends" : "has " + Names.quote(rest), expected));
    }
}
