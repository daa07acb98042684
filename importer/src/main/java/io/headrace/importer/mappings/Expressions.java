package io.headrace.importer.mappings;

import java.util.Locale;

/** Writes the expressions that a mapping needs and the pipeline does not have. */
final class Expressions {
    private Expressions() {}

    /** The text as a string inside an expression. */
    static String quote(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
    }

    /** The call that reads a field. */
    static String valueOf(String path) {
        return "record:value(" + quote(path) + ")";
    }

    /** A constant of a drop-down list, as a config writes it. */
    static String lower(String constant) {
        return constant.toLowerCase(Locale.ROOT);
    }
}
